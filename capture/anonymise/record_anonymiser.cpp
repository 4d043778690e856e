#include "capture/anonymise/record_anonymiser.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "base/text.h"
#include "perf/decode/mapping_decoder.h"
#include "timeline/events/domain_events.h"

namespace ringside {
namespace {

constexpr std::size_t kRecordAlignment = 8;

// Nothing for a field that is not known to be text.
std::optional<TextKind> kind_of_field(const TracepointFormat& format, std::string_view field) {
    if (field.ends_with("comm")) {
        return TextKind::thread;
    }
    if (format.system == "cgroup" && field.ends_with("path")) {
        return TextKind::cgroup;
    }
    if (format.system.ends_with("fence") && field == "timeline") {
        return TextKind::fence_line;
    }
    const bool is_ring_or_interrupt =
        field == "name" && is_listed(format.system, "irq gpu_scheduler");
    if (is_ring_or_interrupt || is_listed(field, "rwbs driver dev timeline ring ring_name")) {
        return TextKind::hardware;
    }
    return std::nullopt;
}

bool is_number_field(const Field& field) {
    return field.storage == Field::Storage::in_place && field.size <= sizeof(std::uint64_t) &&
           std::has_single_bit(field.size);
}

void put_at(ByteBuffer& bytes, std::size_t offset, Bytes value) {
    std::ranges::copy(value, bytes.begin() + static_cast<std::ptrdiff_t>(offset));
}

void put_text(ByteBuffer& raw, const Field& field, std::string_view text) {
    if (field.storage == Field::Storage::in_place) {
        put_at(raw, field.offset, bytes_of(text.substr(0, field.size - 1)));
    } else if (field.size == sizeof(std::uint32_t)) {
        const std::size_t base =
            field.storage == Field::Storage::relative ? field.offset + field.size : 0;
        const auto location =
            static_cast<std::uint32_t>((text.size() + 1) << 16U | (raw.size() - base));
        put_at(raw, field.offset, std::as_bytes(std::span{&location, 1}));
        append_bytes(raw, bytes_of(text));
        append(raw, '\0');
    }
}

// Any other text or array is left empty.
ByteBuffer anonymised_fields(Bytes raw, const TracepointFormat& format, StandIns& stand_ins) {
    ByteBuffer made(format.size);
    for (const auto& [name, field] : format.fields) {
        if (is_number_field(field) && name != "rwbs" && !name.ends_with("comm")) {
            put_at(made, field.offset, raw.subspan(field.offset, field.size));
        } else if (field.size > 0) {
            const auto kind = kind_of_field(format, name);
            put_text(made, field, kind ? stand_ins.of(*kind, field.text(raw)) : "");
        }
    }
    return made;
}

// Gives the record that starts at `start` its size, or takes it away if it has grown too long.
void close_record(ByteBuffer& records, std::size_t start) {
    auto header = load<perf_event_header>(records, start);
    if (records.size() - start > UINT16_MAX) {
        records.resize(start);
        return;
    }
    header.size = static_cast<std::uint16_t>(records.size() - start);
    std::memcpy(&records[start], &header, sizeof header);
}

std::size_t trailer_size_of(const perf_event_attr& attributes) {
    constexpr std::uint64_t kFields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                      PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                      PERF_SAMPLE_IDENTIFIER;
    const auto count = static_cast<std::size_t>(std::popcount(attributes.sample_type & kFields));
    return attributes.sample_id_all != 0 ? count * sizeof(std::uint64_t) : 0;
}

// A record of numbers, then one text, and then its event's trailer.
class RecordWithText {
public:
    RecordWithText(Record record, std::size_t numbers, const perf_event_attr& attributes) {
        const std::size_t head = sizeof(perf_event_header) + numbers;
        const std::size_t trailer = trailer_size_of(attributes);
        if (head + trailer <= record.bytes.size()) {
            head_ = record.bytes.first(head);
            trailer_ = record.bytes.last(trailer);
            text_ = c_string_in(record.bytes.subspan(head, record.bytes.size() - head - trailer));
        }
    }

    [[nodiscard]] std::string_view text() const { return text_; }

