#include "sources/binaries/name_store.h"

#include <zstd.h>

#include <utility>

namespace ringside {
namespace {

constexpr std::size_t kNameBlockBytes = 32 << 10;
constexpr std::size_t kMostNameBlocks = 2048;
constexpr std::size_t kLongestStoredName = 1000;

}  // namespace

void NameStore::pack_open_block() {
    std::string packed(ZSTD_compressBound(open_block_.size()), '\0');
    const std::size_t size =
        ZSTD_compress(packed.data(), packed.size(), open_block_.data(), open_block_.size(), 1);
    // That fails only for lack of memory. The block's names are then empty.
    packed_blocks_.push_back(packed.substr(0, ZSTD_isError(size) != 0 ? 0 : size));
    packed_bytes_ += packed_blocks_.back().size();
    open_block_.clear();
}

std::optional<NameStore::Key> NameStore::add(std::string_view name) {
    name = name.substr(0, kLongestStoredName);
    if (open_block_.size() + name.size() >= kNameBlockBytes) {
        pack_open_block();
    }
    if (packed_blocks_.size() >= kMostNameBlocks) {
        return std::nullopt;
    }
    const std::size_t place = packed_blocks_.size() * kNameBlockBytes + open_block_.size();
    open_block_.append(name).push_back('\0');
    return static_cast<Key>(place);
}

const char* NameStore::at(Key key) const {
    const std::size_t block = std::to_underlying(key) / kNameBlockBytes;
    const std::size_t offset = std::to_underlying(key) % kNameBlockBytes;
    if (block == packed_blocks_.size()) {
        return &open_block_[offset];
    }
    if (unpacked_number_ != block) {
        const std::string& packed = packed_blocks_[block];
        unpacked_.assign(kNameBlockBytes, '\0');
        ZSTD_decompress(unpacked_.data(), unpacked_.size(), packed.data(), packed.size());
        unpacked_number_ = block;
    }
    return &unpacked_[offset];
}

}  // namespace ringside
