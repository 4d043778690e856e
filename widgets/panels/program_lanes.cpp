#include "widgets/panels/program_lanes.h"

#include <algorithm>

#include "base/text.h"
#include "widgets/panels/panels.h"

namespace ringside {
namespace {

Texts step_figures(const StepLane& step) {
    Texts texts;
    const auto add = [&texts](const char* name, std::optional<Duration> time) {
        if (time) {
            texts.push_back({name, theme::kMuted, Face::small, 16});
            texts.push_back({format_duration(*time), theme::kText, Face::small, 6});
        }
    };
    add("median", step.calls.shown.p50);
    add("99% under", step.calls.shown.p99);
    add("longest", step.calls.shown.longest);
    texts.push_back({"in all", theme::kFaint, Face::small, 12});
    return texts;
}

void draw_step(Canvas& canvas, const View& view, const StepLane& step) {
    canvas.heading({"STEP", hotkey_of(Panel::frames), step_figures(step), "", "calls"});
    const FrameLane& calls = step.calls;
    // The threshold is halfway up.
    const Duration full = std::max<Duration>(2 * step.threshold, 1us);
    Lane lane{.label = calls.name,
              .height = theme::kTallLaneHeight,
              .layers = {{&calls.rest, theme::kFrame, false, "longest call"},
                         {&calls.stutter, theme::kAlert, false, "slow call"}},
              .full = static_cast<float>(1000 * seconds_of(full)),
              .corner = format_duration(full),
              .second_figure = {format_count(static_cast<double>(step.count))}};
    lane.describe = [](float milliseconds) { return fmt::format("{:.3f} ms", milliseconds); };
    show_gaps(lane, view.gaps[ChannelKind::frames]);
    if (calls.explained && view.frames.empty() && &step == &view.steps.front()) {
        canvas.point_at(calls.explained->interval.end - calls.explained->interval.length() / 2);
    }
    canvas.lane(lane);
    if (calls.explained) {
        canvas.sentence(printable(calls.explained->sentence), theme::kNotice);
    }
}

void draw_zone(Canvas& canvas, const View& view, const ZoneLane& zone) {
    Lane lane{.label = zone.name,
              .height = theme::kThinLaneHeight,
              .layers = {{&zone.inside, theme::kFrame, false, "inside"}},
              .second_figure = {format_duration(zone.longest), theme::kText, Face::small}};
    show_gaps(lane, view.gaps[ChannelKind::frames]);
    hatch_where(lane, view.program.zones_forgotten, "no longer kept");
    canvas.lane(lane);
}

void draw_plot(Canvas& canvas, const View& view, const PlotLane& plot) {
    const auto number_text = [](double value) { return fmt::format("{:.4g}", value); };
    const float range = std::ranges::max(plot.above_floor);
    Lane lane{.label = plot.name,
              .layers = {{&plot.above_floor, theme::kSensor, false, "value"}},
              .full = range > 0 ? range : 1,
              .corner = number_text(plot.floor) + " to " + number_text(plot.floor + range),
              .second_figure = {number_text(plot.latest), theme::kText, Face::small}};
    lane.describe = [&](float value) { return number_text(plot.floor + value); };
    show_gaps(lane, view.gaps[ChannelKind::frames]);
    hatch_where(lane, view.program.plots_forgotten, "no longer kept");
    canvas.lane(lane);
}

}  // namespace

void draw_program_lanes(Canvas& canvas, const View& view) {
    for (const StepLane& step : view.steps) {
        draw_step(canvas, view, step);
    }
    const ProgramView& program = view.program;
    if (!program.zones.empty()) {
        canvas.heading({"ZONES", hotkey_of(Panel::frames), {}, "", "longest"});
    }
    for (const ZoneLane& zone : program.zones) {
        draw_zone(canvas, view, zone);
    }
    if (!program.plots.empty()) {
        canvas.heading({"PLOTS", hotkey_of(Panel::frames), {}, "", "latest"});
    }
    for (const PlotLane& plot : program.plots) {
        draw_plot(canvas, view, plot);
    }
    if (program.left_out > 0) {
        canvas.row("", {{fmt::format("and {} more; the report lists all", program.left_out),
                         theme::kFaint, Face::small}});
    }
}

}  // namespace ringside
