// The actions that change only what the HUD shows.
#pragma once

#include "overlay/actions/action.h"
#include "overlay/presenter.h"

namespace ringside {

[[nodiscard]] bool is_about_hud(const Action& action);

[[nodiscard]] Result<Answer> perform_on_hud(const Action& action, Presenter& presenter);

}  // namespace ringside
