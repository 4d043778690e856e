#include "widgets/hud.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "widgets/panels.h"
#include "widgets/time_axis.h"

namespace ringside {
namespace {

constexpr EnumArray<Panel, void (*)(Canvas&, const View&)> kPanels{{
    draw_frames,
    draw_modes,
    draw_domains,
    draw_engines,
    draw_counters,
    draw_profile,
    draw_health,
}};

struct KeyHint {
    const char* key;
    const char* word;
    const char* meaning;
};

constexpr std::array kKeyHints{
    KeyHint{"H", "hide", "hide or show the HUD; measuring goes on"},
    KeyHint{"1-7", "panels", "frames, modes, domains, engines, counters, profile, health"},
    KeyHint{"P", "freeze", "freeze or unfreeze the picture; measuring goes on"},
    KeyHint{"S", "screenshot", "save a screenshot"},
    KeyHint{"D", "dump", "save the recent past as a recording"},
    KeyHint{"K", "keys", "open or close this list"},
};

void draw_title(Canvas& canvas, const View& view, const HudState& state) {
    const auto found = std::ranges::find(view.domains, true, &DomainLane::is_workload);
    const DomainLane* workload = found == view.domains.end() ? nullptr : &*found;
    const std::string fallback = state.source.empty() ? "ringside" : state.source;
    Texts left{
        {shorten(printable(workload ? workload->name : fallback), 28), theme::kText, Face::title}};
    if (workload && view.knows_run_time) {
        left.push_back({"cpu", theme::kMuted, Face::regular, 20});
        left.push_back({format_figure(workload->run_figure), theme::kText, Face::bold, 8});
        left.push_back({"wait", theme::kMuted, Face::regular, 18});
        left.push_back({format_figure(workload->wait_figure), theme::kText, Face::bold, 8});
    }
    if (const auto fps =
            view.frames.empty() ? std::nullopt : view.frames.front().latest.average_fps) {
        left.push_back({fmt::format("{:.0f}", *fps), theme::kText, Face::bold, 18});
        left.push_back({"fps", theme::kMuted, Face::regular, 8});
    }
    Texts right;
    if (state.frozen) {
        right.push_back({"FROZEN", theme::kNotice, Face::bold});
    } else if (!view.follows_present) {
        right.push_back({"replay of " + format_duration(view.measured.length()), theme::kMuted});
    }
    canvas.skip(10);
    canvas.line(left, right, theme::kTitleFontSize + 4);
}

void draw_footer(Canvas& canvas, const HudState& state) {
    canvas.rule();
    canvas.skip(6);
    if (state.shows_keys) {
        for (const KeyHint& hint : kKeyHints) {
            canvas.line({{fmt::format("Ctrl+Alt+{:<5}", hint.key), theme::kText, Face::small},
                         {hint.meaning, theme::kMuted, Face::small, 30}});
        }
    } else if (!state.notice.empty()) {
        canvas.line({{state.notice, theme::kNotice, Face::small}});
    } else {
        Texts hints{{"Ctrl+Alt+", theme::kMuted, Face::small}};
        for (const KeyHint& hint : kKeyHints) {
            hints.push_back({hint.key, theme::kText, Face::small, 18});
            hints.push_back({hint.word, theme::kMuted, Face::small, 7});
        }
        canvas.line(hints);
    }
    canvas.skip(7);
}

}  // namespace

int draw_hud(const CanvasTools& tools, const View& view, const HudState& state) {
    Canvas canvas{tools, view};
    draw_title(canvas, view, state);
    for (const Panel panel : kEvery<Panel>) {
        // Health has no lanes, and so goes under the axis.
        if (panel == Panel::health && canvas.has_lanes()) {
            draw_time_axis(canvas, view, state.frozen);
        }
        if (state.panels[panel]) {
            kPanels[panel](canvas, view);
        }
    }
    draw_footer(canvas, state);
    return canvas.height_in_pixels();
}

}  // namespace ringside
