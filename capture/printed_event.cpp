#include "capture/printed_event.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ringside {
namespace {

constexpr std::size_t kTextSize = 64;
// Bounds the search in a line that is made to be slow.
constexpr std::size_t kLongestValue = 96;

// {name} is a decimal number, {name:x} a hexadecimal one, {name:text} short text, {name:state} a
// task's state, {name:rest} all that is left, and {} anything. Text may follow the last of them.
struct Pattern {
    std::string_view system;
    std::string_view events;  // Separated by spaces.
    std::string_view text;
};

constexpr std::string_view kWakeups = "sched_waking sched_wakeup sched_wakeup_new";

// The kernel's way comes first, and then that of trace-cmd's plugin.
constexpr std::array kPatterns{
    Pattern{"sched", "sched_switch",
            "prev_comm={prev_comm:text} prev_pid={prev_pid} prev_prio={priority} "
            "prev_state={prev_state:state} {}next_comm={next_comm:text} next_pid={next_pid} "
            "next_prio={}"},
    Pattern{"sched", "sched_switch",
            "{prev_comm:text}:{prev_pid} [{priority}] {prev_state:state} ==> "
            "{next_comm:text}:{next_pid} [{}"},
    Pattern{"sched", kWakeups, "comm={comm:text} pid={pid} prio={}target_cpu={target_cpu}"},
    Pattern{"sched", kWakeups, "{comm:text}:{pid} [{}CPU:{target_cpu}"},
    Pattern{"gpu_scheduler", "drm_sched_job drm_run_job",
            "{}fence={fence:x}, ring={name:text}, {}"},
    Pattern{"gpu_scheduler", "drm_sched_process_job", "fence={fence:x} {}"},
    Pattern{"gpu_scheduler", "drm_sched_job_queue drm_sched_job_run",
            "dev={dev:text}, fence={fence_context}:{fence_seqno}, ring={name:text}, {}"},
    Pattern{"gpu_scheduler", "drm_sched_job_done", "fence={fence_context}:{fence_seqno} {}"},
    Pattern{"ftrace", "tracing_mark_write", "{buf:rest}"},
    Pattern{"ftrace", "print", "{}: {buf:rest}"},
};

// The bits of Linux 4.14 and later, which a format with no flags of its own is taken to have.
std::optional<std::uint64_t> parse_state(std::string_view state) {
    constexpr std::uint64_t kAsleep = 0x01;
    constexpr std::uint64_t kDead = 0x10;
    if (const auto bits = parse_number<std::uint64_t>(state)) {
        return bits;
    }
    if (state.empty() || state.contains(' ')) {
        return std::nullopt;
    }
    if (state.starts_with('R')) {
        return 0;
    }
    return state.find_first_of("XZx") == std::string_view::npos ? kAsleep : kDead;
}

}  // namespace

std::vector<PrintedEvent> PrintedEvent::ways_to_print(std::string_view name) {
    std::vector<PrintedEvent> ways;
    for (const Pattern& pattern : kPatterns) {
        if (std::ranges::count(split(pattern.events, ' '), name) != 0) {
            // tracefs prints a marker under the name of the function that wrote it.
            ways.push_back(
                {pattern.system, pattern.system == "ftrace" ? "print" : name, pattern.text});
        }
    }
    if (ways.empty()) {
        ways.push_back({"", name, "{}"});
    }
    return ways;
}

PrintedEvent::PrintedEvent(std::string_view system, std::string_view name, std::string_view pattern)
    : format_{std::string{system}, std::string{name}} {
    constexpr std::array<std::pair<std::string_view, Kind>, 5> kKinds{{{"", Kind::decimal},
                                                                       {"x", Kind::hexadecimal},
                                                                       {"state", Kind::state},
                                                                       {"text", Kind::text},
                                                                       {"rest", Kind::rest}}};
    const auto add_field = [this](std::string_view field_name, std::size_t size) {
        const Field field{std::exchange(format_.size, format_.size + size), size};
        format_.fields.emplace(field_name, field);
        return field;
    };
    add_field("common_pid", sizeof(Tid));
    while (!pattern.empty()) {
        const auto [literal, opened] = split_once(pattern, '{');
        const auto [placeholder, rest] = split_once(opened, '}');
        const auto [field_name, kind_name] = split_once(placeholder, ':');
        Piece piece{literal, Kind::skipped, {}};
        if (!field_name.empty()) {
            piece.kind = std::ranges::find(kKinds, kind_name, [](auto entry) {
                             return entry.first;
                         })->second;
            const std::size_t size = piece.kind == Kind::text ? kTextSize : sizeof(std::uint64_t);
            piece.field = add_field(field_name, piece.kind == Kind::rest ? 0 : size);
        }
        pieces_.push_back(piece);
        pattern = rest;
    }
}

bool PrintedEvent::store(const Piece& piece, std::string_view value, ByteBuffer& raw) {
    std::optional<std::uint64_t> bits;
    switch (piece.kind) {
        case Kind::skipped:
            return true;
        case Kind::rest:
            append_bytes(raw, bytes_of(value));
            return true;
        case Kind::text:
            std::memset(&raw[piece.field.offset], 0, kTextSize);
            std::memcpy(&raw[piece.field.offset], value.data(), std::min(value.size(), kTextSize));
            return true;
        case Kind::decimal:
            // A deadline task's priority is negative.
            bits = parse_number<std::uint64_t>(value.substr(value.starts_with('-') ? 1 : 0));
            break;
        case Kind::hexadecimal:
            bits = parse_number<std::uint64_t>(value.substr(value.starts_with("0x") ? 2 : 0), 16);
            break;
        case Kind::state:
            bits = parse_state(value);
            break;
    }
    if (bits) {
        std::memcpy(&raw[piece.field.offset], &*bits, sizeof *bits);
    }
    return bits.has_value();
}

// A name can contain the literal that follows it, so each place where that occurs is tried.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a pattern has pieces.
bool PrintedEvent::match(std::size_t index, std::string_view text, ByteBuffer& raw) const {
    const Piece& piece = pieces_[index];
    if (!text.starts_with(piece.literal)) {
        return false;
    }
    text.remove_prefix(piece.literal.size());
    if (index + 1 == pieces_.size()) {
        return store(piece, piece.kind == Kind::rest ? text : split_once(text, ' ').first, raw);
    }
    const std::string_view next = pieces_[index + 1].literal;
    for (std::size_t end = text.find(next); end <= kLongestValue; end = text.find(next, end + 1)) {
        if (store(piece, text.substr(0, end), raw) && match(index + 1, text.substr(end), raw)) {
            return true;
        }
    }
    return false;
}

bool PrintedEvent::encode(Tid current, std::string_view details, ByteBuffer& raw) const {
    raw.assign(format_.size, std::byte{});
    std::memcpy(raw.data(), &current, sizeof current);
    return match(0, details, raw);
}

}  // namespace ringside
