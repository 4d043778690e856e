// One picture's worth of data, ready to draw. Its size depends on the columns, not on the events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/summary/counter_values.h"
#include "query/summary/domain_details.h"
#include "query/summary/frame_summary.h"
#include "query/summary/profiles.h"
#include "timeline/events/events.h"
#include "timeline/events/gpu_events.h"
#include "timeline/events/system_events.h"
#include "timeline/marks/marks.h"
#include "timeline/store/history.h"

namespace ringside {

// One value for each column of the grid, where 1 is a whole CPU or a whole engine.
using Series = std::vector<float>;

// A domain keeps its slot, and so its colour, for as long as it is on screen.
using ColourSlot = std::optional<std::size_t>;
inline constexpr std::size_t kColourSlots = 6;

// Figures beside a lane are averages over the last second, or over all of a recording. Empty is
// unknown.
using Figure = std::optional<float>;

// As a percentage, or a dash.
[[nodiscard]] inline std::string format_figure(Figure figure, int decimals = 0) {
    return figure ? fmt::format("{:.{}f}%", 100 * *figure, decimals) : "–";
}

// Columns in which a channel's records are missing.
struct GapView {
    Series share;
    GapReason latest_reason = GapReason::lost;
};

struct CpuLane {
    std::string label;
    EnumArray<Mode, Series> modes;
    Figure busy;

    Figure steal_figure{};
    std::vector<GapView> gaps{};  // One for each channel that the modes rest on.
};

// Its figures are in CPUs.
struct GuestView {
    float guest;
    float hypervisor;
    float halt_poll;
    float exit_rate;
    std::string commonest_exit;
};

// One row for each CPU, or for the busiest of a few neighbours.
struct HeatRow {
    std::string label;
    Series busy;
};

struct ThreadLane {
    std::string key;
    std::string label;
    Series run;
    Series wait;
    Figure run_figure;
    Figure wait_figure;
};

// Of the last few seconds, and only of an active domain.
struct DomainDetails {
    std::vector<std::pair<std::string, float>> delayed_by{};  // In CPUs, largest first.
    std::optional<GuestView> guest{};
    std::vector<EventProfile> profiles{};  // Only their first functions.
    std::vector<DerivedValue> derived{};
};

struct DomainLane {
    std::string name;
    bool is_workload;
    ColourSlot slot;
    Series run;
    Series wait;
    Figure run_figure;
    Figure wait_figure;
    Series throttled{};  // Not part of `wait` here, so that the two can be stacked.
    DomainDetails details{};

