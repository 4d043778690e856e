#include "timeline/explain/particulars.h"

#include "timeline/explain/zone_times.h"

namespace ringside {

std::optional<SampledSleep> typical_sleep(const BlameShare& share, ThreadIndex thread,
                                          const Finding& finding) {
    std::map<std::pair<WaitKind, StackIndex>, SampledSleep> by_place;
    for (const SampledSleep& sleep : share.sleeps) {
        if (sleep.thread == thread) {
            const auto [place, is_new] = by_place.try_emplace({sleep.kind, sleep.stack}, sleep);
            place->second.time += is_new ? 0ns : sleep.time;
        }
    }
    const auto longest =
        std::ranges::max_element(by_place, {}, [](const auto& entry) { return entry.second.time; });
    if (longest == by_place.end()) {
        return std::nullopt;
    }
    // I/O is often many short sleeps, of which only a few are looked at.
    return known_if(finding.cause == Cause::io || 3 * longest->second.time >= finding.excess,
                    longest->second);
}

void add_pipelines(Finding& finding, Evidence evidence, Interval interval) {
    if (finding.cause != Cause::cpu_bound && finding.cause != Cause::blocked) {
        return;
    }
    for (const ThreadRef& thread : finding.chain) {
        const Tally built = pipelines_built(evidence.journal, thread.handle, interval);
        if (2 * built.time >= finding.excess && built.time > finding.pipelines.time) {
            finding.pipelines = built;
        }
    }
}

void add_memory_takers(Finding& finding, Evidence evidence, Interval interval) {
    // What is faulted in again was reclaimed a little earlier.
    constexpr Duration kEarlier = 300ms;
    const ThreadRef& victim = finding.chain.back();
    const auto& at_limit =
        evidence.journal.annotations(AnnotationKind::reclaim_at_limit, victim.handle);
    finding.is_at_memory_limit =
        !overlapping(at_limit, {interval.start - kEarlier, interval.end}).empty();
    if (finding.is_at_memory_limit) {
        finding.memory_limit = evidence.memory.limit_of(victim.then.pid.value_or(kNoPid));
        if (!finding.memory_limit) {
            return;
        }
    }
    const auto takers = evidence.memory.takers_around(
        interval.start, finding.memory_limit ? finding.memory_limit->cgroup : "");
    double total = 0;
    for (const MemoryUse::Growth& taker : takers) {
        total += static_cast<double>(taker.bytes);
    }
    for (const MemoryUse::Growth& taker : takers) {
        const double share = static_cast<double>(taker.bytes) / total;
        if (share >= 0.01 && finding.competitors.size() < kCompetitorsKept) {
            finding.competitors.push_back(
                {ThreadRef::to(taker.process, evidence.threads, evidence.domains), share});
        }
    }
    if (!finding.competitors.empty() && finding.competitors.front().share >= 0.6) {
        finding.culprit = finding.competitors.front().thread;
    }
}

}  // namespace ringside
