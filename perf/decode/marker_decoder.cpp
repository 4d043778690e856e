#include "perf/decode/marker_decoder.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"

namespace ringside {
namespace {

// gpuvis's numbers and thread ids share one space of keys.
constexpr std::int64_t kFirstContextKey = kTidLimit;

struct Tagged {
    std::string_view text;  // What comes before the tag.
    MarkKey key;
};

std::optional<Tagged> find_tag(std::string_view text, std::string_view tag) {
    const std::size_t position = text.rfind(tag);
    if (position == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view tail = text.substr(position + tag.size());
    const auto context = parse_number<std::uint32_t>(tail.substr(0, tail.find_first_of(") ")));
    const std::string_view head = text.substr(0, position);
    if (!context) {
        return std::nullopt;
    }
    return Tagged{head.substr(0, head.find_last_not_of(" (") + 1),
                  MarkKey{kFirstContextKey + *context}};
}

// "TEXT (duration=2.5 ms)" or "TEXT (lduration=-2500000)", which is in nanoseconds.
std::optional<Mark> find_length(std::string_view text, Timestamp time, Tid tid) {
    constexpr double kLongest = 1e16;
    const std::size_t tag = text.rfind("duration=");
    if (tag == std::string_view::npos) {
        return std::nullopt;
    }
    const bool is_exact = text.substr(0, tag).ends_with('l');
    const std::string_view head = text.substr(0, is_exact ? tag - 1 : tag);
    const std::string_view tail = split_once(text.substr(tag), '=').second;
    const std::size_t digits = std::min(tail.find_first_not_of("-0123456789.,"), tail.size());
    std::string_view rest = trim(tail.substr(digits));
    const bool has_unit = rest == "ms" || rest.starts_with("ms)") || rest.starts_with("ms ");
    rest.remove_prefix(has_unit ? 2 : 0);
    const bool is_in_brackets = head.ends_with('(') && rest.starts_with(')');
    rest.remove_prefix(is_in_brackets ? 1 : 0);
    const auto amount = parse_decimal(tail.substr(0, digits));
    const double nanoseconds = amount.value_or(kLongest) * (is_exact ? 1 : 1e6);
    const bool is_own_word = head.empty() || head.ends_with(' ') || head.ends_with('(');
    if (!is_own_word || std::abs(nanoseconds) >= kLongest ||
        !(is_exact || has_unit || is_in_brackets)) {
        return std::nullopt;
    }
    return Mark{.time = time,
                .text = std::string{head.substr(0, head.find_last_not_of(" (") + 1)}.append(rest),
                .tid = tid,
                .length = Duration{std::llround(nanoseconds)}};
}

// A mark that any thread may close. Such keys are negative, which no other is.
MarkKey async_key(std::string_view pid, std::string_view name, std::string_view cookie) {
    const std::size_t hash = std::hash<std::string>{}(fmt::format("{}|{}|{}", pid, name, cookie));
    return MarkKey{-1 - static_cast<std::int64_t>(hash >> 1U)};
}

// "C|PID|NAME|VALUE", which Chrome follows with a category.
bool push_plot_point(EventSink& sink, Timestamp time, std::string_view fields) {
    constexpr double kLargestValue = 1e30;
    for (int tries = 0; tries < 2 && fields.contains('|'); ++tries) {
        const std::size_t bar = fields.rfind('|');
        const std::string_view digits = fields.substr(bar + 1);
        const char* end = std::to_address(digits.end());
        double value = kLargestValue;
        const bool is_number =
            std::from_chars(std::to_address(digits.begin()), end, value).ptr == end;
        fields = fields.substr(0, bar);
        if (is_number && std::abs(value) < kLargestValue && !fields.empty()) {
            sink.push(PlotPoint{time, fields, value});
            return true;
        }
    }
    return false;
}

// Android's markers: a letter, the pid, and more fields. False for any other text.
bool push_atrace_marker(EventSink& sink, Timestamp time, Tid tid, std::string_view text) {
    const auto [kind, after_kind] = split_once(text, '|');
    const auto [pid, fields] = split_once(after_kind, '|');
    const std::size_t bar = fields.rfind('|');
    const bool has_cookie = bar != std::string_view::npos;
    const std::string_view label = fields.substr(0, bar);
    const std::string_view cookie = fields.substr(bar + 1);
    const auto [track, label_on_track] = split_once(label, '|');
    if (kind == "B" && text != kind) {
        sink.push(Mark{time, std::string{fields}, tid, MarkKey{number(tid)}});
    } else if (kind == "E") {
        sink.push(MarkClosed{time, MarkKey{number(tid)}});
    } else if (kind == "S" && has_cookie) {
        sink.push(Mark{time, std::string{label}, tid, async_key(pid, label, cookie)});
    } else if (kind == "F" && has_cookie) {
        sink.push(MarkClosed{time, async_key(pid, label, cookie)});
    } else if (kind == "G" && has_cookie) {
        sink.push(Mark{time, std::string{label_on_track}, tid, async_key(pid, track, cookie)});
    } else if (kind == "H" && has_cookie) {
        sink.push(MarkClosed{time, async_key(pid, track, cookie)});
    } else if (kind == "I" && !fields.empty()) {
        sink.push(Mark{time, std::string{fields}, tid});
    } else if (kind == "N" && has_cookie) {
        sink.push(Mark{time, std::string{split_once(fields, '|').second}, tid});
    } else {
        return kind == "C" && push_plot_point(sink, time, fields);
    }
    return true;
}

void push_marker(EventSink& sink, Timestamp time, Tid tid, std::string_view text) {
    if (text.empty() || push_atrace_marker(sink, time, tid, text)) {
        return;
    }
    if (const auto begin = find_tag(text, "begin_ctx=")) {
        sink.push(Mark{time, std::string{begin->text}, tid, begin->key});
    } else if (const auto end = find_tag(text, "end_ctx=")) {
        sink.push(MarkClosed{time, end->key});
    } else {
        sink.push(find_length(text, time, tid).value_or(Mark{time, std::string{text}, tid}));
    }
}

}  // namespace

TraceHandler decode_marker(Binding& binding) {
    if (binding.format.system != "ftrace" || binding.format.name != "print") {
        return {};
    }
    // The field has no size: it is the rest of the record.
    return [&sink = binding.sink, text = binding.required("buf")](const TraceRecord& record) {
        push_marker(sink, record.time, record.current.tid,
                    trim(c_string_in(record.raw.subspan(text.offset))));
    };
}

}  // namespace ringside
