#include "capture/ftrace/ftrace_line.h"

#include "base/text.h"
#include "perf/decode/tracepoints.h"

namespace ringside {
namespace {

constexpr std::size_t kNameWidth = 16;
constexpr std::size_t kLatencyNameWidth = 8;
constexpr std::size_t kNotFound = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";

std::string_view take_word(std::string_view& text) {
    text = trim(text);
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    text.remove_prefix(word.size());
    return word;
}

// Counter clocks print no decimal point, and are not in seconds.
std::optional<Timestamp> parse_time(std::string_view word) {
    if (!word.ends_with(':') || !word.contains('.') ||
        word.find_first_not_of("0123456789.:") != kNotFound) {
        return std::nullopt;
    }
    const auto time = parse_duration(word.substr(0, word.size() - 1));
    return time ? std::optional{Timestamp{*time}} : std::nullopt;
}

// The latency format has "1234us", and then a sign of how long it is to the next event, and a
// colon.
std::optional<Timestamp> take_time(std::string_view& text) {
    const std::string_view word = take_word(text);
    const std::size_t unit = word.find("us");
    if (unit == kNotFound) {
        return parse_time(word);
    }
    const auto time = parse_duration(word.substr(0, unit + 2));
    if (!time || !(word.ends_with(':') || take_word(text) == ":")) {
        return std::nullopt;
    }
    return Timestamp{*time};
}

// "NAME TID" or "NAME PID/TID". A thread that has exited has the id -1.
bool parse_perf_task(std::string_view text, FtraceLine& line) {
    text = trim(text);
    const std::size_t blank = text.find_last_of(" \t");
    const std::string_view ids = text.substr(blank + 1);
    const auto tid = parse_number<int>(ids.substr(ids.find('/') + 1));
    const auto pid =
        ids.contains('/') ? parse_number<int>(split_once(ids, '/').first) : number(kNoPid);
    if (!tid || !pid) {
        return false;
    }
    line.origin.task = {Pid{std::max(*pid, number(kNoPid))}, Tid{std::max(*tid, number(kNoTid))}};
    const std::string_view name = blank == kNotFound ? "" : trim(text.substr(0, blank));
    line.name = name.starts_with(':') ? "" : name;
    line.is_from_perf = true;
    return true;
}

// "NAME-TID", perhaps followed by "(TGID)" or "(-----)".
bool parse_task(std::string_view text, FtraceLine& line) {
    text = text.substr(0, text.find_last_not_of(" \t") + 1);
    if (const std::size_t open = text.rfind('('); text.ends_with(')') && open != kNotFound) {
        const auto pid = parse_number<int>(trim(text.substr(open + 1, text.size() - open - 2)));
        line.origin.task.pid = Pid{pid.value_or(number(kNoPid))};
        text = text.substr(0, open);
        text = text.substr(0, text.find_last_not_of(" \t") + 1);
    }
    const std::size_t dash = text.rfind('-');
    const auto tid = dash == kNotFound ? std::nullopt : parse_number<int>(text.substr(dash + 1));
    if (!tid) {
        return false;
    }
    line.origin.task.tid = Tid{*tid};
    // Anything to the left of the name's column is the name of a trace-cmd instance.
    const std::string_view name =
        trim(text.substr(0, dash).substr(dash - std::min(dash, kNameWidth)));
    line.name = name == "<...>" || name == "<idle>" ? "" : name;
    line.is_from_perf = false;
    return true;
}

// As in "d.h3.". No other column of it has these letters.
std::uint64_t parse_flags(std::string_view word) {
    const auto bit_for = [word](std::string_view letters, std::uint64_t bit) {
        return word.find_first_of(letters) == kNotFound ? 0 : bit;
    };
    return bit_for("hHZ", kInHardInterrupt) | bit_for("sH", kInSoftInterrupt);
}

// "[FLAGS] SECONDS: EVENT: DETAILS"
bool parse_event(std::string_view text, FtraceLine& line) {
    std::string_view from_flags = text;
    auto time = take_time(text);
    if (!time) {
        line.flags = parse_flags(take_word(from_flags));
        time = take_time(text);
    }
    if (!time) {
        return false;
    }
    line.origin.time = *time;
    if (trim(text).starts_with('(')) {
        text = split_once(text, ')').second;  // What `trace-cmd report --ts-diff` adds.
    }
    std::string_view event = take_word(text);
    if (const auto period = parse_number<std::uint64_t>(event)) {
        line.is_sample = *period > 1;
        event = take_word(text);
        line.is_from_perf = true;
    }
    // A few events, such as system calls, have no colon after their name.
    if (event.ends_with(':')) {
        line.event = event.substr(0, event.size() - 1);
    } else if (event.starts_with("PERF_RECORD_")) {
        line.event = event;
    }
    if (line.event.contains(':')) {
        line.event = split_once(line.event, ':').second;
        line.is_from_perf = true;
    }
    line.details = trim(text);
    return !event.empty();
}

std::optional<FtraceLine> parse_around(std::string_view before, std::string_view cpu,
                                       std::string_view after) {
    FtraceLine line;
    line.origin.cpu = CpuId{parse_number<int>(cpu).value_or(number(kNoCpu))};
    if (!is_valid(line.origin.cpu) || !parse_event(after, line)) {
        return std::nullopt;
    }
    // ":-1 -1" would pass for ftrace's thread 1.
    const bool is_parsed = (line.is_from_perf && parse_perf_task(before, line)) ||
                           parse_task(before, line) || parse_perf_task(before, line);
    return is_parsed ? std::optional{line} : std::nullopt;
}

// `trace-cmd report -l` joins the CPU to the flags, with no brackets: "bash-12   3d..2 1.5: ...".
std::optional<FtraceLine> parse_latency_line(std::string_view text) {
    for (std::size_t blank = text.find(' '); blank < 4 * kNameWidth;
         blank = text.find(' ', blank + 1)) {
        const std::string_view rest = text.substr(blank + 1);
        const std::size_t digits = rest.find_first_not_of(kDigits);
        if (digits != 0 && digits != kNotFound && rest[digits] != ' ') {
            if (auto line = parse_around(text.substr(0, blank), rest.substr(0, digits),
                                         rest.substr(digits));
                line && !line->is_from_perf) {
                // This format cuts names short. A switch will tell the whole one.
                line->name = line->name.size() == kLatencyNameWidth ? "" : line->name;
                return line;
            }
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<FtraceLine> parse_ftrace_line(std::string_view line) {
    for (std::size_t open = line.find('['); open < 8 * kNameWidth;
         open = line.find('[', open + 1)) {
        const auto [cpu, after] = split_once(line.substr(open + 1), ']');
        if (auto parsed = parse_around(line.substr(0, open), cpu, after)) {
            return parsed;
        }
    }
    return parse_latency_line(line);
}

std::optional<FtraceLoss> parse_ftrace_loss(std::string_view line) {
    line = trim(line);
    if (!line.starts_with("CPU:") || !line.contains("EVENTS")) {
        return std::nullopt;
    }
    const auto [cpu, notice] = split_once(line.substr(4), ' ');
    const std::string_view count =
        notice.substr(std::min(notice.find_first_of(kDigits), notice.size()));
    return FtraceLoss{CpuId{parse_number<int>(cpu).value_or(number(kNoCpu))},
                      parse_number<std::uint64_t>(split_once(count, ' ').first).value_or(0)};
}

bool is_perf_line_without_cpu(std::string_view line) {
    const std::string_view head = line.substr(0, line.find(": "));
    const std::size_t blank = head.rfind(' ');
    FtraceLine parsed;
    return blank != kNotFound && parse_event(line.substr(blank), parsed) && parsed.is_from_perf &&
           parse_perf_task(head.substr(0, blank), parsed);
}

bool is_stack_line(std::string_view line) {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    return first == "=>" || (line.starts_with('\t') && parse_number<std::uint64_t>(first, 16));
}

// "# entries-in-buffer/entries-written: 12/345   #P:2", or "##### CPU 1 buffer started ####".
bool tells_of_overrun(std::string_view line) {
    if (!line.starts_with("# entries-in-buffer/")) {
        return line.starts_with("##### CPU");
    }
    std::string_view counts = split_once(line, ':').second;
    const auto [kept, written] = split_once(take_word(counts), '/');
    return kept != written;
}

bool is_ftrace_preamble(std::string_view line) {
    line = trim(line);
    return line.empty() || line.starts_with('#') || line.starts_with("cpus=") ||
           line.starts_with("version = ") ||
           (line.starts_with("CPU ") && line.ends_with(" is empty"));
}

}  // namespace ringside
