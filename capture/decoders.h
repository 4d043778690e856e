// A timeline with every decoder in front of it: the one path that all records take.
#pragma once

#include <memory>

#include "gpu/devices/discovery.h"
#include "perf/decode/record_decoder.h"
#include "perf/records/event_catalogue.h"
#include "timeline/events/note.h"
#include "timeline/timeline.h"

namespace ringside {

// Those that the channel opens live. A kernel may lack any group, except the scheduler's.
[[nodiscard]] std::vector<TracepointGroup> tracepoints_of(ChannelKind channel,
                                                          std::span<const GpuDevice> gpus);

class Decoders {
public:
    // A `listener` gets each event just before the timeline does.
    explicit Decoders(const TimelineOptions& options, EventSink* listener = nullptr);

    // Announces an event that was opened live.
    [[nodiscard]] Result<> add(const EventDescription& event);

    [[nodiscard]] Timeline& timeline() { return timeline_; }
    [[nodiscard]] const Model& model() const { return timeline_.model(); }
    [[nodiscard]] EventSink& sink() { return sink_; }
    [[nodiscard]] StreamClock& clock() { return clock_; }
    [[nodiscard]] Tracepoints& tracepoints() { return tracepoints_; }
    [[nodiscard]] RecordDecoder& records() { return records_; }

    // As if it had come in the stream.
    void apply(const Note& note);
    // Those that a stream has told once, and that a checkpoint does not tell again.
    [[nodiscard]] const Notes& preamble() const { return preamble_; }

    // Whether a stream of ringside's own has come to its proper end.
    [[nodiscard]] bool saw_end() const { return saw_end_; }

private:
    void take_note(Timestamp time, Bytes raw);
    void add_late(const TracepointOpened& opened);

    Timeline timeline_;
    std::unique_ptr<EventSink> tee_;
    EventSink& sink_ = tee_ ? *tee_ : timeline_;
    StreamClock clock_{sink_};
    Tracepoints tracepoints_;
    RecordDecoder records_;
    Notes preamble_;
    std::size_t late_count_ = 0;
    bool saw_end_ = false;
};

}  // namespace ringside
