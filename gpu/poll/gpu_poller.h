// Polls every GPU of the machine. A poll can block, so it belongs on a thread of its own.
#pragma once

#include <functional>
#include <list>

#include "base/system/rights.h"
#include "gpu/poll/drm_holders.h"
#include "gpu/poll/gpu_sources.h"
#include "gpu/poll/gpu_watch.h"
#include "gpu/poll/nvml.h"
#include "perf/records/event_description.h"

namespace ringside {

struct GpuPollOptions {
    GpuSources sources = kAllGpuSources;
    bool in_pid_namespace = false;
    bool has_own_proc = true;  // False if the pids in /proc are another namespace's.
    std::string root{};        // A folder that stands for / in tests.
    std::string nvml_library = Nvml::kLibrary;
    // With these, GPUs that come or change their driver later are taken up too.
    std::optional<std::vector<EventDescription>> traced_events{};
};

class GpuPoller {
public:
    // A GPU that does not say `is_polled` has its engines traced. `rights` must outlive the poller.
    GpuPoller(std::vector<GpuDevice> gpus, GpuPollOptions options, Rights& rights);
    GpuPoller(const GpuPoller&) = delete;
    GpuPoller& operator=(const GpuPoller&) = delete;

    // When a GPU has come, this is asked to trace it. It returns all the events that are open.
    using Tracer = std::function<std::vector<EventDescription>()>;
    void set_tracer(Tracer tracer) { tracer_ = std::move(tracer); }

    // Takes the readings that later ones are compared with, and tells the state of each source.
    [[nodiscard]] Notes start(Timestamp now);

    [[nodiscard]] Notes poll(Timestamp now, bool is_last = false);
    [[nodiscard]] Timestamp due() const;

private:
    void survey(Timestamp now, Notes& notes);
    void take_up(GpuDevice gpu, Timestamp now, Notes& notes);
    void load_nvml(Notes& notes);
    std::vector<std::unique_ptr<GpuProbe>> probes_for(const GpuDevice& gpu, Notes& notes);

    std::vector<GpuDevice> gpus_;
    GpuPollOptions options_;
    Rights& rights_;
    Tracer tracer_;
    std::optional<Nvml> nvml_;
    std::optional<DrmHolders> holders_;
    std::list<GpuWatch> watches_;
    DriverChanges changes_{options_.root};
    Timestamp surveyed_ = kNever;
    bool counts_on_broker_ = false;
    bool has_lost_broker_ = false;
};

}  // namespace ringside
