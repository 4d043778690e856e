// A picture of the HUD with no display, through EGL.
#pragma once

#include "overlay/window/image.h"
#include "overlay/window/settings.h"
#include "timeline/view.h"
#include "widgets/hud_state.h"

namespace ringside {

// Sets up and tears down its own context, which takes a good part of a second.
[[nodiscard]] Result<Image> photograph_offscreen(const View& view, const HudState& state,
                                                 const WindowSettings& settings);

}  // namespace ringside
