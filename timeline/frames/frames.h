// Sorts presents into streams, one for each window, and keeps the evidence that their frames need.
#pragma once

#include <functional>

#include "base/observers.h"
#include "timeline/frames/echo_filter.h"
#include "timeline/frames/stream_table.h"
#include "timeline/frames/stream_tracker.h"
#include "timeline/owners/census.h"

namespace ringside {

using FrameObservers = Observers<StreamHandle, const Frame&, const Explanation*>;

class Frames {
public:
    struct Parts {
        const TimeWindow& window;
        const Coverage& coverage;
        const Health& health;
        Evidence evidence;
        Census& census;
        Journal& journal;
        StreamTable& streams;
        LimitsReached& limits;
        Triggers& triggers;
    };

    Frames(Parts parts, HistoryShape shape) : parts_(parts), shape_(shape) {}

    void apply(const Present& event);
    void apply(const WiresRead& event);
    void apply(const SurfaceEvent& event);
    void apply(const Rename& event);
    void apply(const ThreadExit& event);
    void apply(const Coverage& event);
    void apply(const GapBegan& event) { gaps_.apply(event); }
    void apply(const GapEnded& event) { gaps_.apply(event); }
    void apply(const WindowClosed& /*event*/) { finish(); }
    void apply(const StreamEnded& /*event*/) { finish(); }

    // Keeps evidence from now on, so that a window's first frames can be explained.
    void expect_frames();

    // Judges the frames that are old enough.
    void settle(Timestamp now);
    [[nodiscard]] Timestamp due() const { return due_; }

    void sweep_streams();
    void list_stacks(IndexSet<StackIndex>& stacks) const;

    // Whether no more presents or evidence will come.
    [[nodiscard]] bool has_finished() const { return has_finished_; }

    [[nodiscard]] FrameObservers& observers() { return observers_; }
    [[nodiscard]] bool has_judged(Interval frame) const;
    [[nodiscard]] const PresentGaps& gaps() const { return gaps_; }
    [[nodiscard]] const Parts& parts() const { return parts_; }

    struct Writer {
        Task task;                           // The workload's main thread, if it is not known.
        std::optional<Timestamp> woke_at{};  // When it woke the reader.
    };

    // Who wrote the line that the FIFO's reader read at that time.
    [[nodiscard]] Writer writer_for(Task reader, Timestamp read_at) const;

private:
    // A new window of a process whose other one has fallen silent. It may be that one, made anew.
    struct Newcomer {
        StreamIndex predecessor;
        std::vector<KnownPresent> presents;
    };

    [[nodiscard]] Present from_writer(Present relayed);
    void release(Timestamp now);
    void take(const KnownPresent& present);
    void take(const SurfaceEvent& event);
    void route(const KnownPresent& present);
    [[nodiscard]] std::optional<StreamIndex> stream_of(const KnownPresent& present) const;
    [[nodiscard]] std::optional<StreamIndex> predecessor_of(const KnownPresent& present) const;
    std::optional<StreamIndex> add_stream(const KnownPresent& present);
    void deliver(StreamIndex index, const KnownPresent& present);
    [[nodiscard]] std::optional<bool> continues(const Newcomer& newcomer, Timestamp until) const;
    void place_newcomers(Timestamp until, std::optional<Pid> only = {});
    [[nodiscard]] bool has_handed_over(const FrameStream& silent) const;
    void review_silences(Timestamp until);
    void drop_trackers(Timestamp until);
    void forget_evidence(Timestamp until);
    void forget_drawn_frames(Timestamp until);
    void finish();

    Parts parts_;
    HistoryShape shape_;
    const ThreadTable& threads_ = parts_.evidence.threads;
    StreamTable& streams_ = parts_.streams;
    PresentQueue queue_{parts_.coverage};
    PresentGaps gaps_;
    EchoFilter echoes_;
    std::map<StreamIndex, StreamTracker> trackers_;  // Of the streams that are going on.
    std::vector<Newcomer> newcomers_;
    Timestamp due_ = kNever;
    Timestamp tidied_ = kTimeZero;
    Timestamp expected_until_ = kTimeZero;
    Timestamp last_relayed_ = kTimeZero;  // The wake-up of the FIFO's reader that was used last.
    Timestamp trimmed_ = kTimeZero;
    bool keeps_evidence_ = false;
    bool has_finished_ = false;
    FrameObservers observers_;
};

}  // namespace ringside