    std::string key{};  // Names its row for inspection. Threads and engines have one too.
    std::vector<ThreadLane> threads{};  // The busiest, if it is expanded.
};

// Its series are events, or bytes, a second; those of a level are the level.
struct CounterLane {
    std::string name;
    std::string unit;
    bool is_level;
    std::vector<std::pair<ColourSlot, Series>> layers{};
    Series uncounted{};
    Figure figure{};
    Figure running_fraction{};
};

struct EngineLayer {
    ColourSlot slot;
    Series busy;
};

struct JobSpan {
    Interval executing;
    std::optional<Duration> queued;
    Duration ring_wait;
};

// One thread's jobs on one engine.
struct JobLane {
    std::string label;
    ColourSlot slot;
    std::vector<JobSpan> jobs{};
};

// Its series and figures are shares of the engine's whole capacity.
struct EngineLane {
    std::string name;
    std::optional<Quality> quality{};  // None if its jobs can only be counted.
    std::int64_t capacity = 1;
    std::vector<EngineLayer> layers{};
    Series unread{};  // Of a polled engine: where no reading covers it.
    Figure busy{};
    Figure job_rate{};
    Figure event_wait{};
    Figure semaphore_wait{};
    float average = 0;
    std::string key{};
    std::vector<JobLane> jobs{};  // If it is expanded.
};

// Its values are in the sensor's own unit.
struct SensorLane {
    Series values;
    Series unread;
    std::optional<double> latest;  // Empty once it is stale.
};

struct SystemView {
    std::map<SystemSensor, SensorLane> sensors{};
    EnumArray<SystemSensor, std::string> missing{};  // Why, if that is known.
    EnumArray<Setting, std::string> settings{};
};

struct MemoryHolder {
    std::string name;
    ColourSlot slot;
    std::int64_t bytes;
};

struct GpuView {
    std::optional<GpuFound> gpu;  // Empty for engines whose device is not known.
    std::optional<PowerState> state{};
    std::vector<EngineLane> engines{};
    std::size_t engines_left_out = 0;
    float average = 0;  // Of its busiest engine.
    std::map<Sensor, SensorLane> sensors{};
    Series asleep{};
    Series throttled{};
    std::vector<Throttle> throttles{};    // Of late.
    std::vector<MemoryHolder> holders{};  // The largest first.
};

// Its marketing name, or else the best that there is.
[[nodiscard]] std::string name_of(const GpuFound& gpu);
// "asleep", or "1850 MHz  64 °C  140 W  3.2 GiB / 8 GiB".
[[nodiscard]] std::string describe_sensors(const GpuView& gpu);

// A domain that uses or waits for a GPU. Without a slot, it is all the others.
struct GpuUser {
    std::string name;
    ColourSlot slot;
    Figure busy{};  // Added up over engines.
    Figure job_rate{};
    Figure blocked{};
};

struct DisplayLane {
    std::uint32_t crtc;
    std::optional<Duration> period;
    Series flip_rate;
    Figure flips;
};

// Its series are parts of a frame's length, in milliseconds.
struct FrameLane {
    std::string name;
    FrameSource source;
    Series gpu;
    Series rest;
    Series stutter;
    FrameFigures shown{};  // Over all that is in view.
    FrameFigures latest{};
    std::optional<StutterSummary> explained{};
    std::optional<SlowdownSummary> slowdown{};  // The latest that is in view.
    std::int64_t recent_stutters = 0;           // In the last minute of the view.
};

// Only some of its calls are kept for drawing, so its figures are of the whole run.
struct StepLane {
    FrameLane calls;
    Duration threshold;
    std::int64_t count;
};

struct ZoneLane {
    std::string name;
    Series inside;  // Added up over threads.
    Duration longest;
};

struct PlotLane {
    std::string name;
    Series above_floor{};
    double floor = 0;  // Zero, or its lowest value if that is below.
    double latest = 0;
};

// What a program has said of itself.
struct ProgramView {
    std::vector<ZoneLane> zones;
    std::vector<PlotLane> plots;
    Series zones_forgotten;  // Columns whose zones have made way for later ones.
    Series plots_forgotten;
    std::size_t left_out = 0;
};

// From a wake-up to the run that it led to, or from a job's submission to its start.
struct Arrow {
    struct End {
        Timestamp time;
        std::string row;
        std::string domain_row;
        std::string name;
    };

    End from;
    End to;
};

struct HealthView {
    Figure self_cpu;
    std::int64_t records = 0;
    std::int64_t lost = 0;
    std::vector<SourceStatus> sources;
    LimitsReached limits{};
};

// Which part of a timeline the user is looking at.
struct Excerpt {
    Grid grid;
    std::string
        filter{};  // Only domains with this in their name or a thread's, in any letter case.
    std::string expanded_domain{};  // Keys of rows.
    std::string expanded_engine{};
    bool has_functions = false;  // The profile panel is open.

    bool operator==(const Excerpt&) const = default;
};

[[nodiscard]] inline std::string domain_key(std::string_view id) {
    return fmt::format("domain {}", id);
}
[[nodiscard]] inline std::string thread_key(Tid tid) {
    return fmt::format("thread {}", number(tid));
}
[[nodiscard]] inline std::string engine_key(std::string_view device, std::string_view name) {
    return fmt::format("engine {} {}", device, name);
}

struct View {
    Grid grid;
    Interval measured;  // Columns outside it are blank.
    bool follows_present = false;
    bool is_excerpt = false;  // A stretch that the user has zoomed or panned to.
    bool knows_run_time = false;
    bool knows_waits = false;
    bool polled = false;
    std::vector<FrameLane> frames;
    std::vector<StepLane> steps;
    ProgramView program;
    std::optional<std::string> missing_frames;  // Why the workload has none.
    std::vector<CpuLane> cpus;
    std::vector<HeatRow>
        heat;  // Of a machine with too many CPUs for a lane each; `cpus` is then their mean.
    std::vector<DomainLane> domains;
    std::size_t domains_left_out = 0;  // That were at work, and have no row.
    std::vector<CounterLane> counters;
    std::vector<std::string> sampled_events;  // The main one comes first.
    std::vector<GpuView> gpus;                // Busiest first.
    std::vector<GpuUser> gpu_users;
    std::vector<DisplayLane> displays;
    EnumArray<ChannelKind, GapView> gaps;
    std::vector<MarkSpan> marks;  // At most one for each column.
    SystemView system;
    HealthView health;
    std::vector<Arrow> arrows;
    std::string remark;  // What cannot be shown of an excerpt, and why.
};

}  // namespace ringside
