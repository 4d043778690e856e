#include "widgets/hud.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "widgets/canvas/time_axis.h"
#include "widgets/panels/card.h"
#include "widgets/panels/panels.h"
#include "widgets/panels/stutter_view.h"

namespace ringside {
namespace {

// The card has no lanes to inspect, so the usual ones stand in.
PanelSet panels_shown(const HudState& state) {
    const bool stands_in = state.preset == Preset::game && state.inspection && !state.has_panels();
    return stands_in ? kDefaultPanels : state.panels;
}

bool is_strip(const HudState& state) {
    return std::ranges::count(panels_shown(state).values, true) == 0;
}

void add_figure(Texts& texts, std::string name, std::string value) {
    texts.push_back({std::move(name), theme::kMuted, Face::regular, 18});
    texts.push_back({std::move(value), theme::kText, Face::bold, 8});
}

// With no panel to show them, the title stands for the whole machine.
void add_machine_figures(Texts& texts, const View& view) {
    add_figure(texts, "CPU", format_figure(mean_load_of_cpus(view)));
    if (!view.gpus.empty()) {
        add_figure(texts, "GPU", format_figure(busiest_engine_of(view.gpus.front())));
    }
    if (const auto low = view.frames.empty() ? std::nullopt : view.frames.front().shown.low_fps()) {
        add_figure(texts, "1% low", fmt::format("{:.0f}", *low));
    }
}

void add_frame_rate(Texts& texts, const View& view) {
    const auto fps = view.frames.empty() ? std::nullopt : view.frames.front().latest.average_fps;
    if (fps) {
        texts.push_back({fmt::format("{:.0f}", *fps), theme::kText, Face::bold, 18});
        texts.push_back({"fps", theme::kMuted, Face::regular, 6});
    }
    if (fps > 0) {
        texts.push_back(
            {fmt::format("{:.1f}", 1000 / fps.value_or(1)), theme::kText, Face::bold, 14});
        texts.push_back({"ms", theme::kMuted, Face::regular, 6});
    }
}

void draw_title(Canvas& canvas, const View& view, const HudState& state) {
    const auto found = std::ranges::find(view.domains, true, &DomainLane::is_workload);
    const DomainLane* workload = found == view.domains.end() ? nullptr : &*found;
    const std::string fallback = state.source.empty() ? "ringside" : state.source;
    Texts left{
        {shorten(printable(workload ? workload->name : fallback), 28), theme::kText, Face::title}};
    add_frame_rate(left, view);
    if (is_strip(state)) {
        add_machine_figures(left, view);
    }
    Texts right;
    if (state.inspection && view.is_excerpt) {
        right.push_back({format_duration(view.measured.length()), theme::kNotice, Face::bold});
    } else if (state.frozen) {
        right.push_back({"FROZEN", theme::kNotice, Face::bold});
    } else if (!view.follows_present) {
        right.push_back({"replay of " + format_duration(view.measured.length()), theme::kMuted});
    } else if (state.is_brief && state.panels[Panel::health]) {
        right.push_back(brief_health(view));
    }
    canvas.skip(is_strip(state) || state.is_brief ? 3 : 10);
    canvas.line(left, right, theme::kTitleFontSize + 4);
}

// "Ctrl+Alt+", if every chord starts with that.
std::string shared_modifiers(const std::vector<KeyHint>& hints) {
    const auto modifiers_of = [](const KeyHint& hint) {
        return hint.chord.substr(0, hint.chord.rfind('+') + 1);
    };
    const std::string first = hints.empty() ? "" : modifiers_of(hints.front());
    return std::ranges::count(hints, first, modifiers_of) == std::ssize(hints) ? first : "";
}

void draw_hints(Canvas& canvas, const std::vector<KeyHint>& hints) {
    const std::string shared = shared_modifiers(hints);
    Texts texts{{shared, theme::kMuted, Face::small}};
    for (const KeyHint& hint : hints) {
        texts.push_back({hint.chord.substr(shared.size()), theme::kText, Face::small,
                         &hint == &hints.front() && shared.empty() ? 0.0F : 11.0F});
        texts.push_back({hint.word, theme::kMuted, Face::small, 5});
    }
    canvas.line(texts);
}

void draw_inspection(Canvas& canvas, const View& view, const Inspection& inspection) {
    for (const std::string& line : inspection.measurement) {
        canvas.line(
            {{line, &line == &inspection.measurement.front() ? theme::kNotice : theme::kText,
              Face::small}},
            {}, theme::kRowHeight);
    }
    Texts place{{fmt::format("from {} s", format_timestamp(view.measured.start)), theme::kMuted,
                 Face::small}};
    if (inspection.is_typing || !inspection.filter.empty()) {
        place.push_back({"/" + inspection.filter + (inspection.is_typing ? "_" : ""), theme::kText,
                         Face::small_bold, 14});
    }
    place.push_back(
        {inspection.is_loading ? "reading…" : view.remark, theme::kNotice, Face::small, 14});
    canvas.line(place);
    draw_hints(canvas, {{"W", "worst stutters", ""},
                        {"N P", "next, previous", ""},
                        {"C", "copy as text", ""},
                        {"Esc", "back", ""}});
    draw_hints(canvas, {{"wheel", "zoom", ""},
                        {"right-drag", "pan", ""},
                        {"drag", "measure", ""},
                        {"click", "expand", ""},
                        {"/", "filter", ""},
                        {"Home", "all", ""}});
}

void draw_footer(Canvas& canvas, const View& view, const HudState& state) {
    if (is_strip(state) && !state.shows_keys && state.notice.empty()) {
        canvas.skip(3);
        return;
    }
    canvas.rule();
    canvas.skip(6);
    if (state.inspection) {
        draw_inspection(canvas, view, *state.inspection);
    }
    if (state.shows_keys) {
        for (const KeyHint& hint : state.key_hints) {
            canvas.line({{fmt::format("{:<16}", hint.chord), theme::kText, Face::small},
                         {hint.meaning, theme::kMuted, Face::small, 16}});
        }
    } else if (!state.notice.empty()) {
        canvas.line({{state.notice, theme::kNotice, Face::small}});
    } else if (!state.inspection) {
        draw_hints(canvas, state.key_hints);
    }
    canvas.skip(7);
}

// The keys and the notices take the place of the time axis, so that the height stays.
void draw_brief_footer(Canvas& canvas, const View& view, const HudState& state) {
    const float top = canvas.y();
    canvas.skip(2);
    if (!state.notice.empty()) {
        canvas.line({{state.notice, theme::kNotice, Face::small}});
    } else if (state.is_new && !state.frozen) {
        draw_hints(canvas, state.key_hints);
    } else {
        canvas.release(top);
        draw_time_axis(canvas, view, state.frozen);
    }
    canvas.skip(3);
}

}  // namespace

Layout draw_hud(const CanvasTools& tools, const View& view, const HudState& state) {
    Canvas canvas{tools, view, state};
    if (state.shape() == HudShape::card) {
        draw_card(canvas, view);
        return canvas.finish();
    }
    draw_title(canvas, view, state);
    const PanelSet panels = panels_shown(state);
    if (state.inspection && panels[Panel::frames]) {
        draw_stutter_list(canvas, *state.inspection);
    }
    for (const Panel panel : kEvery<Panel>) {
        if (panels[panel] && panel != Panel::health) {
            kPanels[panel].draw(canvas, view);
        }
    }
    if (state.is_brief && canvas.has_lanes() && !state.shows_keys) {
        draw_brief_footer(canvas, view, state);
        return canvas.finish();
    }
    if (canvas.has_lanes()) {
        draw_time_axis(canvas, view, state.frozen);
    }
    // Health has no lanes, and so goes under the axis.
    if (panels[Panel::health]) {
        draw_health(canvas, view);
    }
    draw_footer(canvas, view, state);
    return canvas.finish();
}

}  // namespace ringside
