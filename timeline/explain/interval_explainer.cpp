#include "timeline/explain/interval_explainer.h"

namespace ringside {
namespace {

constexpr std::size_t kBaselineLength = 15;
// What kills a frozen program wakes its threads within this time before its end.
constexpr Duration kTimeToDie = 1s;

}  // namespace

Blame IntervalExplainer::split(const Work& work, bool keeps_pieces) const {
    const ThreadIndex index = evidence_.threads.find(work.thread.handle);
    if (!work.thread.is_known || index == kNoThread) {
        Blame unknown;
        unknown[{.cause = Cause::unknown, .doubt = Doubt::no_record}] = {work.interval.length()};
        return unknown;
    }
    return follow_path(evidence_, index, work.interval,
                       work.has_ended ? kNever : work.interval.end - kTimeToDie, keeps_pieces);
}

void IntervalExplainer::add_normal(Blame blame) {
    baseline_.push_back(std::move(blame));
    if (baseline_.size() > kBaselineLength) {
        baseline_.pop_front();
    }
}

// Nothing unless it has outlasted its evidence.
std::optional<Explanation> IntervalExplainer::prolonged(const Work& work) const {
    if (!going_on_ || going_on_->interval.start != work.interval.start ||
        work.interval.length() <= kLongestEvidence) {
        return std::nullopt;
    }
    Explanation explanation = *going_on_;
    explanation.breakdown[Cause::unknown] += work.interval.end - explanation.interval.end;
    explanation.interval = work.interval;
    explanation.has_ended = work.has_ended;
    return explanation;
}

Explanation IntervalExplainer::explain(const Work& work, const Blame& shares,
                                       const Baseline& normal) const {
    Explanation explanation = compare(evidence_, work.thread.handle, work.interval, shares, normal);
    explanation.has_ended = work.has_ended;
    return explanation;
}

Explanation IntervalExplainer::explain(const Work& work, const Baseline& normal) {
    if (auto earlier = prolonged(work)) {
        return std::move(*earlier);
    }
    const Blame shares = split(work, true);
    if (shares.lacked_room) {
        ++limits_[Limit::journal];
    }
    return explain(work, shares, normal);
}

Explanation IntervalExplainer::explain_so_far(const Work& work, const Baseline& normal) {
    if (auto earlier = prolonged(work)) {
        return std::move(*earlier);
    }
    Explanation explanation = explain(work, split(work, true), normal);
    if (work.interval.length() <= kLongestEvidence) {
        going_on_ = explanation;
    }
    return explanation;
}

}  // namespace ringside
