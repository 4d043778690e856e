// The totals over the window, as plain data for the report. An empty optional means unknown.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/summary/counter_values.h"
#include "query/summary/domain_details.h"
#include "query/summary/frame_summary.h"
#include "query/summary/gpu_summary.h"
#include "query/summary/profiles.h"
#include "query/summary/run_summary.h"
#include "query/summary/system_summary.h"
#include "timeline/events/attention.h"
#include "timeline/events/events.h"
#include "timeline/marks/marks.h"
#include "timeline/marks/plots.h"
#include "timeline/marks/zones.h"
#include "timeline/store/health.h"

namespace ringside {

struct Model;

struct CpuSummary {
    CpuId cpu;
    ModeTimes modes;     // They add up to the window.
    Duration trimmed{};  // What was charged beyond the window's length, and is cut from the modes.
    std::optional<Duration> steal{};
    std::optional<std::vector<NamedTally>> interrupts{};
    std::optional<CpuPlaced> place{};
};

struct TimeSummary {
    std::optional<Duration> run;
    std::optional<Duration> wait;
    std::optional<ModeTimes> modes;
    std::optional<Duration> gpu_wait;
    std::optional<Duration> throttled;
    std::optional<Duration> halt_poll;
    Duration known{};  // The part of the window that these are from.
};

struct DomainSummary {
    std::string id;
    std::string name;
    DomainKind kind;
    TimeSummary time;
    Attention attention = Attention::active;  // Only an active one has what follows.
    std::optional<std::vector<Delay>> delayed_by{};
    std::optional<std::vector<NamedTally>> exits{};
    std::optional<std::vector<EventProfile>> profiles{};  // The main one comes first.
    std::optional<std::vector<CounterValue>> counters{};
    std::optional<OffCpuSummary> off_cpu{};
    ContainerOrigin origin{};

    // Of the main profile.
    [[nodiscard]] std::optional<std::vector<HotFunction>> functions() const {
        return profiles ? std::optional{profiles->front().functions} : std::nullopt;
    }
};

struct ThreadSummary {
    Identity who;
    TimeSummary time;
    std::optional<std::int64_t> switches;
    std::optional<std::int64_t> vcpu{};
};

struct HealthSummary {
    EnumArray<Counter, std::int64_t> counters;
    std::optional<Duration> self_cpu;
    std::vector<Gap> gaps;
    std::vector<SourceStatus> sources;
    LimitsReached limits;                       // Since the start of the window.
    EnumArray<ChannelKind, Duration> missed{};  // In gaps, on average over the CPUs.
    EnumArray<ChannelKind, bool> is_in_gap{};   // At the end of the window.
};

// Domains, threads, GPUs and clients come busiest first.
struct Summary {
    static constexpr std::size_t kFunctionLimit = 100;  // For each profile of a domain.

    Interval window;
    std::vector<CpuSummary> cpus;
    std::vector<DomainSummary> domains;
    // These two let the metrics follow each domain from one summary of the whole run to the next.
    // The first has the times of those that are ignored, and of `other` without them. The second,
    // by id, tells every domain from an earlier one that has been folded.
    std::vector<DomainSummary> parts_of_other;
    std::map<std::string, Generation> domain_generations;
    std::vector<ThreadSummary> threads;
    std::vector<GpuSummary> gpus;
    std::vector<EngineSummary> engines;
    std::vector<DisplaySummary> displays;
    std::vector<StreamSummary> frames;
    FoldedFrames folded_frames;
    bool has_folded_workload = false;             // Some of those were the workload's.
    std::optional<std::string> missing_frames{};  // Why the workload has none.
    bool has_workload = false;
    std::optional<CommandEnded> command_end{};
    std::string main_event{};
    EnumArray<Mode, std::int64_t> samples{};  // Of all events.
    std::int64_t unmapped_samples = 0;        // Among the active domains'.
    std::vector<MarkSpan> marks;
    std::vector<PlotFigures> plots{};
    std::vector<ZoneFigures> zones{};  // The one with the most time comes first.
    HealthSummary health;
    SystemSummary system{};
    RunSummary run{};
};

struct Snapshot;

[[nodiscard]] Summary summarise(const Snapshot& snapshot);

// Of the whole window. Where the model has a lock, take a snapshot under it instead.
[[nodiscard]] Summary summarise(const Model& model);

}  // namespace ringside
