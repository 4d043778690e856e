// The HUD's window on X11 or XWayland.
#pragma once

#include <memory>

#include "overlay/renderer.h"

struct GLFWwindow;

namespace ringside {

enum class WindowKind : std::uint8_t {
    overlay,   // Above everything, never focused, and clicks pass through it.
    ordinary,  // Managed like any other, for a replay.
};

class HudWindow {
public:
    // It stays unmapped until the first show(). There can be one in a process.
    static Result<std::unique_ptr<HudWindow>> open(WindowKind kind);

    HudWindow(const HudWindow&) = delete;
    HudWindow& operator=(const HudWindow&) = delete;
    ~HudWindow();

    void show(const View& view, const HudState& state);
    void hide();

    // Handles the server's events. True if the window needs drawing again.
    bool attend();

    [[nodiscard]] Result<Image> photograph(const View& view, const HudState& state) {
        return renderer_->photograph(view, state);
    }

    [[nodiscard]] bool was_closed() const;

    // The X server has gone. Nothing but destruction is allowed after that.
    [[nodiscard]] bool is_lost() const { return lost_; }

private:
    explicit HudWindow(WindowKind kind) : kind_(kind) {}

    Result<> create();
    Result<> become_overlay();
    void resize(Size size);

    WindowKind kind_;
    GLFWwindow* window_ = nullptr;
    std::unique_ptr<Renderer> renderer_;
    Size size_;
    bool is_mapped_ = false;
    bool is_damaged_ = false;
    bool lost_ = false;
    Timestamp last_raised_ = kDawn;
};

}  // namespace ringside
