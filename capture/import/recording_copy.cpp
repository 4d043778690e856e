#include "capture/import/recording_copy.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <unordered_map>
#include <variant>

#include "base/system/files.h"
#include "capture/anonymise/anonymiser.h"
#include "capture/anonymise/record_anonymiser.h"
#include "capture/import/file_capture.h"
#include "capture/import/foreign_formats.h"
#include "capture/recording/compression.h"
#include "capture/recording/notes.h"
#include "capture/recording/perf_data.h"
#include "capture/recording/recording_format.h"
#include "capture/recording/tracing_data.h"
#include "perf/records/event_catalogue.h"

namespace ringside {
namespace {

constexpr std::size_t kCopyBatch = 256 << 10;
constexpr std::size_t kLongestFormats = 64 << 20;

perf_event_attr attributes_in(Bytes body) {
    perf_event_attr attributes{};
    std::memcpy(&attributes, body.data(), std::min(body.size(), sizeof attributes));
    return attributes;
}

template <class... Kinds>
bool holds_any(const Note& note) {
    return (std::holds_alternative<Kinds>(note) || ...);
}

// These tell of one moment, and change nothing that lasts.
bool is_passing(const Note& note) {
    return holds_any<Mark, Present, StackUnwound, SleepSampled, ZoneEnded, ValuePlotted,
                     PipelineBuilt, StepsEnded, XenRunstate>(note);
}

// These tell of the last few seconds.
bool is_periodic(const Note& note) {
    return holds_any<SelfUsage, CpuReading, ThreadReading, EngineReading, ClientReading,
                     StealReading, XenVcpuReading, XenCpuReading, CounterReading, PagingReading,
                     PressureReading, WiresRead, StepsRead>(note);
}

class RecordingCopier {
public:
    RecordingCopier(InputStream input, const CopyPlan& plan, int output)
        : input_(std::move(input)), plan_(plan), output_(output) {}

    Result<> run();

private:
    struct Event {
        perf_event_attr attributes;
        RecordLayout layout{attributes};
    };

    Result<bool> take_next();
    Result<> take_formats(Bytes data);
    Result<> take_unpacked(Bytes piece);
    Result<> take(Record record);
    Result<> take_attributes(Record record);
    void add_event(const perf_event_attr& attributes, std::span<const std::uint64_t> ids);
    [[nodiscard]] const Event* event_of(Record record) const;

    void take_note(Record record, const Event& event, const Origin& origin);
    void take_sample(Record record, const Event& event);
    void move_to(Timestamp time);
    [[nodiscard]] bool is_within(Duration margin) const;
    [[nodiscard]] bool is_past_reading() const {
        return plan_.end && now_ - kReadPastLimit > *plan_.end;
    }
    [[nodiscard]] bool is_replaced(const Note& note) const;
    [[nodiscard]] bool is_wanted(const Note& note) const;
    void add_note(Note note, Timestamp time);
    void add_choices();

    Result<> write(Bytes bytes) const;
    Result<> flush();

    InputStream input_;
    const CopyPlan& plan_;
    int output_;

    std::optional<Decompressor> decompressor_;
    ByteBuffer unpacked_;  // A record can span two compressed ones.
    std::optional<Compressor> compressor_;
    ByteBuffer batch_;

