#include "overlay/status.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include "base/text.h"
#include "capture/channel_plans.h"
#include "overlay/saved_counters.h"

namespace ringside {

std::string describe_status(const HudState& state, bool has_window, const Capture& capture,
                            const AttentionList& attention, const std::string& config_path) {
    using Json = nlohmann::ordered_json;
    constexpr std::array kStates{"closed", "running", "paused"};
    Json status{{"pid", getpid()},
                {"window", has_window},
                {"visible", state.visible},
                {"frozen", state.frozen},
                {"keys", state.shows_keys}};
    for (const Panel panel : kEvery<Panel>) {
        status["panels"][std::string{kPanelNames[panel]}] = state.panels[panel];
    }
    for (const ChannelKind kind : kUserChannels) {
        status["channels"][std::string{kChannelNames[kind]}] =
            kStates.at(number(capture.channel_states()[kind]));
    }
    const auto saved = read_saved_counters(config_path);
    status["counters"] = {{"live", capture.counters().words()},
                          {"config", saved ? Json(saved->words()) : Json{}}};
    status["domains"] = Json::object();
    for (const auto& [name, level] : attention) {
        status["domains"][valid_utf8(name)] = kAttentionNames[level];
    }
    return status.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace ringside
