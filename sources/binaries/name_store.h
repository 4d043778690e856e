// The names of one symbol table. They are most of its size and few are ever asked for, so they are
// kept compressed, in blocks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ringside {

class NameStore {
public:
    // A name that was added later has a higher one.
    enum class Key : std::uint32_t {};

    // Nothing if the store is full. A very long name is cut.
    [[nodiscard]] std::optional<Key> add(std::string_view name);

    // It is valid until the next call.
    [[nodiscard]] const char* at(Key key) const;

    [[nodiscard]] std::size_t bytes() const {
        return packed_bytes_ + open_block_.size() + unpacked_.size();
    }

private:
    void pack_open_block();

    // In a block, each name ends with a NUL.
    std::vector<std::string> packed_blocks_;
    std::size_t packed_bytes_ = 0;
    std::string open_block_;
    mutable std::optional<std::size_t> unpacked_number_;
    mutable std::string unpacked_;
};

}  // namespace ringside
