// Takes one stream's frames, and says of each whether it was a stutter, and why.
//
// A frame is judged a moment after it ends, because some of the evidence comes late, such as
// readings of quotas, and because only the frames after it tell a stutter from a change of pace.
#pragma once

#include <functional>

#include "timeline/explain/interval_explainer.h"
#include "timeline/frames/frame_stream.h"
#include "timeline/store/health.h"
#include "timeline/store/time_window.h"

namespace ringside {

// The explanation is null unless the frame is a stutter.
using OnJudged = std::function<void(const Frame&, const Explanation*)>;

class FrameJudge {
public:
    static constexpr Duration kSettlingTime = 350ms;

    struct Parts {
        const TimeWindow& window;
        const Health& health;
        Evidence evidence;
        LimitsReached& limits;
        bool keeps_frames;  // For drawing.
    };

    FrameJudge(Parts parts, FrameStream& stream, OnJudged on_judged)
        : parts_(parts), stream_(stream), on_judged_(std::move(on_judged)) {}

    void add(Frame frame, WorkingThread thread, bool fired_trigger);

    // Judges the frames that can be. Presents are known `until` then; with kNever, no more come.
    void settle(Timestamp now, Timestamp until);

    // A time in which no present has come.
    [[nodiscard]] Explanation judge_freeze(Interval freeze, WorkingThread thread);

    // The start of the oldest frame that is waiting, or kNever.
    [[nodiscard]] Timestamp waiting_since() const {
        return pending_.empty() ? kNever : pending_.front().frame.interval.start;
    }
    [[nodiscard]] Duration typical_length() const { return pace_.typical(); }
    [[nodiscard]] const IntervalExplainer& explainer() const { return explainer_; }

private:
    struct Pending {
        Frame frame;
        WorkingThread thread;
        bool fired_trigger;

        [[nodiscard]] Work work() const { return {frame.interval, thread, frame.has_ended}; }
    };

    [[nodiscard]] bool counts(Interval frame) const;
    void measure_work(Frame& frame, const Blame& path) const;
    [[nodiscard]] Baseline normal_for(Interval slow) const;
    [[nodiscard]] Slowdown explain_slowdown(Interval first, PaceChange change,
                                            const Pending& example);
    void follow_pace(const Verdict& verdict);
    void judge_oldest(const Verdict& verdict);
    void keep(const Pending& judged);

    Parts parts_;
    FrameStream& stream_;
    OnJudged on_judged_;
    PaceJudge pace_;
    std::deque<Pending> pending_;
    IntervalExplainer explainer_{parts_.evidence, parts_.limits};
    bool is_in_slowdown_ = false;
};

}  // namespace ringside
