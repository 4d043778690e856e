#include <algorithm>

#include "base/text.h"
#include "widgets/canvas/hud_state.h"
#include "widgets/panels/panels.h"
#include "widgets/panels/program_lanes.h"

namespace ringside {
namespace {

constexpr float kFrameLaneHeight = 56;
constexpr float kBriefFrameLaneHeight = 42;
constexpr std::size_t kBriefSentenceRows = 2;

// Room for normal frames to be seen, and for stutters to stand out. It changes in steps.
float full_length(const FrameLane& frames) {
    const double normal = frames.shown.p50 ? 1000 * seconds_of(*frames.shown.p50) : 16.7;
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
        add("1% low", fmt::format("{:.0f} fps", *low));
        add("99% under", format_duration(*frames.shown.p99));
    }
    if (frames.latest.gpu) {
        add("GPU", format_duration(*frames.latest.gpu));
    }
    texts.push_back({std::string{words_for_bottleneck(frames.latest.bound_by.value_or(""))},
                     theme::kModes[Mode::user], Face::small, 16});
    return texts;
}

// A brief HUD keeps room for one, so that it holds still.
void draw_sentences(Canvas& canvas, const FrameLane& frames) {
    const std::string stutter = frames.explained ? printable(frames.explained->sentence) : "";
    const std::string slowdown = frames.slowdown ? printable(frames.slowdown->sentence) : "";
    if (!canvas.state().is_brief) {
        if (!stutter.empty()) {
            canvas.sentence(stutter, theme::kNotice);
        }
        if (!slowdown.empty()) {
            canvas.sentence(slowdown, theme::kMuted);
        }
    } else if (stutter.empty() && slowdown.empty()) {
        canvas.sentence("no recent stutter", theme::kFaint, kBriefSentenceRows);
    } else {
        canvas.sentence(stutter.empty() ? slowdown : stutter, theme::kNotice, kBriefSentenceRows);
    }
}

void draw_window(Canvas& canvas, const FrameLane& frames, const View& view) {
    const bool is_first = &frames == &view.frames.front();
    canvas.heading({"FRAMES", hotkey_of(Panel::frames), figures_line(frames), "fps"});
    Lane lane = lane_of_frames(frames, view);
    const auto fps = frames.latest.average_fps;
    lane.figure = {fps ? fmt::format("{:.0f}", *fps) : format_figure({})};
    lane.height = is_first ? kFrameLaneHeight : theme::kTallLaneHeight;
    lane.height = canvas.state().is_brief ? kBriefFrameLaneHeight : lane.height;
    if (frames.explained && is_first) {
        canvas.point_at(frames.explained->interval.end - frames.explained->interval.length() / 2);
    }
    canvas.lane(lane);
    if (const auto& inspection = canvas.state().inspection; !inspection || !inspection->detail) {
        draw_sentences(canvas, frames);
    }
}

}  // namespace

Lane lane_of_frames(const FrameLane& frames, const View& view) {
    Lane lane{.label = frames.name,
              .layers = {{&frames.gpu, theme::kFrameGpu, false, "GPU"},
                         {&frames.rest, theme::kFrame, false, "frame"},
                         {&frames.stutter, theme::kAlert, false, "stutter"}},
              .full = full_length(frames)};
    lane.describe = [](float milliseconds) { return fmt::format("{:.3f} ms", milliseconds); };
    lane.corner = fmt::format("{:g} ms", lane.full);
    show_gaps(lane, view.gaps[ChannelKind::frames]);
    return lane;
}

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
             {{absence_of(ChannelKind::frames, view).value_or("no program has drawn one"),
               theme::kFaint, Face::small}}});
    }
    for (const FrameLane& frames : view.frames) {
        if (!canvas.state().is_brief || &frames == &view.frames.front()) {
            draw_window(canvas, frames, view);
        }
    }
    draw_program_lanes(canvas, view);
}

}  // namespace ringside
