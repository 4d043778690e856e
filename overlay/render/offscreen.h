// A picture of the HUD with no display, through EGL.
#pragma once

#include <memory>

#include "overlay/render/image.h"
#include "overlay/render/settings.h"
#include "query/view/view.h"
#include "widgets/canvas/hud_state.h"

namespace ringside {

class EglContext;

// It is current on this thread.
[[nodiscard]] Result<std::unique_ptr<EglContext>> open_offscreen_context();

// Sets up and tears down its own context, which takes a good part of a second.
[[nodiscard]] Result<Image> photograph_offscreen(const View& view, const HudState& state,
                                                 const WindowSettings& settings);

}  // namespace ringside
