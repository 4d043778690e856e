#include "capture/recording/notes.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <tuple>

#include "base/text.h"
#include "capture/recording/note_fields.h"
#include "perf/decode/record_decoder.h"

namespace ringside {
namespace {

// Far above the ids that the kernel hands out.
constexpr std::uint64_t kNoteEventId = std::uint64_t{1} << 62U;
constexpr std::size_t kTextLimit = 1024;
constexpr std::size_t kWordsLimit = 32 << 10;  // A record cannot reach 64 KiB.

// Each word ends with a NUL. Where they are too long, an ellipsis ends the last.
std::string join_words(const std::vector<std::string>& words) {
    std::string joined;
    for (const std::string& word : words) {
        joined += word + '\0';
    }
    if (joined.size() > kWordsLimit) {
        joined.resize(kWordsLimit);
        joined += std::string{"…"} + '\0';
    }
    return joined;
}

template <class Value>
concept Enumeration = requires { Value::count; } && std::is_enum_v<Value>;

struct FieldWriter {
    ByteBuffer& bytes;

    void operator()(const std::string& text) const {
        const std::string_view kept = std::string_view{text}.substr(0, kTextLimit);
        append(bytes, static_cast<std::uint32_t>(kept.size()));
        append_bytes(bytes, bytes_of(kept));
    }
    void operator()(const ByteBuffer& block) const {
        append(bytes, static_cast<std::uint32_t>(block.size()));
        append_bytes(bytes, block);
    }
    void operator()(const std::vector<std::uint64_t>& words) const {
        append(bytes, static_cast<std::uint32_t>(words.size()));
        append_bytes(bytes, std::as_bytes(std::span{words}));
    }
    void operator()(const std::vector<std::string>& words) const {
        const std::string joined = join_words(words);
        append(bytes, static_cast<std::uint32_t>(joined.size()));
        append_bytes(bytes, bytes_of(joined));
    }
    void operator()(Duration duration) const { (*this)(duration.count()); }
    void operator()(Timestamp time) const { (*this)(nanoseconds_of(time)); }
    void operator()(std::uint64_t bits) const { append(bytes, bits); }
    void operator()(double value) const { append(bytes, value); }
    void operator()(Interval interval) const {
        (*this)(interval.start);
        (*this)(interval.end);
    }
    void operator()(Throttles reasons) const {
        std::uint64_t bits = 0;
        for (const Throttle reason : kEvery<Throttle>) {
            bits |= reasons[reason] ? 1U << number(reason) : 0;
        }
        append(bytes, bits);
    }
    void operator()(std::optional<ChannelKind> channel) const {
        (*this)(channel ? static_cast<int>(*channel) : -1);
    }
    void operator()(auto value) const { append(bytes, static_cast<std::int64_t>(value)); }
};

// A field that an earlier version did not write reads as zero or empty.
struct FieldReader {
    ByteReader reader;
    bool valid = true;

    std::int64_t read_between(std::int64_t low, std::int64_t high) {
        const auto value = reader.read<std::int64_t>();
        valid = valid && value >= low && value <= high;
        return std::clamp(value, low, high);
    }

