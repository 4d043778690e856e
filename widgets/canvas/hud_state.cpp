#include "widgets/canvas/hud_state.h"

#include <algorithm>

#include "base/text.h"

namespace ringside {

Result<Panel> parse_panel(std::string_view name) {
    for (const Panel panel : kEvery<Panel>) {
        if (name == kPanelNames[panel] || parse_number<int>(name) == hotkey_of(panel)) {
            return panel;
        }
    }
    return fail("there is no panel '{}'; the panels are {}", name,
                list_names(kEvery<Panel>, [](Panel panel) { return kPanelNames[panel]; }));
}

Result<Preset> parse_preset(std::string_view name) {
    for (const Preset preset : kEvery<Preset>) {
        if (lower_case(name) == kPresetNames[preset]) {
            return preset;
        }
    }
    return fail("there is no '{}'; the choices are {}", name,
                list_names(kPresetNames.values, std::identity{}));
}

bool HudState::has_panels() const {
    return std::ranges::count(panels.values, true) != 0;
}

HudShape HudState::shape() const {
    const bool is_card = preset == Preset::game && !has_panels() && !inspection && !shows_keys;
    return is_card ? HudShape::card : HudShape::lanes;
}

std::string HudState::event_shown_of(const std::vector<std::string>& events) const {
    if (std::ranges::count(events, profiled_event) != 0) {
        return profiled_event;
    }
    return events.empty() ? "" : events.front();
}

}  // namespace ringside
