// All the parts of the model, and which of them know of which. Queries get it read-only, so the
// same events always give the same figures, however often anyone looked in between.
// It does no I/O and takes no lock.
#pragma once

#include <vector>

#include "timeline/frames/frame_prospects.h"
#include "timeline/frames/frames.h"
#include "timeline/frames/program_evidence.h"
#include "timeline/frames/steps.h"
#include "timeline/frames/workload_name.h"
#include "timeline/gpu/displays.h"
#include "timeline/gpu/gpu_waits.h"
#include "timeline/gpu/jobs.h"
#include "timeline/machine/run_facts.h"
#include "timeline/machine/system.h"
#include "timeline/marks/marks.h"
#include "timeline/marks/plots.h"
#include "timeline/marks/zones.h"
#include "timeline/profile/event_counters.h"
#include "timeline/profile/sampler.h"
#include "timeline/sched/guests.h"
#include "timeline/sched/unprivileged.h"
#include "timeline/sched/xen.h"
#include "timeline/store/coverage.h"
#include "timeline/waits/disks.h"
#include "timeline/waits/off_cpu.h"

namespace ringside {

struct TimelineOptions {
    HistoryShape history{};
    Interval limits{kTimeZero, kNever};
    // Where these two are empty, a recording's own choices hold.
    std::optional<Grouping> grouping{};
    AttentionList attention{};
    std::vector<Trigger> triggers{};
    // How much of the start is left out. If this is empty, a recording's own holds.
    std::optional<Duration> warm_up = 0ns;
    std::optional<Duration> longest{};
};

struct Model {
    explicit Model(TimelineOptions chosen) : options(std::move(chosen)) {}
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;

    // Under Xen, the physical ones.
    [[nodiscard]] const CpuTable& cpus() const {
        return xen.is_present() ? xen.cpus() : kernel_cpus;
    }

    // The part of the window for which every source has reported.
    [[nodiscard]] Interval settled() const { return unprivileged.settled(); }

    const TimelineOptions options;
    const HistoryShape shape = options.history;

    // store/
    TimeWindow window{options.limits, options.longest, options.warm_up};
    StreamCoverage coverage;
    LimitsReached limits;
    Triggers triggers{window, options.triggers};
    ThreadTable threads;
    DomainTable domains{shape, options.attention, limits};
    CpuTable kernel_cpus{window, shape};
    Health health{window, limits, shape};
    NameTable names{limits};
    Ledger ledger{window, threads, domains, shape};

    // machine/
    System system{window, domains, shape};
    RunFacts run;

    // marks/
    Marks marks{window, limits};
    Plots plots{window, limits};
    Zones zones{window, limits};

    // owners/
    Cgroups cgroups{limits};
    Census census{{window, threads, domains, ledger, cgroups}, options.grouping};

    // sched/
    Occupancy occupancy{threads};
    Throttling throttling{{window, threads, domains, occupancy, ledger, cgroups}};
    Delays delays{{window, threads, domains, occupancy, ledger, triggers, &throttling}};
    Journal journal{threads, occupancy};
    StateObservers state_observers;
    RunStates states{{threads, ledger, delays, state_observers, &journal}};
    Scheduler scheduler{{window, threads, ledger, census, states, kernel_cpus, health, occupancy,
                         names, coverage, journal}};
    UnprivilegedAccounting unprivileged{
        {window, coverage, threads, health, kernel_cpus, ledger, census, states}};
    Guests guests{{window, coverage, threads, ledger, names, census, states, scheduler, occupancy}};
    XenAccounting xen{{window, threads, domains, health, limits, ledger, names, triggers, census,
                       state_observers},
                      shape};

    // waits/
    Disks disks{{window, threads, census, ledger, journal}};
    MemoryUse memory{{window, threads, domains, census, journal}};
    OffCpu off_cpu{{window, threads, domains, cgroups, census, ledger, states, journal}};

    // gpu/
    Gpus gpus{{window, threads, domains, census, limits}, shape};
    Engines engines{{window, threads, domains, ledger, census, limits, journal}, shape};
    Jobs jobs{{window, threads, census, health, limits, gpus, engines, journal}};
    GpuWaits gpu_waits{threads, census, ledger, states};
    Displays displays{window, limits, shape};

    // profile/
    EventCounters counters{{window, threads, domains, ledger, census, limits}, shape};
    AddressSpaces spaces{[this](Pid pid) { return census.processes().contains(pid); }, window,
                         limits};
    Profile profile{spaces, limits};
    Sampler sampler{{window, coverage, threads, domains, ledger, census, journal, profile}};

    // explain/
    Circumstances circumstances;

    // frames/
    StreamTable streams{limits};
    Frames frames{{window,
                   coverage,
                   health,
                   {threads, domains, journal, throttling, coverage, memory, system, circumstances},
                   census,
                   journal,
                   streams,
                   limits,
                   triggers},
                  shape};
    Steps steps{frames.parts(), frames.gaps(), shape};
    ProgramEvidence program_evidence{{threads, census, journal, zones, frames}};
    FrameProspects prospects{window, threads, census, frames};
    WorkloadName workload_name{threads, census, streams, domains};
};

}  // namespace ringside
