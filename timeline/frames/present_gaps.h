// The times in which presents may have been missed. No frame spans one.
#pragma once

#include <deque>
#include <optional>

#include "timeline/events/events.h"
#include "timeline/events/frame_events.h"
#include "timeline/store/health.h"

namespace ringside {

class PresentGaps {
public:
    void apply(const GapBegan& event);
    void apply(const GapEnded& event);

    // The earliest that touches `interval`. One that is still open ends at kNever.
    [[nodiscard]] std::optional<Interval> first_within(FrameSource source, Interval interval) const;

    // Whether one has interrupted it. Where a recording does not reach is no interruption.
    [[nodiscard]] bool has_interrupted(FrameSource source, Interval interval) const;

    // Whether the user had asked not to see presents then.
    [[nodiscard]] bool was_paused(Timestamp time) const;

private:
    std::deque<Gap> gaps_;
    Timestamp forgotten_until_ = kTimeZero;
    Timestamp last_end_ = kTimeZero;  // Of all of them.
};

}  // namespace ringside
