#include "app/session/hud_actions.h"

#include <algorithm>
#include <array>

namespace ringside {

bool is_about_hud(const Action& action) {
    constexpr std::array kKinds{
        ActionKind::show,    ActionKind::hide,     ActionKind::toggle,        ActionKind::keys,
        ActionKind::freeze,  ActionKind::unfreeze, ActionKind::toggle_freeze, ActionKind::inspect,
        ActionKind::profile, ActionKind::preset};
    return std::ranges::count(kKinds, action.kind) != 0;
}

Result<Answer> perform_on_hud(const Action& action, Presenter& presenter) {
    switch (action.kind) {
        case ActionKind::keys:
            presenter.change([](HudState& state) { state.shows_keys = !state.shows_keys; });
            break;
        case ActionKind::freeze:
        case ActionKind::unfreeze:
            TRY(presenter.set_frozen(action.kind == ActionKind::freeze));
            break;
        case ActionKind::toggle_freeze:
            TRY(presenter.set_frozen(!presenter.state().frozen));
            break;
        case ActionKind::inspect:
            TRY(presenter.set_inspecting(!presenter.inspector().is_on()));
            break;
        case ActionKind::profile:
            TRY(presenter.show_profile(action.text));
            break;
        case ActionKind::preset:
            presenter.show_preset(action.preset);
            break;
        default:
            presenter.change([&](HudState& state) {
                bool& shown = action.panel ? state.panels[*action.panel] : state.visible;
                shown =
                    action.kind == ActionKind::toggle ? !shown : action.kind == ActionKind::show;
            });
    }
    return Answer{};
}

}  // namespace ringside
