// A counter to profile on, and the events that sample it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/system/rights.h"
#include "perf/records/event_description.h"
#include "sources/counters/counter_names.h"

namespace ringside {

struct SampledCounter {
    CounterSpec counter;  // Its name is its profile's.
    std::optional<std::uint64_t> period{};

    // EVENT[/PERIOD], or several with commas.
    [[nodiscard]] static Result<std::vector<SampledCounter>> parse(std::string_view list);
};

struct SamplingTargets {
    std::span<const CpuId> cpus;
    Tid own_thread = kNoTid;  // Without rights: one of the threads that are followed.
    int frequency;
    bool with_chains;
    std::string root{};  // See Pmu::find().
};

// One event for each kind of core that has the counter. Each has been tried, and the error says why
// none can be had.
[[nodiscard]] Result<std::vector<EventDescription>> describe_sampling(
    const SampledCounter& sampled, const SamplingTargets& targets, Rights& rights);

}  // namespace ringside