    // False if it is too short to be one.
    bool append_to(ByteBuffer& records, std::string_view text) const {
        if (head_.empty()) {
            return false;
        }
        const std::size_t start = records.size();
        append_bytes(records, head_);
        append_bytes(records, bytes_of(text));
        records.resize(records.size() + kRecordAlignment - text.size() % kRecordAlignment);
        append_bytes(records, trailer_);
        close_record(records, start);
        return records.size() > start;
    }

private:
    Bytes head_;
    std::string_view text_;
    Bytes trailer_;
};

// It has a byte for its length, three that are unused, and room for 20.
void replace_build_id(std::span<std::byte> identity, StandIns& stand_ins) {
    ByteReader reader{identity};
    const std::string id{stand_ins.of(
        TextKind::build_id, build_id_text(reader.take(reader.read<std::uint32_t>() & UINT8_MAX)))};
    std::ranges::fill(identity, std::byte{});
    identity[0] = static_cast<std::byte>(id.size() / 2);
    for (std::size_t index = 0; index < id.size() / 2; ++index) {
        identity[sizeof(std::uint32_t) + index] =
            std::byte{parse_number<std::uint8_t>(id.substr(index * 2, 2), 16).value_or(0)};
    }
}

void append_mapping(ByteBuffer& records, Record record, const perf_event_attr& attributes,
                    StandIns& stand_ins) {
    constexpr std::size_t kRange = 32;     // The task, the start, the length and the offset.
    constexpr std::size_t kIdentity = 24;  // A device and an inode, or a build id.
    const bool has_identity = record.type() == PERF_RECORD_MMAP2;
    const RecordWithText mapping{
        record, has_identity ? kRange + kIdentity + sizeof(std::uint64_t) : kRange, attributes};
    std::string_view path = mapping.text();
    if (is_file_of_code(path)) {
        path = stand_ins.of(TextKind::code, path.substr(0, path.rfind(" (deleted)")));
    } else if (!is_listed(path, "[heap] [stack] [vsyscall] [uprobes]")) {
        path = "//anon";  // A program can give any name to its memory.
    }
    const std::size_t start = records.size();
    if (mapping.append_to(records, path) && has_identity &&
        (record.misc() & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
        replace_build_id(
            std::span{records}.subspan(start + sizeof(perf_event_header) + kRange, kIdentity),
            stand_ins);
    }
}

}  // namespace

bool can_be_anonymised(const perf_event_attr& attributes) {
    constexpr std::uint64_t kNumbers = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
                                       PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_CGROUP |
                                       PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER;
    const std::uint64_t raw =
        attributes.type == PERF_TYPE_TRACEPOINT ? std::uint64_t{PERF_SAMPLE_RAW} : 0;
    return (attributes.sample_type & ~(kNumbers | raw)) == 0;
}

void append_anonymised_sample(ByteBuffer& records, Record sample, const RecordLayout& layout,
                              const TracepointFormat& format, StandIns& stand_ins) {
    const Bytes raw = layout.raw_of(sample);
    if (raw.empty() || raw.size() < format.size) {
        return;
    }
    ByteBuffer made = anonymised_fields(raw, format, stand_ins);
    const std::size_t with_size = made.size() + sizeof(std::uint32_t);
    made.resize(made.size() + (kRecordAlignment - with_size % kRecordAlignment) % kRecordAlignment);

    const std::size_t start = records.size();
    const auto raw_offset = static_cast<std::size_t>(raw.data() - sample.bytes.data());
    append_bytes(records, sample.bytes.first(raw_offset - sizeof(std::uint32_t)));
    append(records, static_cast<std::uint32_t>(made.size()));
    append_bytes(records, made);
    append_bytes(records, layout.rest_of(sample));
    close_record(records, start);
}

void append_anonymised_record(ByteBuffer& records, Record record, const perf_event_attr& attributes,
                              StandIns& stand_ins) {
    switch (record.type()) {
        case PERF_RECORD_COMM: {
            const RecordWithText name{record, sizeof(Task), attributes};
            name.append_to(records, stand_ins.of(TextKind::thread, name.text()));
            break;
        }
        case PERF_RECORD_MMAP:
        case PERF_RECORD_MMAP2:
            append_mapping(records, record, attributes, stand_ins);
            break;
        case PERF_RECORD_FORK:
        case PERF_RECORD_EXIT:
        case PERF_RECORD_LOST:
        case PERF_RECORD_LOST_SAMPLES:
        case PERF_RECORD_THROTTLE:
        case PERF_RECORD_UNTHROTTLE:
        case PERF_RECORD_SWITCH:
        case PERF_RECORD_SWITCH_CPU_WIDE:
            append_bytes(records, record.bytes);
            break;
        default:
            break;
    }
}

}  // namespace ringside
