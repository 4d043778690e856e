// The HUD's window, on the best surface that the desktop has.
#pragma once

#include "overlay/window/surface.h"

namespace ringside {

class HudWindow {
public:
    // It stays off screen until the first show(). What will not work there is said.
    // With no `easels`, it cannot be inside the game.
    static Result<std::unique_ptr<HudWindow>> open(WindowKind kind, const WindowSettings& settings,
                                                   const std::shared_ptr<Easels>& easels);

    // Whether it may have to be inside the game, as far as can be told before the game starts.
    [[nodiscard]] static bool may_need_easels(const WindowSettings& settings);

    HudWindow(const HudWindow&) = delete;
    HudWindow& operator=(const HudWindow&) = delete;
    ~HudWindow();

    void configure(const WindowSettings& settings);
    void show(const View& view, const HudState& state);
    // The same when only time has passed. Figures, which cover a second, may then lag by one.
    void move_on(const View& view, const HudState& state);
    [[nodiscard]] Result<Image> photograph(const View& view, const HudState& state);

    [[nodiscard]] Surface& surface() { return *surface_; }
    [[nodiscard]] const Layout& layout() const { return renderer_->layout(); }
    [[nodiscard]] Size size() const { return size_; }

private:
    HudWindow(std::unique_ptr<Surface> surface, std::unique_ptr<Renderer> renderer)
        : surface_(std::move(surface)), renderer_(std::move(renderer)) {}

    [[nodiscard]] std::optional<std::size_t> find_monitor() const;
    void set_sheet();
    void follow_changes(const HudState& state);
    void paint_on_whole_monitor();

    std::unique_ptr<Surface> surface_;
    std::unique_ptr<Renderer> renderer_;
    WindowSettings settings_;
    Monitor monitor_;
    HudShape shape_ = HudShape::lanes;
    std::optional<Size> chosen_size_;
    Size size_;
    Timestamp last_whole_ = kTimeZero;
    Timestamp last_explained_ = kTimeZero;
};

}  // namespace ringside
