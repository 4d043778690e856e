// A build for servers has this in place of all that needs a window system or fonts.
#include <functional>

#include "overlay/actions/key_names.h"
#include "overlay/render/offscreen.h"
#include "overlay/window/hotkeys.h"
#include "overlay/window/hud_window.h"

namespace ringside {
namespace {

std::unexpected<Error> no_hud() {
    return fail("this ringside is built for servers, with no HUD and no pictures");
}

}  // namespace

bool HudWindow::is_built() {
    return false;
}

Result<std::unique_ptr<HudWindow>> HudWindow::open(WindowKind /*kind*/,
                                                   const WindowSettings& /*settings*/,
                                                   const std::shared_ptr<Easels>& /*easels*/) {
    return no_hud();
}

bool HudWindow::may_need_easels(const WindowSettings& /*settings*/) {
    return false;
}

Diagnosis HudWindow::diagnose() {
    return {no_hud().error().message, "in a terminal, use: ringside --terminal"};
}

Result<std::unique_ptr<Hotkeys>> Hotkeys::listen() {
    return no_hud();
}

Result<Image> photograph_offscreen(const View& /*view*/, const HudState& /*state*/,
                                   const WindowSettings& /*settings*/) {
    return no_hud();
}

Result<ByteBuffer> encode_png(const Image& /*image*/) {
    return no_hud();
}

// No key is ever pressed, but a desktop's configuration must still be read. So any name is a key.
KeySymbol key_called(const std::string& name) {
    return static_cast<KeySymbol>(std::hash<std::string>{}(name)) | 1U << 31U;
}

std::string name_of_key(KeySymbol /*key*/) {
    return "";
}

}  // namespace ringside
