// Compares a slow interval with normal ones: what took longer than usual, and because of whom.
#pragma once

#include <deque>

#include "timeline/explain/path_outline.h"
#include "timeline/store/domains.h"
#include "timeline/store/identity.h"

namespace ringside {

// One party, or one kind of work, with this share is named alone.
inline constexpr double kNearlyAll = 0.8;

inline constexpr std::size_t kCompetitorsKept = 8;

// The threads of one name in one process. The busiest stands for them.
struct Competitor {
    ThreadRef thread;
    double share;  // Of the excess.
};

// One cause that took longer than usual.
struct Finding {
    Cause cause = Cause::unknown;
    Reason reason = Reason::none;
    Doubt doubt = Doubt::none;
    Duration time{};    // As much of the cause's as the rest of this is about.
    Duration excess{};  // Of the cause, over a normal interval.
    std::optional<ThreadRef> culprit{};
    std::vector<Competitor> competitors{};  // The largest first.
    std::vector<ThreadRef> chain{};  // From the interval's thread to the one that was held up.
    // The two ends of the chain without its relays: whose work it is, and whom that waited for.
    std::optional<ThreadRef> owner{};
    std::optional<ThreadRef> awaited{};
    bool awaits_child = false;
    Venue venue{};
    // Where those two slept, if that was seen.
    std::optional<SampledSleep> owner_sleep{};
    std::optional<SampledSleep> awaited_sleep{};
    std::optional<std::string> zone{};
    Tally pipelines{};  // That were built, if that took most of the excess.
    bool is_at_memory_limit = false;
    std::optional<MemoryLimit> memory_limit{};
    std::vector<SampledStack> stacks{};  // Some of those from the culprit's running.
    std::int64_t page_faults = 0;
};

struct Explanation {
    Interval interval;
    EnumArray<Cause, Duration> breakdown{};
    Finding first{};
    std::optional<Finding> second{};  // Only if it is large too.
    bool has_norm = true;             // False if there was no normal interval to compare it with.
    bool has_ended = true;            // False for one that was cut off, or still goes on.
    EnumArray<Cause, Duration> usual{};  // The breakdown of a normal interval.
    PathOutline outline{};

    void list_stacks(IndexSet<StackIndex>& listed) const;
};

// The blame of some normal intervals.
using Baseline = std::deque<Blame>;

[[nodiscard]] Explanation compare(Evidence evidence, ThreadHandle thread, Interval interval,
                                  const Blame& slow, const Baseline& normal);

}  // namespace ringside
