// A picture of the HUD with no display.
#pragma once

#include "overlay/render/image.h"
#include "overlay/render/settings.h"
#include "query/view/view.h"
#include "widgets/canvas/hud_state.h"

namespace ringside {

[[nodiscard]] Result<Image> photograph_offscreen(const View& view, const HudState& state,
                                                 const WindowSettings& settings);

}  // namespace ringside
