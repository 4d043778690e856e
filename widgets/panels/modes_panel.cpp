#include <algorithm>

#include "query/view/view_builder.h"
#include "widgets/panels/panels.h"

namespace ringside {
namespace {

// A column that is more unknown than this is hatched. Less is drawn as a dim part of the stack.
constexpr float kMostlyUnknown = 0.5F;

constexpr auto kShortModeNames = names_of<Mode>({"user", "kern", "irq", "soft", "g.user", "g.kern",
                                                 "hyp", "unsplit", "guest", "idle", "unknown"});

constexpr auto kModeWords =
    names_of<Mode>({"programs", "kernel", "interrupts", "softirqs", "guest programs",
                    "guest kernel", "hypervisor", "busy", "guests", "idle", "unknown"});

Texts legend_of(const View& view) {
    // With guests there is no room for modes that do not occur.
    const bool has_guests = std::ranges::any_of(view.cpus, [](const CpuLane& cpu) {
        return has_any(cpu.modes[Mode::hypervisor]) || has_any(cpu.modes[Mode::guest_unsplit]);
    });
    Texts legend;
    for (const Mode mode : kEvery<Mode>) {
        const bool occurs = std::ranges::any_of(
            view.cpus, [mode](const CpuLane& cpu) { return has_any(cpu.modes[mode]); });
        // The four that come and go on a quiet machine stay, so that the legend does not flicker.
        const bool is_usual = view.follows_present && mode <= Mode::softirq && !has_guests;
        if ((occurs || is_usual) && mode != Mode::idle && mode != Mode::unknown) {
            legend.push_back(
                legend_entry(std::string{has_guests ? kShortModeNames[mode] : kModeWords[mode]},
                             theme::kModes[mode]));
            legend.back().space_before = has_guests ? 9 : legend.back().space_before;
        }
    }
    if (view.polled) {
        legend.push_back({"estimated from /proc", theme::kFaint, Face::small, 18});
    }
    return legend;
}

Lane lane_of(const CpuLane& cpu, float height) {
    Lane lane{.label = cpu.label, .height = height, .figure = {format_figure(cpu.busy)}};
    for (const Mode mode : kEvery<Mode>) {
        if (mode != Mode::idle) {
            lane.layers.push_back(
                {&cpu.modes[mode], theme::kModes[mode], false, std::string{kModeWords[mode]}});
        }
    }
    for (const float unknown : cpu.modes[Mode::unknown]) {
        lane.hatched.push_back(unknown > kMostlyUnknown);
    }
    lane.message = "unknown";
    lane.corner = cpu.steal_figure > 0.01F ? "steal " + format_figure(cpu.steal_figure) : "";
    for (const GapView& gaps : cpu.gaps) {
        show_gaps(lane, gaps);
    }
    return lane;
}

CpuLane mean_of_cpus(const View& view) {
    CpuLane mean{"all CPUs", {}, mean_load_of_cpus(view), {}, view.cpus.front().gaps};
    mean.modes.values.fill(Series(view.grid.columns));
    for (const CpuLane& cpu : view.cpus) {
        for (const Mode mode : kEvery<Mode>) {
            for (std::size_t column = 0; column < view.grid.columns; ++column) {
                mean.modes[mode][column] +=
                    cpu.modes[mode][column] / static_cast<float>(view.cpus.size());
            }
        }
    }
    return mean;
}

HeatRow load_row_of(const CpuLane& cpu) {
    HeatRow row{cpu.label, Series(cpu.modes[Mode::idle].size())};
    for (const Mode mode : kEvery<Mode>) {
        if (mode != Mode::idle && mode != Mode::unknown) {
            std::ranges::transform(row.busy, cpu.modes[mode], row.busy.begin(), std::plus{});
        }
    }
    return row;
}

// One CPU that is full must show, so neighbours that share a row are not averaged.
std::vector<HeatRow> busiest_in_groups(const View& view, std::size_t most_rows) {
    std::vector<HeatRow> each = view.heat;
    if (each.empty()) {
        std::ranges::transform(view.cpus, std::back_inserter(each), load_row_of);
    }
    const std::size_t in_a_row = (each.size() - 1) / most_rows + 1;
    std::vector<HeatRow> rows;
    for (std::size_t index = 0; index < each.size(); ++index) {
        Series& busy =
            index % in_a_row == 0 ? rows.emplace_back(each[index]).busy : rows.back().busy;
        std::ranges::transform(busy, each[index].busy, busy.begin(), std::ranges::max);
    }
    return rows;
}

// With many CPUs: their mean, and a small map of each one's load.
void draw_cpus_briefly(Canvas& canvas, const View& view) {
    constexpr std::size_t kMostLanes = 3;
    constexpr std::size_t kMapHeight = 32;
    if (view.cpus.size() <= kMostLanes && view.heat.empty()) {
        for (const CpuLane& cpu : view.cpus) {
            canvas.lane(lane_of(cpu, theme::kThinLaneHeight));
        }
        return;
    }
    const CpuLane mean = mean_of_cpus(view);
    canvas.lane(lane_of(mean, theme::kThinLaneHeight));
    const std::vector<HeatRow> rows = busiest_in_groups(view, kMapHeight);
    const std::size_t pixels_of_a_row = kMapHeight / rows.size();
    Lane map{.label = "each CPU",
             .height = static_cast<float>(pixels_of_a_row * rows.size()),
             .heat = rows};
    show_gaps(map, view.cpus.front().gaps.back());
    canvas.lane(map);
}

}  // namespace

void draw_modes(Canvas& canvas, const View& view) {
    const auto absence = absence_of(ChannelKind::sched, view);
    if (view.cpus.empty() || (absence && !view.polled)) {
        canvas.heading({"CPUS", hotkey_of(Panel::modes)});
        canvas.unknown_lane("cpus", absence.value_or("the recording does not name its CPUs"));
        return;
    }
    canvas.heading({"CPUS", hotkey_of(Panel::modes), legend_of(view), "busy"});
    if (canvas.state().is_brief) {
        draw_cpus_briefly(canvas, view);
        return;
    }
    const float height = view.cpus.size() > 8 ? theme::kThinLaneHeight : theme::kLaneHeight;
    for (const CpuLane& cpu : view.cpus) {
        canvas.lane(lane_of(cpu, view.heat.empty() ? height : theme::kTallLaneHeight));
    }
    if (!view.heat.empty()) {
        const std::size_t pixels_of_a_row = ViewBuilder::kHeatRowLimit / view.heat.size();
        Lane map{.label = "each CPU",
                 .height = static_cast<float>(pixels_of_a_row * view.heat.size()),
                 .heat = view.heat};
        show_gaps(map, view.cpus.front().gaps.back());
        canvas.lane(map);
    }
}

}  // namespace ringside