    std::deque<Event> events_;
    std::unordered_map<std::uint64_t, const Event*> by_id_;
    std::map<std::uint64_t, TracepointFormat> formats_;
    std::optional<NoteEncoder> encoder_;  // From the first note on.
    Timestamp now_ = kTimeZero;
    bool has_opened_ = false;
    bool has_ended_ = false;
    bool has_closed_ = false;
};

Result<> RecordingCopier::write(Bytes bytes) const {
    const auto written = write_all(output_, bytes);
    return written ? written
                   : fail("its copy cannot be written: {}; set TMPDIR to a folder with more room",
                          written.error().message);
}

Result<> RecordingCopier::flush() {
    if (batch_.empty()) {
        return {};
    }
    ByteBuffer bytes;
    if (compressor_) {
        TRY(compressor_->append_compressed(bytes, batch_));
    } else {
        bytes.swap(batch_);
    }
    batch_.clear();
    append_round_end(bytes);
    return write(bytes);
}

void RecordingCopier::add_event(const perf_event_attr& attributes,
                                std::span<const std::uint64_t> ids) {
    events_.push_back({attributes});
    for (const std::uint64_t id : ids) {
        by_id_.insert_or_assign(id, &events_.back());
    }
}

Result<> RecordingCopier::take_attributes(Record record) {
    const perf_event_attr attributes = attributes_in(record.body());
    if (plan_.stand_ins != nullptr && !is_note_event(attributes) &&
        !can_be_anonymised(attributes)) {
        return fail("its samples hold data that cannot be anonymised; send a report or an export");
    }
    ByteReader reader{record.body()};
    reader.take(attributes.size);
    std::vector<std::uint64_t> ids;
    while (reader.rest().size() >= sizeof(std::uint64_t)) {
        ids.push_back(reader.read<std::uint64_t>());
    }
    add_event(attributes, ids);
    TRY(flush());
    return write(record.bytes);
}

// They are written anew, without the names of processes that this part of a file has room for.
Result<> RecordingCopier::take_formats(Bytes data) {
    const std::vector<FormatText> texts = TRY(parse_tracing_data(data));
    for (TracepointFormat& format : TRY(parse_foreign_formats(texts))) {
        const std::uint64_t id = format.id;
        formats_.insert_or_assign(id, std::move(format));
    }
    ByteBuffer bytes;
    append_tracing_data(bytes, texts);
    TRY(flush());
    return write(bytes);
}

const RecordingCopier::Event* RecordingCopier::event_of(Record record) const {
    if (events_.empty()) {
        return nullptr;
    }
    const auto found = by_id_.find(events_.front().layout.id_of(record).value_or(0));
    if (found != by_id_.end()) {
        return found->second;
    }
    return record.type() == PERF_RECORD_SAMPLE ? nullptr : &events_.front();
}

void RecordingCopier::add_note(Note note, Timestamp time) {
    if (!encoder_) {
        return;
    }
    if (plan_.stand_ins != nullptr) {
        anonymise(note, *plan_.stand_ins);
    }
    // Any record that the encoder adds after the note is in the original too.
    ByteBuffer encoded;
    encoder_->append_to(encoded, std::span{&note, 1}, time);
    append_bytes(batch_, Bytes{encoded}.first(load<perf_event_header>(encoded).size));
}

void RecordingCopier::add_choices() {
    if (plan_.grouping) {
        add_note(GroupingChosen{*plan_.grouping}, now_);
    }
    if (!plan_.attention.empty()) {
        for (const Note& note : notes_of(plan_.attention)) {
            add_note(note, now_);
        }
    }
}

// The window opens before the first record of its time, and ends after the last.
void RecordingCopier::move_to(Timestamp time) {
    if (encoder_ && plan_.start && !has_opened_ && time >= *plan_.start - plan_.warm_up) {
        has_opened_ = true;
        add_note(WindowOpened{kTimeZero, plan_.warm_up}, *plan_.start - plan_.warm_up);
    }
    if (encoder_ && plan_.end && !has_ended_ && time > *plan_.end) {
        has_ended_ = true;
        add_note(WindowEnded{}, *plan_.end);
    }
    now_ = std::max(now_, time);
}

bool RecordingCopier::is_within(Duration margin) const {
    return !(plan_.start && now_ < *plan_.start - margin) &&
           !(plan_.end && now_ - std::min(margin, kReadPastLimit) > *plan_.end);
}

bool RecordingCopier::is_replaced(const Note& note) const {
    return (plan_.start && holds_any<WindowOpened>(note)) ||
           (plan_.grouping && holds_any<GroupingChosen>(note)) ||
           (!plan_.attention.empty() && holds_any<AttentionChosen>(note));
}

bool RecordingCopier::is_wanted(const Note& note) const {
    if (is_past_reading()) {
        return holds_any<Symbol>(note);  // Some are found only as the recording ends.
    }
    if (is_passing(note)) {
        return is_within(plan_.margin);
    }
    return !is_periodic(note) || is_within(std::max(plan_.margin, kReadPastLimit));
}

void RecordingCopier::take_note(Record record, const Event& event, const Origin& origin) {
    const std::optional<Note> note = decode_note(now_, event.layout.raw_of(record));
    if (!note) {
        // A later version's note may hold names.
        if (plan_.stand_ins == nullptr && !is_past_reading()) {
            append_bytes(batch_, record.bytes);
        }
        return;
    }
    if (const auto* opened = std::get_if<TracepointOpened>(&*note)) {
        ByteReader reader{opened->format};
        if (const auto format = take_format(reader)) {
            add_event(tracepoint_attributes(format->id), opened->ids);
            formats_.insert_or_assign(format->id, *format);
        }
    }
    if (is_replaced(*note) || !is_wanted(*note)) {
        return;
    }
    has_closed_ |= holds_any<WindowClosed>(*note);
    if (plan_.stand_ins != nullptr) {
        add_note(*note, origin.time);
    } else {
        append_bytes(batch_, record.bytes);
    }
}

void RecordingCopier::take_sample(Record record, const Event& event) {
    const bool is_tracepoint = event.attributes.type == PERF_TYPE_TRACEPOINT;
    const auto format = is_tracepoint ? formats_.find(event.attributes.config) : formats_.end();
    const bool tells_owner = (event.attributes.sample_type & PERF_SAMPLE_CGROUP) != 0 ||
                             (format != formats_.end() && format->second.system == "cgroup");
    if (!is_within(plan_.margin) && (!tells_owner || is_past_reading())) {
        return;
    }
    if (plan_.stand_ins == nullptr || !is_tracepoint) {
        append_bytes(batch_, record.bytes);
    } else if (format != formats_.end()) {
        append_anonymised_sample(batch_, record, event.layout, format->second, *plan_.stand_ins);
    }
}

Result<> RecordingCopier::take(Record record) {
    const std::uint32_t type = record.type();
    if (type == perf_data::kAttributes) {
        return take_attributes(record);
    }
    if (type == perf_data::kEventUpdate) {
        TRY(flush());
        return write(record.bytes);
    }
    const Event* event = type < perf_data::kFirstOwnType ? event_of(record) : nullptr;
    const auto origin = event != nullptr ? event->layout.origin_of(record) : std::nullopt;
    if (!origin || origin->time == kNever) {
        return {};
    }
    const bool is_note = type == PERF_RECORD_SAMPLE && is_note_event(event->attributes);
    const bool is_first_note = is_note && !encoder_;
    if (is_first_note) {
        encoder_.emplace(origin->task.pid, origin->cpu);
    }
    move_to(origin->time);
    if (is_first_note) {
        add_choices();
    }
    const bool is_switch = type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE;
    if (is_note) {
        take_note(record, *event, *origin);
    } else if (type == PERF_RECORD_SAMPLE) {
        take_sample(record, *event);
    } else if (is_switch ? !is_within(plan_.margin) : is_past_reading()) {
        return {};
    } else if (plan_.stand_ins != nullptr) {
        append_anonymised_record(batch_, record, event->attributes, *plan_.stand_ins);
    } else {
        append_bytes(batch_, record.bytes);
    }
    return batch_.size() >= kCopyBatch ? flush() : Result<>{};
}

Result<> RecordingCopier::take_unpacked(Bytes piece) {
    append_bytes(unpacked_, piece);
    Bytes rest = unpacked_;
    while (const auto record = first_record(rest)) {
        TRY(take(*record));
        rest = rest.subspan(record->bytes.size());
    }
    if (rest.size() > UINT16_MAX) {
        return fail("a compressed record has no size");
    }
    unpacked_.erase(unpacked_.begin(), unpacked_.end() - std::ssize(rest));
    return {};
}

// False at the end of the input, or of what is whole in it.
Result<bool> RecordingCopier::take_next() {
    TRY(input_.fill_to(UINT16_MAX));
    const auto record = first_record(input_.available());
    if (!record) {
        return false;
    }
    const std::size_t size = record->bytes.size();
    std::size_t payload = 0;
    if (record->type() == perf_data::kTracingData) {
        payload = ByteReader{record->body()}.read<std::uint32_t>();
        TRY(input_.fill_to(size + std::min(payload, kLongestFormats)));
        TRY(take_formats(ByteReader{input_.available().subspan(size)}.take(payload)));
    } else if (record->type() == perf_data::kCompressed) {
        if (!compressor_) {
            ByteBuffer announcement;
            Compressor::append_announcement(announcement);
            TRY(flush());
            TRY(write(announcement));
            compressor_.emplace();
        }
        Decompressor& decompressor = decompressor_ ? *decompressor_ : decompressor_.emplace();
        TRY(decompressor.unpack(record->body(),
                                [this](Bytes piece) { return take_unpacked(piece); }));
    } else {
        TRY(take(*record));
    }
    input_.consume(size + payload);
    return true;
}

Result<> RecordingCopier::run() {
    TRY(check_copyable(input_));
    TRY(input_.fill_to(perf_data::kPipeHeaderSize));
    TRY(write(input_.available().first(perf_data::kPipeHeaderSize)));
    input_.consume(perf_data::kPipeHeaderSize);
    for (bool more = true; more;) {
        more = TRY(take_next());
    }
    // The copy of a recording that was cut short is as short, unless its own end came before that.
    if (has_ended_ && !has_closed_) {
        add_note(WindowClosed{}, now_);
    }
    return flush();
}

}  // namespace

Result<> check_copyable(InputStream& input) {
    TRY(input.make_seekable());
    const ByteBuffer start =
        TRY(input.read_at(0, std::min<std::uint64_t>(input.size().value_or(0), UINT16_MAX)));
    input.seek(0);
    ByteReader reader{start};
    const bool is_stream = text_of(reader.take(perf_data::kMagic.size())) == perf_data::kMagic &&
                           reader.read<std::uint64_t>() == perf_data::kPipeHeaderSize;
    const auto first = is_stream ? first_record(reader.rest()) : std::nullopt;
    if (!first || first->type() != perf_data::kAttributes ||
        !is_note_event(attributes_in(first->body()))) {
        return fail(
            "only a recording that ringside made can be copied; another tool's file can be cut "
            "and anonymised as a report, or as an export of another --format");
    }
    return {};
}

Result<UniqueFd> copy_recording(InputStream input, const CopyPlan& plan) {
    UniqueFd copy = TRY(create_nameless_file());
    TRY(RecordingCopier{std::move(input), plan, copy.get()}.run());
    lseek(copy.get(), 0, SEEK_SET);
    return copy;
}

}  // namespace ringside
