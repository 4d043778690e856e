// A copy of all that a summary needs of the model, at one moment and with what is still going on
// included. Taking it is all that needs the model's lock. The difference of two is the stretch
// between them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "query/knowledge.h"
#include "query/summary/frame_summary.h"
#include "query/summary/gpu_summary.h"
#include "query/summary/system_summary.h"
#include "timeline/gpu/displays.h"
#include "timeline/gpu/engines.h"
#include "timeline/machine/run_facts.h"
#include "timeline/marks/marks.h"
#include "timeline/marks/plots.h"
#include "timeline/marks/zones.h"
#include "timeline/profile/event_counters.h"
#include "timeline/profile/sampled_event.h"
#include "timeline/profile/stack_table.h"
#include "timeline/store/health.h"

namespace ringside {

struct CpuSnapshot {
    Usage usage;
    Tallies interrupts;
};

struct ThreadSnapshot {
    Task task{};
    std::string name{};
    DomainIndex domain = kOtherDomain;
    Host host = Host::kernel;
    std::int32_t vcpu = -1;
    bool has_its_tid = false;  // It has not gone, and made way for another.
    Usage usage{};
    std::int64_t switches = 0;
    std::int64_t samples = 0;
    EngineUses engines{};
    Timestamp joined = kTimeZero;  // Its domain.
    Usage usage_at_joining{};
    CpuId last_cpu = kNoCpu;
    CpuMask cpus_run_on{};
    Duration run_on_last_cpu{};  // Since it came there, even if that was before the window.
    bool is_polled = false;      // Readings are totals, so no gap hides its time.

    [[nodiscard]] bool is_active() const;
};

struct GpuSnapshot {
    GpuSummary latest;  // Its sensors hold their last readings, and not yet their means.
    EnumArray<Sensor, WeightedSum> sensors{};
    Duration asleep{};
};

struct DisplaySnapshot {
    std::uint32_t crtc;
    DisplayTotals totals;
};

enum class Detail : std::uint8_t {
    totals,  // No functions, stutters, marks or gaps, which are the most to copy.
    all,
};

struct Snapshot {
    // From the start of the window until `end`, which no charge has passed yet. Its lists hold only
    // what has come since the `earlier` one.
    static Snapshot take(const Model& model, Timestamp end, Detail detail,
                         const Snapshot* earlier = nullptr);
    // Of the whole window so far.
    static Snapshot take(const Model& model, Detail detail = Detail::all);

    // What has been added since `earlier`. Time that has since been taken back counts as none.
    [[nodiscard]] Snapshot since(Snapshot earlier) const;

    // What is told late lands in a later stretch than its own. This cuts each part to its whole.
    void trim_to_window();

    [[nodiscard]] Identity identity_of(const ThreadSnapshot& thread) const {
        return ringside::identity_of(thread.task, thread.name, domains[thread.domain].id);
    }

    Interval window;
    EnumArray<Host, Known> known;

    // What adds up.
    std::map<CpuId, CpuSnapshot> cpus;
    SlotTable<DomainIndex, DomainState> domains;
    SlotTable<ThreadIndex, ThreadSnapshot> threads;
    std::vector<CounterState> event_counters;
    std::vector<EngineState> engines;  // By EngineIndex.
    std::vector<GpuSnapshot> gpus;
    std::vector<DisplaySnapshot> displays;
    SlotTable<StreamIndex, StreamSnapshot> streams;
    FoldedFrames folded_frames;
    SystemSnapshot system;
    std::vector<SampledEvent> sampled_events;
    EnumArray<Counter, std::int64_t> counters;
    std::optional<Duration> self_cpu;
    EnumArray<ChannelKind, MissedByCpu> missed;

    // Names and facts.
    std::deque<std::string> event_names;
    std::shared_ptr<const StackTable> stacks;  // Null with Detail::totals.
    IndexSet<EngineIndex> existing_engines;
    DisplayEvidence display_evidence;
    LimitsReached limits;
    std::vector<SourceStatus> sources;
    EnumArray<ChannelKind, bool> is_in_gap;
    std::size_t kernel_cpu_count = 0;
    bool is_polled = false;
    std::optional<std::string> missing_frames;
    std::optional<CommandEnded> command_end;
    RunFacts run;
    Duration warm_up{};
    bool has_workload = false;
    bool has_folded_workload = false;

    // Lists.
    std::vector<MarkSpan> marks;
    std::vector<PlotFigures> plots;
    std::vector<ZoneFigures> zones;
    std::vector<Gap> gaps;
};

}  // namespace ringside
