// Sorts the calls of --step into streams, one for each step of each process, and explains the slow
// ones. Each call is counted. Only the slow ones and a thin sample of the rest are looked into.
#pragma once

#include "timeline/events/program_events.h"
#include "timeline/frames/frames.h"

namespace ringside {

using StepObservers = Observers<StreamHandle, Task, Interval>;

class Steps {
public:
    Steps(Frames::Parts parts, const PresentGaps& gaps, HistoryShape shape)
        : parts_(parts), gaps_(gaps), shape_(shape) {}

    void apply(const StepsEnded& event);
    void apply(const StepsRead& event);
    void apply(const WindowClosed& /*event*/) { finish(); }
    void apply(const StreamEnded& /*event*/) { finish(); }

    void list_stacks(IndexSet<StackIndex>& stacks) const;
    [[nodiscard]] bool has_judged(Interval call) const;
    [[nodiscard]] StepObservers& observers() { return observers_; }

private:
    struct Tracker {
        IntervalExplainer explainer;
        Timestamp next_sample = kTimeZero;
    };

    // It waits for the evidence that comes late.
    struct Call {
        StreamHandle stream;
        Work work;
    };

    [[nodiscard]] std::optional<StreamIndex> stream_of(const StepsEnded& event, ThreadIndex thread);
    void take(const Call& call, Tracker& tracker);
    void draw(FrameStream& stream, const Frame& call) const;
    [[nodiscard]] std::vector<Call> take_settled(std::vector<Call>& calls, Timestamp now) const;
    void explain_longest(std::vector<Call> calls);
    void settle(Timestamp now);
    void finish();

    Frames::Parts parts_;
    const PresentGaps& gaps_;
    HistoryShape shape_;
    std::map<StreamHandle, Tracker> trackers_;  // Of the streams that are going on.
    std::vector<Call> normal_;
    std::vector<Call> slow_;
    Timestamp next_normal_ = kTimeZero;  // These two pace the work, over all streams.
    Timestamp next_slow_ = kTimeZero;
    StepObservers observers_;
};

}  // namespace ringside
