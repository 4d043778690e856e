#include "timeline/sched/throttling.h"

#include <algorithm>

namespace ringside {
namespace {

constexpr std::size_t kMostCandidates = 8192;
constexpr std::size_t kMostThrottles = 1024;

// As in Kubernetes, where a pod has a quota and so has each of its containers. Each then counts a
// part of the same wait, and the parts follow one another.
bool has_nested_quotas(const Cgroups& cgroups, CgroupHandle cgroup) {
    int quotas = cgroups[kRootCgroup].has_quota ? 1 : 0;
    for (CgroupIndex at = cgroups.heir_of(cgroup); at != kRootCgroup; at = cgroups[at].parent) {
        quotas += cgroups[at].has_quota ? 1 : 0;
    }
    return quotas > 1;
}

}  // namespace

bool Throttling::is_inside(CgroupHandle cgroup, CgroupHandle ancestor) const {
    return parts_.cgroups.all().contains(ancestor) &&
           parts_.cgroups.is_inside(parts_.cgroups.heir_of(cgroup), ancestor.index);
}

void Throttling::note_wait(ThreadIndex index, Interval wait) {
    const Thread& thread = parts_.threads[index];
    const CgroupIndex cgroup = parts_.cgroups.heir_of(thread.cgroup);
    if (!parts_.cgroups.may_have_quota(cgroup, wait.end)) {
        return;
    }
    const auto visit = [&](ThreadIndex other, DomainIndex holder, Interval part) {
        if (other == kNoThread || parts_.cgroups.heir_of(parts_.threads[other].cgroup) != cgroup) {
            add_candidate({part, parts_.threads.handle_of(index),
                           parts_.domains.handle_of(thread.domain), holder,
                           parts_.domains.handle_of(holder), thread.cgroup, thread.cpu});
        }
    };
    parts_.occupancy.for_each_stay(thread.cpu, wait, false, visit);
}

void Throttling::add_candidate(const Candidate& candidate) {
    Candidate rest = candidate;
    if (const auto part = throttled_part(candidate.cgroup, candidate.cpu, candidate.interval)) {
        charge_to_quota(candidate, *part);
        rest.interval.start = part->end;
        if (rest.interval.empty() || !has_nested_quotas(parts_.cgroups, candidate.cgroup)) {
            return;
        }
    }
    candidates_.push_back(rest);
    if (candidates_.size() > kMostCandidates) {
        candidates_.pop_front();
    }
}

std::optional<Interval> Throttling::throttled_part(CgroupHandle cgroup, CpuId cpu,
                                                   Interval wait) const {
    std::optional<Interval> first;
    for (const Absence& absence : throttled_) {
        const Interval part = wait.within(absence.interval);
        if (absence.cpu != cpu || part.empty() || !is_inside(cgroup, absence.cgroup)) {
            continue;
        }
        if (!first) {
            first = part;
        } else if (part.start >= first->start && part.start <= first->end) {
            first->end = std::max(first->end, part.end);
        }
    }
    return first;
}

// The wait has been charged to its holder already, in the domain that the thread was in then.
void Throttling::charge_to_quota(const Candidate& candidate, Interval part) {
    const ThreadIndex index = parts_.threads.find(candidate.thread);
    if (index == kNoThread ||
        parts_.threads[index].domain != parts_.domains.heir_of(candidate.domain)) {
        return;
    }
    const DomainIndex holder = is_domain(candidate.holder)
                                   ? parts_.domains.heir_of(candidate.holding_domain)
                                   : candidate.holder;
    const Duration length = part.within(parts_.window.bounds()).length();
    parts_.ledger.tally(index, delay_by(holder), {0, -length});
    parts_.ledger.tally(index, delay_by(kQuotaHolder), {0, length});
    parts_.ledger.charge(index, Charge::throttled, Spread::solid(part));
}

// The likeliest first. Nothing else keeps a thread from a CPU that is idle.
std::vector<Throttling::Absence> Throttling::absences_of(CgroupHandle cgroup) const {
    std::vector<Candidate> own;
    std::ranges::copy_if(candidates_, std::back_inserter(own),
                         [&](const Candidate& wait) { return is_inside(wait.cgroup, cgroup); });
    std::ranges::stable_sort(
        own, {}, [](const Candidate& wait) { return std::pair{wait.cpu, wait.interval.start}; });

    std::vector<Absence> absences;
    for (const Candidate& wait : own) {
        if (absences.empty() || absences.back().cpu != wait.cpu ||
            absences.back().interval.end < wait.interval.start) {
            absences.push_back({wait.interval, cgroup, wait.cpu});
        }
        Absence& last = absences.back();
        last.interval.end = std::max(last.interval.end, wait.interval.end);
        last.idle += wait.holder == kIdleHolder ? wait.interval.length() : 0ns;
    }
    std::ranges::stable_sort(absences, std::greater{}, [](const Absence& absence) {
        return absence.interval.length() + absence.idle;
    });
    return absences;
}

void Throttling::review_candidates(CgroupHandle cgroup, Timestamp now) {
    // A wait that had ended well before this reading cannot be in the next.
    constexpr Duration kLongestPeriod = 1s;
    std::deque<Candidate> remaining;
    for (Candidate wait : candidates_) {
        if (!is_inside(wait.cgroup, cgroup)) {
            remaining.push_back(wait);
            continue;
        }
        if (const auto part = throttled_part(wait.cgroup, wait.cpu, wait.interval)) {
            charge_to_quota(wait, *part);
            const bool keeps_rest = has_nested_quotas(parts_.cgroups, wait.cgroup);
            wait.interval.start = keeps_rest ? part->end : wait.interval.end;
        }
        if (!wait.interval.empty() && wait.interval.end >= now - kLongestPeriod) {
            remaining.push_back(wait);
        }
    }
    candidates_ = std::move(remaining);
}

void Throttling::apply(const QuotaReading& event) {
    const CgroupIndex index = parts_.cgroups.whole_guest_of(
        parts_.cgroups.find_or_add(event.hierarchy, event.path, event.time));
    const CgroupHandle cgroup = parts_.cgroups.all().handle_of(index);
    const bool is_first = !parts_.cgroups[index].has_quota;
    parts_.cgroups.note_quota(index);

    Duration budget = event.throttled + unexplained_[cgroup];
    for (Absence absence : absences_of(cgroup)) {
        if (budget < kShortest || absence.interval.end < event.since) {
            continue;
        }
        // Once the quota is renewed, the thread may still have to queue.
        absence.interval.end = std::min(absence.interval.end, absence.interval.start + budget);
        budget -= absence.interval.length();
        throttled_.push_back(absence);
    }
    unexplained_[cgroup] = is_first ? 0ns : std::min(budget, event.throttled);
    while (throttled_.size() > kMostThrottles) {
        throttled_.pop_front();
    }
    review_candidates(cgroup, event.time);
}

void Throttling::forget_swept_cgroups() {
    std::erase_if(unexplained_, [this](const auto& entry) {
        return !parts_.cgroups.all().contains(entry.first);
    });
}

}  // namespace ringside
