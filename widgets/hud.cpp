#include "widgets/hud.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "widgets/canvas/time_axis.h"
#include "widgets/panels/panels.h"

namespace ringside {
namespace {

bool is_strip(const HudState& state) {
    return std::ranges::count(state.panels.values, true) == 0;
}

void add_figure(Texts& texts, std::string name, std::string value) {
    texts.push_back({std::move(name), theme::kMuted, Face::regular, 18});
    texts.push_back({std::move(value), theme::kText, Face::bold, 8});
}

// With no panel to show them, the title stands for the whole machine.
void add_machine_figures(Texts& texts, const View& view) {
    if (const auto p99 = view.frames.empty() ? std::nullopt : view.frames.front().shown.p99) {
        add_figure(texts, "p99", format_duration(*p99));
    }
    Figure busy;
    for (const CpuLane& cpu : view.cpus) {
        busy =
            cpu.busy ? busy.value_or(0) + *cpu.busy / static_cast<float>(view.cpus.size()) : busy;
    }
    add_figure(texts, "cpus", format_figure(busy));
    if (!view.gpus.empty() && !view.gpus.front().engines.empty()) {
        add_figure(
            texts, "gpu",
            format_figure(std::ranges::max(view.gpus.front().engines, {}, &EngineLane::busy).busy));
    }
}

void draw_title(Canvas& canvas, const View& view, const HudState& state) {
    const auto found = std::ranges::find(view.domains, true, &DomainLane::is_workload);
    const DomainLane* workload = found == view.domains.end() ? nullptr : &*found;
    const std::string fallback = state.source.empty() ? "ringside" : state.source;
    Texts left{
        {shorten(printable(workload ? workload->name : fallback), 28), theme::kText, Face::title}};
    if (workload && view.knows_run_time && !is_strip(state)) {
        add_figure(left, "cpu", format_figure(workload->run_figure));
        add_figure(left, "wait", format_figure(workload->wait_figure));
    }
    if (const auto fps =
            view.frames.empty() ? std::nullopt : view.frames.front().latest.average_fps) {
        left.push_back({fmt::format("{:.0f}", *fps), theme::kText, Face::bold, 18});
        left.push_back({"fps", theme::kMuted, Face::regular, 8});
    }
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
    }
    canvas.skip(is_strip(state) ? 3 : 10);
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
                         &hint == &hints.front() && shared.empty() ? 0.0F : 14.0F});
        texts.push_back({hint.word, theme::kMuted, Face::small, 6});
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
    draw_hints(canvas, {{"wheel", "zoom", ""},
                        {"right-drag", "pan", ""},
                        {"drag", "measure", ""},
                        {"click", "expand", ""},
                        {"/", "filter", ""},
                        {"N P", "stutters", ""},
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

}  // namespace

Layout draw_hud(const CanvasTools& tools, const View& view, const HudState& state) {
    Canvas canvas{tools, view, state};
    draw_title(canvas, view, state);
    for (const Panel panel : kEvery<Panel>) {
        if (state.panels[panel] && panel != Panel::health) {
            kPanels[panel].draw(canvas, view);
        }
    }
    if (canvas.has_lanes()) {
        draw_time_axis(canvas, view, state.frozen);
    }
    // Health has no lanes, and so goes under the axis.
    if (state.panels[Panel::health]) {
        draw_health(canvas, view);
    }
    draw_footer(canvas, view, state);
    return canvas.finish();
}

}  // namespace ringside
