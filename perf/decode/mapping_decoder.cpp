#include "perf/decode/mapping_decoder.h"

#include <fmt/core.h>

#include "timeline/events/vdso.h"

namespace ringside {
namespace {

// perf makes up a mapping of this name, followed by a symbol whose address is its offset.
constexpr std::string_view kKernelPath = "[kernel.kallsyms]";

// An MMAP2 record has either a build id, or a device, an inode and its generation.
void read_identity(ByteReader& reader, Record record, CodeId& code) {
    constexpr std::size_t kIdentityBytes = 24;
    ByteReader identity{reader.take(kIdentityBytes)};
    reader.take(sizeof(std::uint64_t));  // The protection and the flags.
    if ((record.misc() & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
        code.build_id = build_id_text(identity.take(identity.read<std::uint32_t>() & UINT8_MAX));
        return;
    }
    identity.take(sizeof(std::uint64_t));
    const auto inode = identity.read<std::uint64_t>();
    code.inode = (inode & UINT32_MAX) | identity.read<std::uint64_t>() << 32U;
}

}  // namespace

std::string build_id_text(Bytes id) {
    std::string text;
    for (const std::byte byte : id) {
        text += fmt::format("{:02x}", std::to_integer<unsigned>(byte));
    }
    return text;
}

void MappingDecoder::add_build_id(const std::string& path, const std::string& id) {
    if (path == kKernelPath) {
        kernel_.build_id = id;
    } else if (const auto [known, is_new] = build_ids_.try_emplace(path, id); known->second != id) {
        known->second.clear();
    }
}

void MappingDecoder::decode(Record record) {
    ByteReader reader{record.body()};
    CodeMapped mapped{reader.read<Task>().pid};
    mapped.start = reader.read<std::uint64_t>();
    mapped.end = mapped.start + reader.read<std::uint64_t>();
    mapped.offset = reader.read<std::uint64_t>();
    if (record.type() == PERF_RECORD_MMAP2) {
        read_identity(reader, record, mapped.code);
    }
    const std::string_view path = reader.read_c_string();
    if (path.starts_with(kKernelPath)) {
        kernel_.build_id = mapped.code.build_id.empty() ? kernel_.build_id : mapped.code.build_id;
        kernel_.reference = path.substr(kKernelPath.size());
        kernel_.reference_address = mapped.offset;
    }
    if (is_compat_vdso(path, mapped.end)) {
        mapped.code.inode = kCompatVdso;
    }
    if (is_file_of_code(path)) {
        mapped.code.path = path.substr(0, path.rfind(" (deleted)"));
        if (const auto listed = build_ids_.find(mapped.code.path);
            listed != build_ids_.end() && mapped.code.build_id.empty()) {
            mapped.code.build_id = listed->second;
        }
    } else {
        mapped.code = {CodeKind::process};
    }
    if ((record.misc() & PERF_RECORD_MISC_MMAP_DATA) == 0) {
        sink_.push(mapped);
    }
}

}  // namespace ringside
