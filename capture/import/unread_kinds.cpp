#include "capture/import/unread_kinds.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ringside {
namespace {

using namespace std::string_view_literals;

struct UnreadKind {
    std::string_view magic;
    std::string_view advice;
    std::size_t offset = 0;
};

constexpr std::string_view kUtf16 =
    "it is UTF-16 text; pipe it in through `iconv -f UTF-16 -t UTF-8`";
constexpr std::string_view kTracy =
    "it is a Tracy capture, which ringside does not read; open it in Tracy";
constexpr std::string_view kCtf =
    "it is a CTF trace, as LTTng writes, which ringside does not read; record with trace-cmd or "
    "perf";

constexpr std::array kUnreadKinds{
    UnreadKind{"\x1f\x8b", "it is compressed with gzip; unpack it, or pipe it in through zcat"},
    UnreadKind{"\x28\xb5\x2f\xfd",
               "it is compressed with zstd; unpack it, or pipe it in through zstdcat"},
    UnreadKind{"\xfd\x37zXZ", "it is compressed with xz; unpack it, or pipe it in through xzcat"},
    UnreadKind{"BZh", "it is compressed with bzip2; unpack it, or pipe it in through bzcat"},
    UnreadKind{"\x04\x22\x4d\x18",
               "it is compressed with lz4; unpack it, or pipe it in through lz4cat"},
    UnreadKind{"\xff\xfe", kUtf16},
    UnreadKind{"\xfe\xff", kUtf16},
    UnreadKind{"PK\x03\x04", "it is a zip archive; unpack it first"},
    UnreadKind{"7z\xbc\xaf", "it is a 7z archive; unpack it first"},
    UnreadKind{"ustar\0"sv, "it is a tar archive; unpack it first", 257},
    UnreadKind{"ustar  \0"sv, "it is a tar archive; unpack it first", 257},
    UnreadKind{"\177ELF",
               "it is an ELF program, not a ringside recording; to measure it, put -- before it"},
    UnreadKind{"#!/", "it is a script, not a ringside recording; to measure it, put -- before it"},
    UnreadKind{"\x89PNG", "it is a PNG picture; name the recording that was saved with it"},
    UnreadKind{"tr\xfdP", kTracy},
    UnreadKind{"tlZ\x04", kTracy},
    UnreadKind{"tZst", kTracy},
    UnreadKind{"\xc1\x1f\xfc\xc1", kCtf},
    UnreadKind{"\x57\x1d\xd1\x75", kCtf},
    UnreadKind{"/* CTF", kCtf},
    UnreadKind{"\x10\0\x04\x46\x78\x54\x16\0"sv,
               "it is a Fuchsia trace, which ringside does not read; open it in Perfetto"},
    UnreadKind{"\x5e\x97\xca\xfd",
               "it is a Sysprof capture, which ringside does not read; open it in Sysprof"},
    UnreadKind{"SQLite format 3", "it is an SQLite database, which ringside does not read"},
    UnreadKind{"os,cpu,gpu",
               "it is a MangoHud log, which has no events; record the game with `ringside record`"},
    UnreadKind{"Application,ProcessID", "it is a PresentMon log, which ringside does not read"},
    UnreadKind{"time_ns,section,",
               "it is a report of ringside's; name the recording that it came from"},
};

// Each packet is field 1 of a protocol buffer: the byte of a line feed, and then its length.
bool is_perfetto_trace(std::string_view start) {
    const auto is_control = [](char byte) {
        return static_cast<unsigned char>(byte) < ' ' && !"\t\n\r"sv.contains(byte);
    };
    if (std::ranges::none_of(start.substr(0, 256), is_control)) {
        return false;
    }
    for (int packets = 0; packets < 3 && start.starts_with('\n'); ++packets) {
        std::size_t length = 0;
        std::size_t position = 1;
        for (bool goes_on = true; goes_on && position < std::min<std::size_t>(start.size(), 5);
             ++position) {
            const auto byte = static_cast<unsigned char>(start[position]);
            length |= std::size_t{byte & 0x7FU} << 7 * (position - 1);
            goes_on = byte >= 0x80;
        }
        if (packets == 2 || position + length >= start.size()) {
            return true;
        }
        start.remove_prefix(position + length);
    }
    return false;
}

std::optional<std::string_view> explain_json(std::string_view start) {
    const std::string_view text = trim(start.substr(0, 4096));
    const std::string_view inside = trim(text.substr(std::min<std::size_t>(text.size(), 1)));
    const bool is_json = (text.starts_with('{') && inside.starts_with('"')) ||
                         (text.starts_with('[') && inside.starts_with('{'));
    if (!is_json) {
        return std::nullopt;
    }
    if (inside.starts_with("\"schema\"")) {
        return "it is a JSON report of ringside's; name the recording that it came from";
    }
    if (text.contains("\"traceEvents\"") || text.contains("\"ph\"")) {
        return "it is a Chrome JSON trace, which ringside does not read; open it in Perfetto";
    }
    return "it is JSON, which ringside does not read";
}

}  // namespace

std::optional<std::string_view> explain_unread_kind(Bytes start) {
    std::string_view text = text_of(start);
    if (text.starts_with("\xEF\xBB\xBF")) {
        text.remove_prefix(3);
    }
    for (const auto& [magic, advice, offset] : kUnreadKinds) {
        if (text.substr(std::min(offset, text.size())).starts_with(magic)) {
            return advice;
        }
    }
    if (is_perfetto_trace(text)) {
        return "it is a Perfetto trace, which ringside does not read; `traceconv systrace` turns "
               "it "
               "into text that it does";
    }
    return explain_json(text);
}

}  // namespace ringside
