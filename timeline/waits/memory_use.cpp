#include "timeline/waits/memory_use.h"

#include "timeline/store/identity.h"

namespace ringside {
namespace {

constexpr Duration kRecentGrowth = 10s;
constexpr std::size_t kMostGrowths = 1 << 14;
// Less than this, all processes together, does not make the kernel reclaim.
constexpr std::int64_t kLeastTaken = 16 << 20;

}  // namespace

void MemoryUse::withdraw(const Holder& holder) {
    std::int64_t& sum = sums_[holder.domain];
    sum -= holder.latest.resident_bytes;
    if (sum == 0) {
        sums_.erase(holder.domain);
    }
}

void MemoryUse::apply(const ResidentReading& event) {
    const ThreadIndex main = parts_.census.main_thread(event.pid);
    if (main == kNoThread || !parts_.census.processes().contains(event.pid)) {
        return;
    }
    first_reading_ = first_reading_.value_or(event.time);
    // What a process held before the first round of readings was not taken lately.
    std::int64_t before = event.time == first_reading_ ? event.resident_bytes : 0;
    if (const auto known = holders_.find(event.pid); known != holders_.end()) {
        before = known->second.latest.resident_bytes;
        withdraw(known->second);
    }
    const DomainHandle handle = parts_.domains.handle_of(parts_.threads[main].domain);
    holders_.insert_or_assign(event.pid, Holder{event, handle});
    sums_[handle] += event.resident_bytes;
    if (event.time <= parts_.window.bounds().end) {
        DomainState& domain = parts_.domains[handle.index];
        domain.memory_bytes = sums_[handle];
        domain.peak_memory_bytes = std::max(domain.peak_memory_bytes, domain.memory_bytes);
    }
    if (event.resident_bytes != before) {
        growths_.push_back(
            {event.time, parts_.threads.handle_of(main), event.resident_bytes - before});
    }
    if (growths_.size() > kMostGrowths) {
        growths_.pop_front();
    }
}

void MemoryUse::apply(const ThreadExit& event) {
    const auto known = holders_.find(event.task.pid);
    if (known != holders_.end() && !parts_.census.processes().contains(event.task.pid)) {
        withdraw(known->second);
        holders_.erase(known);
    }
}

void MemoryUse::apply(const PagingReading& event) {
    if (event.swapped_in > 0 && 2 * event.swapped_in >= event.major_faults) {
        parts_.journal.annotate(AnnotationKind::swap_ins, kWholeMachine, {event.interval});
    } else if (event.refaulted > 0 && 2 * event.refaulted >= event.read) {
        parts_.journal.annotate(AnnotationKind::refaults, kWholeMachine, {event.interval});
    }
}

std::optional<MemoryLimit> MemoryUse::limit_of(Pid pid) const {
    const auto known = holders_.find(pid);
    if (known == holders_.end() || known->second.latest.cgroup.empty()) {
        return std::nullopt;
    }
    const ResidentReading& latest = known->second.latest;
    return MemoryLimit{latest.cgroup, known_if(latest.limit_bytes > 0, latest.limit_bytes)};
}

std::vector<MemoryUse::Growth> MemoryUse::takers_around(Timestamp time,
                                                        std::string_view cgroup) const {
    std::map<ThreadHandle, std::int64_t> gains;
    for (auto growth = std::ranges::lower_bound(growths_, time - kRecentGrowth, {}, &Growth::time);
         growth != growths_.end(); ++growth) {
        gains[growth->process] += growth->bytes;
    }
    std::vector<Growth> takers;
    std::int64_t total = 0;
    for (const auto& [process, bytes] : gains) {
        if (bytes <= 0 || !parts_.threads.contains(process)) {
            continue;
        }
        const auto limit = limit_of(parts_.threads[process.index].pid);
        if (cgroup.empty() || (limit && limit->cgroup == cgroup)) {
            takers.push_back({time, process, bytes});
            total += bytes;
        }
    }
    std::ranges::stable_sort(takers, std::greater{}, &Growth::bytes);
    return total >= kLeastTaken ? takers : std::vector<Growth>{};
}

std::vector<ResidentReading> MemoryUse::latest_readings() const {
    std::vector<ResidentReading> readings;
    readings.reserve(holders_.size());
    for (const auto& [pid, holder] : holders_) {
        readings.push_back(holder.latest);
    }
    return readings;
}

}  // namespace ringside
