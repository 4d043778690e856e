#include "timeline/frames/present_gaps.h"

#include <algorithm>

namespace ringside {
namespace {

constexpr std::size_t kMostPresentGaps = 4096;

// Uprobes come through the CPUs' rings, and the other sources do not.
bool hides(const Gap& gap, FrameSource source) {
    return gap.reason == GapReason::paused ||
           (gap.cpu != kNoCpu) == (source == FrameSource::uprobe);
}

// Nothing runs on a CPU that is offline. But it is back for a moment before that is noticed.
Interval missed_in(const Gap& gap) {
    constexpr Duration kTimeToNotice = 1s;
    Interval missed = gap.interval;
    if (gap.reason == GapReason::offline) {
        missed.start = std::max(missed.start, missed.end - kTimeToNotice);
    }
    return missed;
}

}  // namespace

void PresentGaps::apply(const GapBegan& event) {
    const Gap gap{{event.time, kNever}, event.cpu, event.channel, event.reason};
    if (!gap.affects(ChannelKind::frames)) {
        return;
    }
    apply(GapEnded{event.time, event.cpu, event.channel});
    gaps_.push_back(gap);
    last_end_ = kNever;
    if (gaps_.size() > kMostPresentGaps) {
        forgotten_until_ =
            std::max(forgotten_until_, std::min(gaps_.front().interval.end, event.time));
        gaps_.pop_front();
    }
}

void PresentGaps::apply(const GapEnded& event) {
    if (event.channel.value_or(ChannelKind::frames) != ChannelKind::frames) {
        return;
    }
    last_end_ = kTimeZero;
    for (Gap& gap : gaps_) {
        if (gap.interval.end == kNever && gap.cpu == event.cpu && gap.channel == event.channel) {
            gap.interval.end = event.time;
        }
        last_end_ = std::max(last_end_, gap.interval.end);
    }
}

std::optional<Interval> PresentGaps::first_within(FrameSource source, Interval interval) const {
    if (interval.start < forgotten_until_) {
        return Interval{kTimeZero, forgotten_until_};
    }
    std::optional<Interval> first;
    if (interval.start >= last_end_) {
        return first;
    }
    for (const Gap& gap : gaps_) {
        const Interval missed = missed_in(gap);
        if (hides(gap, source) && missed.start < interval.end && missed.end > interval.start &&
            (!first || missed.start < first->start)) {
            first = missed;
        }
    }
    return first;
}

bool PresentGaps::has_interrupted(FrameSource source, Interval interval) const {
    return interval.start < forgotten_until_ ||
           std::ranges::any_of(
               gaps_,
               [&](const Gap& gap) {
                   return gap.reason != GapReason::not_recorded && hides(gap, source) &&
                          !missed_in(gap).within(interval).empty();
               });
}

bool PresentGaps::was_paused(Timestamp time) const {
    return time < last_end_ && std::ranges::any_of(
                                   gaps_,
                                   [time](const Gap& gap) {
                                       return gap.reason == GapReason::paused &&
                                              gap.interval.start <= time && time < gap.interval.end;
                                   });
}

}  // namespace ringside
