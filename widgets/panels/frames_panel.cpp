#include <algorithm>

#include "base/text.h"
#include "widgets/canvas/hud_state.h"
#include "widgets/panels/panels.h"
#include "widgets/panels/program_lanes.h"

namespace ringside {
namespace {

std::string noun_for(std::string_view bottleneck) {
    if (bottleneck == kBottleneckNames[Bottleneck::capped]) {
        return "a cap";
    }
    return bottleneck == kBottleneckNames[Bottleneck::starved] ? "starvation"
                                                               : std::string{bottleneck};
}

constexpr float kFrameLaneHeight = 56;

// Room for normal frames to be seen, and for stutters to stand out. It changes in steps.
float full_length(const FrameLane& frames) {
    const double normal = frames.shown.average_fps ? 1000 / *frames.shown.average_fps : 16.7;
    for (float power = 1;; power *= 10) {
        for (const float step : {1.0F, 2.0F, 5.0F}) {
            if (power * step >= 2.5 * normal) {
                return power * step;
            }
        }
    }
}

Texts figures_line(const FrameLane& frames) {
    Texts texts;
    const auto add = [&texts](const char* name, const std::string& value) {
        texts.push_back({name, theme::kMuted, Face::small, 16});
        texts.push_back({value, theme::kText, Face::small, 6});
    };
    if (const auto low = frames.shown.low_fps(); low && frames.shown.p99) {
        add("1% low", fmt::format("{:.0f}", *low));
        add("p99", format_duration(*frames.shown.p99));
    }
    if (frames.latest.gpu) {
        add("GPU", format_duration(*frames.latest.gpu));
    }
    if (frames.latest.bound_by) {
        add("bound by", noun_for(*frames.latest.bound_by));
    }
    return texts;
}

}  // namespace

void draw_frames(Canvas& canvas, const View& view) {
    if (view.missing_frames) {
        canvas.heading({"FRAMES",
                        hotkey_of(Panel::frames),
                        {{"none from the workload", theme::kNotice, Face::small}}});
        canvas.paragraph(printable(*view.missing_frames), theme::kNotice);
    } else if (view.frames.empty() && view.steps.empty()) {
        canvas.heading(
            {"FRAMES",
             hotkey_of(Panel::frames),
             {{absence_of(ChannelKind::frames, view).value_or("no program has presented one"),
               theme::kFaint, Face::small}}});
    }
    for (const FrameLane& frames : view.frames) {
        canvas.heading({"FRAMES", hotkey_of(Panel::frames), figures_line(frames), "fps"});
        const auto fps = frames.latest.average_fps;
        Lane lane{
            .label = frames.name,
            .height = &frames == &view.frames.front() ? kFrameLaneHeight : theme::kTallLaneHeight,
            .layers = {{&frames.gpu, theme::kFrameGpu, false, "GPU"},
                       {&frames.rest, theme::kFrame, false, "frame"},
                       {&frames.stutter, theme::kAlert, false, "stutter"}},
            .full = full_length(frames),
            .figure = {fps ? fmt::format("{:.0f}", *fps) : format_figure({})}};
        lane.describe = [](float milliseconds) { return fmt::format("{:.3f} ms", milliseconds); };
        lane.corner = fmt::format("{:g} ms", lane.full);
        show_gaps(lane, view.gaps[ChannelKind::frames]);
        if (frames.explained && &frames == &view.frames.front()) {
            canvas.point_at(frames.explained->interval.end -
                            frames.explained->interval.length() / 2);
        }
        canvas.lane(lane);
        if (frames.explained) {
            canvas.paragraph(printable(frames.explained->sentence), theme::kNotice);
        }
        if (frames.slowdown) {
            canvas.paragraph(printable(frames.slowdown->sentence), theme::kMuted);
        }
    }
    draw_program_lanes(canvas, view);
}

}  // namespace ringside
