#include "capture/live/polled_sources.h"

#include <algorithm>

#include "gpu/poll/gpu_poller.h"
#include "gpu/trace/gpu_channel.h"
#include "sources/cgroups/contention_watch.h"
#include "sources/cgroups/owner_watch.h"
#include "sources/presents/frame_hub.h"
#include "sources/proc/proc_scanner.h"
#include "sources/sensors/system_watch.h"
#include "sources/virt/xen_watch.h"
#include "sources/waits/memory_watch.h"

namespace ringside {
namespace {

constexpr const char* kProcfsThread = "ringside-procfs";

std::shared_ptr<GpuPoller> watch_gpus(GpuSources wanted, std::vector<GpuDevice>& gpus,
                                      const std::vector<EventDescription>& traced, Rights& rights) {
    for (GpuDevice& gpu : gpus) {
        gpu.identity.is_polled = wanted != GpuSources{} && !is_traced(gpu, gpus, traced);
    }
    GpuPollOptions options{wanted, is_in_pid_namespace(), proc_matches_namespace()};
    options.traced_events = traced;
    return std::make_shared<GpuPoller>(gpus, options, rights);
}

std::shared_ptr<CounterWatch> watch_counters(const CaptureOptions& options, const Machine& machine,
                                             Rights& rights) {
    const auto workload = [root = options.workload] {
        return root ? tasks_descended_from(root->pid) : std::vector<Task>{};
    };
    return std::make_shared<CounterWatch>(options.counters,
                                          CounterWatch::Targets{machine.cpus, workload}, rights);
}

}  // namespace

Poller make_procfs_poller(const std::string& root, bool has_own_proc, bool moves_are_traced,
                          Rights& rights) {
    Poller contention = make_poller(kProcfsThread, std::make_shared<ContentionWatch>(root));
    if (!has_own_proc) {
        return contention;
    }
    Poller poller =
        make_poller(kProcfsThread, std::make_shared<OwnerWatch>(root, moves_are_traced, &rights));
    join(poller, make_poller("", std::make_shared<MemoryWatch>(root)));
    join(poller, contention);
    return poller;
}

Poller& PolledSources::procfs() {
    return *std::ranges::find(pollers, kProcfsThread, &Poller::thread_name);
}

PolledSources make_polled_sources(const CaptureOptions& options, Machine& machine,
                                  const std::vector<EventDescription>& traced, Rights& rights) {
    PolledSources sources{{}, watch_counters(options, machine, rights)};
    const auto add = [&sources](const char* thread_name, const auto& source) {
        sources.pollers.push_back(make_poller(thread_name, source));
    };
    if (options.frame_hub) {
        add("ringside-frames", options.frame_hub);
    }
    sources.gpus = watch_gpus(options.gpu_sources, machine.gpus, traced, rights);
    add("ringside-gpu", sources.gpus);
    add("ringside-xen", std::make_shared<XenWatch>());
    const bool moves_are_traced =
        std::ranges::count(traced, "cgroup:cgroup_attach_task", &EventDescription::name) != 0;
    sources.pollers.push_back(
        make_procfs_poller("", proc_matches_namespace(), moves_are_traced, rights));
    add("ringside-system", std::make_shared<SystemWatch>("", machine.cpus, rights));
    add("ringside-counts", sources.counters);
    return sources;
}

}  // namespace ringside
