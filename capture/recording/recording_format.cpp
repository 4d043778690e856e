#include "capture/recording/recording_format.h"

#include "capture/recording/perf_data.h"
#include "capture/recording/tracing_data.h"

namespace ringside {
namespace {

// The size that perf has read since Linux 5.13. Newer fields are not used, and older perf refuses
// attributes that are longer than its own.
constexpr std::uint32_t kAttributeSize = 128;
constexpr std::size_t kIdsPerRecord = (UINT16_MAX - 8 - kAttributeSize) / sizeof(std::uint64_t);

void append_attributes(ByteBuffer& stream, perf_event_attr attributes,
                       std::span<const std::uint64_t> ids) {
    attributes.size = kAttributeSize;
    const std::size_t size = sizeof(perf_event_header) + kAttributeSize + ids.size_bytes();
    append(stream, perf_event_header{perf_data::kAttributes, 0, static_cast<std::uint16_t>(size)});
    const std::size_t start = stream.size();
    append(stream, attributes);
    stream.resize(start + kAttributeSize);
    append_bytes(stream, std::as_bytes(ids));
}

// perf has no name of its own for some of these events, and would print them as unknown.
void append_name(ByteBuffer& stream, const EventDescription& event) {
    const std::size_t start = stream.size();
    const std::size_t size = sizeof(perf_event_header) + 16 + (event.name.size() + 8) / 8 * 8;
    append(stream, perf_event_header{perf_data::kEventUpdate, 0, static_cast<std::uint16_t>(size)});
    append(stream, perf_data::kUpdatesName);
    append(stream, event.ids.front());
    append_bytes(stream, bytes_of(event.name));
    stream.resize(start + size);
}

void append_event(ByteBuffer& stream, const EventDescription& event) {
    // Only an event that follows hundreds of threads on many CPUs needs a second record.
    for (std::span ids{event.ids}; !ids.empty();) {
        const std::size_t count = std::min(ids.size(), kIdsPerRecord);
        append_attributes(stream, event.attributes, ids.first(count));
        ids = ids.subspan(count);
    }
}

}  // namespace

ByteBuffer encode_recording_header(std::span<const EventDescription> events) {
    ByteBuffer stream;
    append_bytes(stream, bytes_of(perf_data::kMagic));
    append(stream, perf_data::kPipeHeaderSize);
    std::vector<FormatText> formats;
    for (const EventDescription& event : events) {
        append_event(stream, event);
        if (event.format) {
            formats.push_back(*event.format);
        } else {
            append_name(stream, event);
        }
    }
    if (!formats.empty()) {
        append_tracing_data(stream, formats);
    }
    return stream;
}

void append_tracing_data(ByteBuffer& stream, std::span<const FormatText> formats) {
    const ByteBuffer data = encode_tracing_data(formats);
    append(stream, perf_event_header{perf_data::kTracingData, 0, 16});
    append(stream, std::uint64_t{data.size()});
    append_bytes(stream, data);
}

void append_round_end(ByteBuffer& stream) {
    append(stream, perf_event_header{perf_data::kFinishedRound, 0, sizeof(perf_event_header)});
}

}  // namespace ringside
