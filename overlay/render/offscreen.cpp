#include "overlay/render/offscreen.h"

#include "overlay/render/renderer.h"

namespace ringside {

Result<Image> photograph_offscreen(const View& view, const HudState& state,
                                   const WindowSettings& settings) {
    // There is no screen whose scale could be asked for, and a picture is looked at closely.
    constexpr float kScale = 1.5F;
    constexpr int kLargestPicture = 8192;
    Renderer renderer;
    renderer.set_sheet(
        sheet_for(settings, {{kLargestPicture, kLargestPicture}, kScale}, state.shape()));
    renderer.draw(view, state, 1);
    return to_image(renderer.picture());
}

}  // namespace ringside
