#include "query/summary/off_cpu_summary.h"

#include "timeline/store/identity.h"

namespace ringside {
namespace {

std::vector<WaitBucket> wait_histogram_in(const Tallies& tallies) {
    const auto count_up_to = [&tallies](Duration wait) {
        return std::max<std::int64_t>(tallies.waits().at(bucket_for_wait(wait)), 0);
    };
    std::vector<WaitBucket> buckets;
    buckets.reserve(kWaitBuckets.size() + 1);
    for (const Duration longest : kWaitBuckets) {
        buckets.push_back({longest, count_up_to(longest)});
    }
    buckets.push_back({std::nullopt, count_up_to(Duration::max())});
    return buckets;
}

}  // namespace

Pressures pressures_in(const Tallies& tallies) {
    Pressures pressures;
    for (const Resource resource : kEvery<Resource>) {
        const Tally tally = tallies.at(tally_key_of(resource));
        const Duration known{tally.count};
        pressures[resource] = known_if(known > 0ns, Pressure{std::min(tally.time, known), known});
    }
    return pressures;
}

OffCpuSummary off_cpu_of(const DomainState& domain, const Known& known) {
    const Tallies& tallies = domain.tallies;
    const Usage& usage = domain.usage;
    const auto time_of = [&tallies](TallyKey key) { return std::max(tallies.at(key).time, 0ns); };
    const bool knows_sleeps = known[Quantity::delays] && domain.host == Host::kernel;

    OffCpuSummary summary{
        .making_room = known_if(known[Quantity::reclaim], time_of(kMakingRoom)),
        .wait_histogram = known_if(known[Quantity::delays], wait_histogram_in(tallies)),
        .memory_bytes = domain.memory_bytes,
        .peak_memory_bytes = domain.peak_memory_bytes,
        .traffic = known_if(known[Quantity::disks], DiskTraffic{tallies.at(kReadFromDisk).count,
                                                                tallies.at(kWrittenToDisk).count}),
        .pressure = pressures_in(tallies)};
    auto& times = summary.times;
    times[OffCpuReason::cpu] = known_if(
        known[Quantity::waits], std::max(usage[Charge::wait] - usage[Charge::throttled], 0ns));
    times[OffCpuReason::throttled] = throttled_time_in(usage, known);
    times[OffCpuReason::io] = known_if(knows_sleeps, time_of(tally_key_of(HoldUp::io)));
    times[OffCpuReason::memory] =
        known_if(knows_sleeps && known[Quantity::reclaim], time_of(tally_key_of(HoldUp::memory)));
    times[OffCpuReason::gpu] = known_if(known[Quantity::gpu_waits], usage[Charge::gpu_wait]);
    times[OffCpuReason::stopped] = known_if(knows_sleeps, time_of(tally_key_of(HoldUp::stopped)));
    return summary;
}

}  // namespace ringside
