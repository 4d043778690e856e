// Explains slow intervals of one kind of work, such as one window's frames. It knows nothing of
// what they are: its owner says which were normal, and asks about those that were not.
#pragma once

#include "timeline/explain/explanation.h"

namespace ringside {

// The thread that an interval is on. If that is not known, another stands in by name.
struct WorkingThread {
    ThreadHandle handle{};
    bool is_known = true;
};

struct Work {
    Interval interval;
    WorkingThread thread;
    bool has_ended = true;
};

class IntervalExplainer {
public:
    // The journal need keep no more than this for one interval.
    static constexpr Duration kLongestEvidence = 30s;

    IntervalExplainer(Evidence evidence, LimitsReached& limits)
        : evidence_(evidence), limits_(limits) {}

    // Where its time went. The shares add up to the interval.
    [[nodiscard]] Blame split(const Work& work, bool keeps_pieces = false) const;

    void add_normal(Blame blame);
    void forget_normal() { baseline_.clear(); }
    [[nodiscard]] const Baseline& baseline() const { return baseline_; }

    [[nodiscard]] Explanation explain(const Work& work, const Baseline& normal);

    // For one that still goes on. Once its evidence begins to go, the explanation stays as it is.
    [[nodiscard]] Explanation explain_so_far(const Work& work, const Baseline& normal);

    void list_stacks(IndexSet<StackIndex>& stacks) const {
        for (const Blame& normal : baseline_) {
            normal.list_stacks(stacks);
        }
        if (going_on_) {
            going_on_->list_stacks(stacks);
        }
    }

private:
    [[nodiscard]] std::optional<Explanation> prolonged(const Work& work) const;
    [[nodiscard]] Explanation explain(const Work& work, const Blame& shares,
                                      const Baseline& normal) const;

    Evidence evidence_;
    LimitsReached& limits_;
    Baseline baseline_;
    std::optional<Explanation> going_on_;
};

}  // namespace ringside
