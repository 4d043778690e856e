// The attributes of each kind of event that ringside opens. All use CLOCK_MONOTONIC and start
// disabled, and all put the id, thread, time and CPU at the same places.
#pragma once

#include <string_view>
#include <vector>

#include "base/rights.h"
#include "base/time.h"
#include "perf/event_description.h"

namespace ringside {

struct TracepointName {
    std::string_view system;
    std::string_view name;
};

// Tracepoints that are of use only together.
using TracepointGroup = std::vector<TracepointName>;

// Fails with ENOENT if this kernel lacks the tracepoint.
[[nodiscard]] Result<EventDescription> describe_tracepoint(TracepointName name, Rights& rights);

// cpu-clock, sampled while a CPU is not idle.
[[nodiscard]] EventDescription describe_clock_samples(Duration period, bool with_chains);

// No samples, only the records of forks, names, exits and, if wanted, mappings of code.
[[nodiscard]] EventDescription describe_task_records(bool with_mappings);

// The same for the threads' own switches. Like the two above, it needs no tracepoint, and so can be
// opened without rights.
[[nodiscard]] EventDescription describe_switch_records();

// Follows one thread and all that it starts, in user mode only.
void restrict_to_own_threads(EventDescription& event);

}  // namespace ringside
