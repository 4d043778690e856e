// The HUD's window, on the best surface that the desktop has.
#pragma once

#include "base/diagnosis.h"
#include "overlay/window/surface.h"
#include "widgets/canvas/hud_state.h"

namespace ringside {

class HudWindow {
public:
    // False in a build for servers. Nothing can be opened or photographed there.
    [[nodiscard]] static bool is_built();

    // It stays off screen until the first show(). What will not work there is said.
    // With no `easels`, it cannot be inside the game.
    static Result<std::unique_ptr<HudWindow>> open(WindowKind kind, const WindowSettings& settings,
                                                   const std::shared_ptr<Easels>& easels);

    // Whether it may have to be inside the game, as far as can be told before the game starts.
    [[nodiscard]] static bool may_need_easels(const WindowSettings& settings);

    // Whether an overlay can be opened.
    [[nodiscard]] static Diagnosis diagnose();

    HudWindow() = default;
    HudWindow(const HudWindow&) = delete;
    HudWindow& operator=(const HudWindow&) = delete;
    virtual ~HudWindow() = default;

    virtual void configure(const WindowSettings& settings) = 0;
    virtual void show(const View& view, const HudState& state) = 0;
    // The same when only time has passed. Figures, which cover a second, may then lag by one.
    virtual void move_on(const View& view, const HudState& state) = 0;
    [[nodiscard]] virtual Result<Image> photograph(const View& view, const HudState& state) = 0;

    [[nodiscard]] virtual Surface& surface() = 0;
    [[nodiscard]] virtual const Layout& layout() const = 0;
};

}  // namespace ringside
