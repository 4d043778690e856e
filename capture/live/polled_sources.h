// The sources that have to be asked. A new one is a line in make_polled_sources().
#pragma once

#include "capture/live/capture_options.h"
#include "capture/live/channel_plans.h"
#include "capture/live/poller.h"
#include "sources/counters/counter_watch.h"

namespace ringside {

class GpuPoller;

struct PolledSources {
    std::vector<Poller> pollers;
    std::shared_ptr<CounterWatch> counters;  // These two are among the pollers too.
    std::shared_ptr<GpuPoller> gpus{};

    [[nodiscard]] Poller& procfs();
};

// Owners, memory, quotas and steal. `root` is empty, or a folder that stands for /.
[[nodiscard]] Poller make_procfs_poller(const std::string& root, bool has_own_proc,
                                        bool moves_are_traced, Rights& rights);

// `traced` tells what needs no polling. Each of the machine's GPUs is marked as polled or not.
[[nodiscard]] PolledSources make_polled_sources(const CaptureOptions& options, Machine& machine,
                                                const std::vector<EventDescription>& traced,
                                                Rights& rights);

}  // namespace ringside
