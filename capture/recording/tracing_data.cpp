#include "capture/recording/tracing_data.h"

#include <unistd.h>

#include <map>

namespace ringside {
namespace {

// No record of perf's lies in such a page, but perf refuses tracing data that describes none.
constexpr std::string_view kPageHeader =
    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
    "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n";

void read_system(ByteReader& reader, std::string_view system, std::vector<FormatText>& formats) {
    for (auto count = reader.read<std::uint32_t>(); count > 0 && !reader.overran(); --count) {
        const Bytes text = reader.take(reader.read<std::uint64_t>());
        formats.push_back({std::string{system}, std::string{text_of(text)}});
    }
}

void append_sized(ByteBuffer& data, std::string_view text) {
    append(data, std::uint64_t{text.size()});
    append_bytes(data, bytes_of(text));
}

void append_c_string(ByteBuffer& data, std::string_view text) {
    append_bytes(data, bytes_of(text));
    append(data, '\0');
}

// Newer kernels spell one field in a way that libtraceevent cannot parse, and perf then complains.
std::string as_perf_can_print(std::string format) {
    constexpr std::string_view kMember = "REC->ent.pid";
    for (std::size_t at = 0; (at = format.find(kMember, at)) != std::string::npos;) {
        format.replace(at, kMember.size(), "REC->common_pid");
    }
    return format;
}

}  // namespace

Result<std::vector<FormatText>> parse_tracing_data(Bytes data) {
    ByteReader reader{data};
    if (text_of(reader.take(kTracingMagic.size())) != kTracingMagic) {
        return fail("its tracepoint formats are damaged");
    }
    reader.read_c_string();  // The version.
    reader.take(1 + 1 + 4);  // The byte order, the size of a long, the size of a page.
    for (int header = 0; header < 2; ++header) {
        reader.read_c_string();  // ftrace's page and event headers, which perf's records lack.
        reader.take(reader.read<std::uint64_t>());
    }
    std::vector<FormatText> formats;
    read_system(reader, "ftrace", formats);
    for (auto systems = reader.read<std::uint32_t>(); systems > 0 && !reader.overran(); --systems) {
        read_system(reader, reader.read_c_string(), formats);
    }
    if (reader.overran()) {
        return fail("its tracepoint formats are cut short");
    }
    return formats;
}

ByteBuffer encode_tracing_data(std::span<const FormatText> formats) {
    ByteBuffer data;
    append_bytes(data, bytes_of(kTracingMagic));
    append_c_string(data, "0.6");
    append(data, std::uint8_t{0});  // Little-endian.
    append(data, std::uint8_t{sizeof(long)});
    append(data, static_cast<std::uint32_t>(sysconf(_SC_PAGESIZE)));
    append_c_string(data, "header_page");
    append_sized(data, kPageHeader);
    append_c_string(data, "header_event");
    append_sized(data, "");
    append(data, std::uint32_t{0});  // ftrace's own events.

    std::map<std::string, std::vector<std::string_view>> systems;
    for (const FormatText& format : formats) {
        systems[format.system].emplace_back(format.text);
    }
    append(data, static_cast<std::uint32_t>(systems.size()));
    for (const auto& [system, texts] : systems) {
        append_c_string(data, system);
        append(data, static_cast<std::uint32_t>(texts.size()));
        for (const std::string_view text : texts) {
            append_sized(data, as_perf_can_print(std::string{text}));
        }
    }
    append(data, std::uint32_t{0});  // Kernel symbols.
    append(data, std::uint32_t{0});  // printk formats.
    append(data, std::uint64_t{0});  // Saved command names.
    data.resize((data.size() + 7) / 8 * 8);
    return data;
}

}  // namespace ringside
