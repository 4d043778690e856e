#include "app/control/status.h"

#include <unistd.h>

#include "app/cli/saved_counters.h"
#include "base/text.h"
#include "capture/live/channel_plans.h"

namespace ringside {

namespace {

using Json = Status;

Json describe_interval(Interval interval) {
    return {{"start_ns", nanoseconds_of(interval.start)}, {"end_ns", nanoseconds_of(interval.end)}};
}

Json describe_entries(const Layout& layout) {
    Json entries = Json::array();
    for (const auto& [key, from, to] : layout.entries) {
        entries.push_back({{"start_ns", nanoseconds_of(key.start)},
                           {"is_slowdown", key.is_slowdown},
                           {"x", (from.x + to.x) / 2},
                           {"y", (from.y + to.y) / 2}});
    }
    return entries;
}

// Places are in the window's pixels.
Json describe_inspection(const Inspector& inspector, const Layout& layout) {
    const Inspection& inspection = inspector.inspection();
    Json status{
        {"shown", describe_interval(layout.shown)},
        {"selection", inspection.selection ? describe_interval(*inspection.selection) : Json{}},
        {"measurement", inspection.measurement},
        {"filter", inspection.filter},
        {"reading", inspection.is_loading},
        {"stutters", describe_entries(layout)},
        {"chosen", inspection.detail ? Json(inspection.detail->summary.sentence) : Json{}},
        {"rows", Json::object()},
        {"arrows", Json::array()},
        {"lanes", {{"left", layout.lanes_left}, {"right", layout.lanes_right}}}};
    for (const Layout::Row& row : layout.rows) {
        if (!row.key.empty()) {
            status["rows"][valid_utf8(row.key)] = (row.top + row.bottom) / 2;
        }
    }
    for (const auto& [from, to, index] : layout.arrows) {
        const auto& arrows = inspector.view().arrows;
        if (index < arrows.size()) {
            status["arrows"].push_back({{"from", arrows[index].from.name},
                                        {"to", arrows[index].to.name},
                                        {"time_ns", nanoseconds_of(arrows[index].to.time)},
                                        {"x", (from.x + to.x) / 2},
                                        {"y", (from.y + to.y) / 2}});
        }
    }
    return status;
}

}  // namespace

Status describe_hud(const Presenter& presenter) {
    const HudState& state = presenter.state();
    HudWindow* window = presenter.window();

    Json status{{"pid", getpid()},
                {"window", window != nullptr},
                {"window_system", window != nullptr ? Json(window->surface().system()) : Json{}},
                {"preset", state.preset ? Json(kPresetNames[*state.preset]) : Json{}},
                {"visible", state.visible},
                {"frozen", state.frozen},
                {"keys", state.shows_keys},
                {"profile", state.profiled_event.empty() ? Json{} : Json(state.profiled_event)},
                {"inspecting", presenter.inspector().is_on()}};
    status["inspection"] = window != nullptr && presenter.inspector().is_on()
                               ? describe_inspection(presenter.inspector(), window->layout())
                               : Json{};
    for (const Panel panel : kEvery<Panel>) {
        status["panels"][std::string{kPanelNames[panel]}] = state.panels[panel];
    }
    return status;
}

Status describe_capture(const Capture& capture, const AttentionList& attention,
                        const std::string& config_path) {
    constexpr std::array kStates{"closed", "running", "paused"};
    const ChannelStates states = capture.channel_states();
    Json status;
    for (const ChannelKind kind : user_channels()) {
        status["channels"][std::string{kChannelNames[kind]}] = kStates.at(number(states[kind]));
    }
    const auto saved = read_saved_counters(config_path);
    status["counters"] = {{"live", capture.counters().words()},
                          {"config", saved ? Json(saved->words()) : Json{}}};
    status["domains"] = Json::object();
    for (const auto& [name, level] : attention) {
        status["domains"][valid_utf8(name)] = kAttentionNames[level];
    }
    return status;
}

std::string join_status(Status hud, const Status& capture, bool is_display_stalled) {
    hud["display_stalled"] = is_display_stalled;
    hud.update(capture);
    return hud.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace ringside