    void operator()(std::string& text) {
        text = text_of(reader.take(reader.read<std::uint32_t>()));
    }
    void operator()(ByteBuffer& block) {
        append_bytes(block, reader.take(reader.read<std::uint32_t>()));
    }
    void operator()(std::vector<std::uint64_t>& words) {
        ByteReader list{reader.take(reader.read<std::uint32_t>() * sizeof(std::uint64_t))};
        while (!list.rest().empty()) {
            words.push_back(list.read<std::uint64_t>());
        }
    }
    void operator()(std::vector<std::string>& words) {
        std::string_view rest = text_of(reader.take(reader.read<std::uint32_t>()));
        while (!rest.empty()) {
            const auto [word, after] = split_once(rest, '\0');
            words.emplace_back(word);
            rest = after;
        }
    }
    void operator()(Duration& duration) { duration = Duration{read_between(0, INT64_MAX >> 4U)}; }
    void operator()(Timestamp& time) {
        time = Timestamp{Duration{read_between(0, nanoseconds_of(kNever))}};
    }
    void operator()(std::uint64_t& bits) { bits = reader.read<std::uint64_t>(); }
    void operator()(double& value) {
        value = reader.read<double>();
        valid = valid && std::abs(value) < 1e18;
    }
    void operator()(Interval& interval) {
        (*this)(interval.start);
        (*this)(interval.end);
    }
    void operator()(Throttles& reasons) {
        const auto bits = reader.read<std::uint64_t>();
        for (const Throttle reason : kEvery<Throttle>) {
            reasons[reason] = (bits >> number(reason) & 1U) != 0;
        }
    }
    void operator()(std::optional<ChannelKind>& channel) {
        const std::int64_t value = read_between(-1, kCountOf<ChannelKind> - 1);
        channel = value < 0 ? std::nullopt : std::optional{static_cast<ChannelKind>(value)};
    }
    template <class Value>
    void operator()(Value& value) {
        if constexpr (Enumeration<Value>) {
            value = static_cast<Value>(read_between(0, kCountOf<Value> - 1));
        } else if constexpr (std::is_enum_v<Value>) {
            value = static_cast<Value>(read_between(-1, INT32_MAX));
        } else {
            value = static_cast<Value>(read_between(0, INT64_MAX >> 16U));
        }
    }
};

template <std::size_t... Kinds>
std::optional<Note> empty_note(std::uint32_t kind, std::index_sequence<Kinds...> /*kinds*/) {
    std::optional<Note> note;
    ((kind == Kinds + 1 ? void(note.emplace(std::in_place_index<Kinds>)) : void()), ...);
    return note;
}

void pad_from(ByteBuffer& records, std::size_t start) {
    records.resize(start + (records.size() - start + 7) / 8 * 8);
}

void set_header(ByteBuffer& records, std::size_t start, std::uint32_t type) {
    const perf_event_header header{type, PERF_RECORD_MISC_USER,
                                   static_cast<std::uint16_t>(records.size() - start)};
    std::memcpy(&records[start], &header, sizeof header);
}

}  // namespace

EventDescription describe_note_event() {
    EventDescription event{.name = "ringside-notes", .ids = {kNoteEventId}};
    perf_event_attr& attributes = event.attributes;
    attributes.size = sizeof attributes;
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = PERF_COUNT_SW_BPF_OUTPUT;
    attributes.config1 = kNoteEventMark;
    attributes.config2 = kFormatVersion;
    attributes.sample_period = 1;
    // perf script insists on an address for this kind of event.
    attributes.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                             PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
    attributes.sample_id_all = 1;
    attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    return event;
}

void NoteEncoder::append_origin(ByteBuffer& records, Task task, Timestamp time) const {
    append(records, task.pid);
    append(records, task.tid);
    append(records, nanoseconds_of(time));
    append(records, static_cast<std::uint64_t>(cpu_));
}

void NoteEncoder::append_sample(ByteBuffer& records, const Note& note, Timestamp time) const {
    const std::size_t start = records.size();
    append(records, perf_event_header{});
    append(records, kNoteEventId);
    append(records, std::uint64_t{0});
    append_origin(records, {author_, main_thread_of(author_)}, time);
    const std::size_t size_at = records.size();
    append(records, std::uint32_t{});
    append(records, static_cast<std::uint32_t>(note.index() + 1));
    const FieldWriter write{records};
    std::visit(
        [&](auto copy) { std::apply([&](auto&... field) { (write(field), ...); }, fields(copy)); },
        note);
    pad_from(records, start);
    const auto raw_size = static_cast<std::uint32_t>(records.size() - size_at - 4);
    std::memcpy(&records[size_at], &raw_size, sizeof raw_size);
    set_header(records, start, PERF_RECORD_SAMPLE);
}

// The same name once more as a COMM record, which is what perf itself reads.
void NoteEncoder::append_name(ByteBuffer& records, const ThreadSeen& thread, Timestamp time) const {
    const std::size_t start = records.size();
    append(records, perf_event_header{});
    append(records, thread.task.pid);
    append(records, thread.task.tid);
    append_bytes(records, bytes_of(std::string_view{thread.name}.substr(0, kTextLimit)));
    append(records, '\0');
    pad_from(records, start);
    append_origin(records, thread.task, time);
    append(records, kNoteEventId);
    set_header(records, start, PERF_RECORD_COMM);
}

void NoteEncoder::append_to(ByteBuffer& records, std::span<const Note> notes,
                            Timestamp time) const {
    for (const Note& note : notes) {
        append_sample(records, note, time);
        if (const auto* thread = std::get_if<ThreadSeen>(&note)) {
            append_name(records, *thread, time);
        }
    }
}

std::optional<Note> decode_note(Timestamp time, Bytes raw) {
    FieldReader read{ByteReader{raw}};
    auto note = empty_note(read.reader.read<std::uint32_t>(),
                           std::make_index_sequence<std::variant_size_v<Note>>{});
    const auto fill = [&](auto& event) {
        std::apply([&](auto&... field) { (read(field), ...); }, fields(event));
        if constexpr (requires { event.time; }) {
            event.time = time;
        }
    };
    if (note) {
        std::visit(fill, *note);
    }
    return read.valid ? note : std::nullopt;
}

}  // namespace ringside
