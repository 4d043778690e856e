// One picture's worth of data, ready to draw. Its size depends on the columns, not on the events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "timeline/events.h"
#include "timeline/history.h"
#include "timeline/marks.h"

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
    std::vector<GapView> gaps{};  // One for each channel that the modes rest on.
};

struct DomainLane {
    std::string name;
    bool is_workload;
    ColourSlot slot;
    Series run;
    Series wait;
    Figure run_figure;
    Figure wait_figure;
};

struct EngineLayer {
    ColourSlot slot;
    Series busy;
};

struct EngineLane {
    std::string name;
    std::vector<EngineLayer> layers;
    Figure busy;
    float average = 0;
};

struct GpuView {
    std::optional<GpuFound> gpu;  // Empty for engines whose device is not known.
    std::vector<EngineLane> engines;
    std::size_t engines_left_out = 0;
};

struct LegendEntry {
    std::string name;
    ColourSlot slot;
};

struct HealthView {
    Figure self_cpu;
    std::int64_t records = 0;
    std::int64_t lost = 0;
    std::vector<SourceStatus> sources;
};

struct View {
    Grid grid;
    Interval measured;  // Columns outside it are blank.
    bool follows_present = false;
    bool knows_run_time = false;
    bool knows_waits = false;
    bool polled = false;
    std::vector<CpuLane> cpus;
    std::vector<DomainLane> domains;
    std::vector<GpuView> gpus;
    std::vector<LegendEntry> gpu_users;
    EnumArray<ChannelKind, GapView> gaps;
    std::vector<MarkSpan> marks;  // At most one for each column.
    HealthView health;
};

}  // namespace ringside
