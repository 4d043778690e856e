#include "overlay/status.h"

#include <unistd.h>

#include "base/text.h"
#include "capture/channel_plans.h"

namespace ringside {

// Every name in it is one of ringside's own, so nothing needs escaping.
std::string describe_status(const HudState& state, bool has_window, const ChannelStates& channels) {
    constexpr std::array<std::string_view, 3> kStates{"closed", "running", "paused"};
    const std::string panels = list_names(kEvery<Panel>, [&](Panel panel) {
        return fmt::format(R"("{}": {})", kPanelNames[panel], state.panels[panel]);
    });
    const std::string states = list_names(kUserChannels, [&](ChannelKind kind) {
        return fmt::format(R"("{}": "{}")", kChannelNames[kind],
                           kStates.at(number(channels[kind])));
    });
    return fmt::format(R"({{"pid": {}, "window": {}, "visible": {}, "frozen": {}, "keys": {}, )"
                       R"("panels": {{{}}}, "channels": {{{}}}}})",
                       getpid(), has_window, state.visible, state.frozen, state.shows_keys, panels,
                       states);
}

}  // namespace ringside
