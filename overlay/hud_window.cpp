#include "overlay/hud_window.h"

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <X11/extensions/shape.h>

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "overlay/x_connection.h"

namespace ringside {
namespace {

constexpr int kScreenMargin = 12;

// A game that bypasses the window manager too covers the HUD when it is mapped later.
constexpr Duration kRaisePeriod = 500ms;

std::string last_glfw_error() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description ? description : "GLFW gives no reason";
}

void set_hints(WindowKind kind) {
    const bool is_overlay = kind == WindowKind::overlay;
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 0);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_RESIZABLE, GLFW_FALSE);
    glfwWindowHint(GLFW_DECORATED, is_overlay ? GLFW_FALSE : GLFW_TRUE);
    glfwWindowHint(GLFW_TRANSPARENT_FRAMEBUFFER, is_overlay ? GLFW_TRUE : GLFW_FALSE);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "ringside");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "ringside");
}

// In halves, at which a column is a whole number of pixels.
float scale_of(GLFWwindow* window) {
    float scale = 1;
    glfwGetWindowContentScale(window, &scale, nullptr);
    return std::clamp(std::round(scale * 2) / 2, 1.0F, 4.0F);
}

void move_to_top_right(GLFWwindow* window, int width) {
    GLFWmonitor* monitor = glfwGetPrimaryMonitor();
    const GLFWvidmode* mode = monitor ? glfwGetVideoMode(monitor) : nullptr;
    int left = 0;
    int top = 0;
    if (mode != nullptr) {
        glfwGetMonitorPos(monitor, &left, &top);
        left += std::max(mode->width - width - kScreenMargin, 0);
    }
    glfwSetWindowPos(window, left, top + kScreenMargin);
}

}  // namespace

Result<std::unique_ptr<HudWindow>> HudWindow::open(WindowKind kind) {
    if (!environment("DISPLAY")) {
        return fail("DISPLAY is not set");
    }
#ifdef GLFW_PLATFORM_X11
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
    if (glfwInit() != GLFW_TRUE) {
        return fail("{}", last_glfw_error());
    }
    std::unique_ptr<HudWindow> window{new HudWindow{kind}};
    TRY(window->create());
    return window;
}

Result<> HudWindow::create() {
    set_hints(kind_);
    window_ = glfwCreateWindow(1, 1, "ringside", nullptr, nullptr);
    if (window_ == nullptr) {
        return fail("{}", last_glfw_error());
    }
    survive_loss_of(glfwGetX11Display(), lost_);
    if (kind_ == WindowKind::overlay) {
        TRY(become_overlay());
    }
    glfwSetWindowUserPointer(window_, this);
    glfwSetWindowRefreshCallback(window_, [](GLFWwindow* window) {
        static_cast<HudWindow*>(glfwGetWindowUserPointer(window))->is_damaged_ = true;
    });
    glfwMakeContextCurrent(window_);
    glfwSwapInterval(0);  // The loop sets the pace, and must not wait for a vertical blank.
    renderer_ = TRY(Renderer::create(glfwGetProcAddress, scale_of(window_)));
    return {};
}

// Only a window that the window manager never sees stays above a focused fullscreen program and
// leaves it the focus. That has to be settled before the window is first mapped.
Result<> HudWindow::become_overlay() {
    Display* display = glfwGetX11Display();
    const Window window = glfwGetX11Window(window_);
    XSetWindowAttributes attributes{};
    attributes.override_redirect = True;
    XChangeWindowAttributes(display, window, CWOverrideRedirect, &attributes);

    int unused = 0;
    if (XShapeQueryExtension(display, &unused, &unused) == 0) {
        return fail("the X server has no SHAPE extension, so clicks could not pass through");
    }
    XShapeCombineRectangles(display, window, ShapeInput, 0, 0, nullptr, 0, ShapeSet, Unsorted);
    return {};
}

HudWindow::~HudWindow() {
    if (lost_) {
        // Freeing anything of OpenGL's would talk to the server that has gone.
        std::ignore = renderer_.release();
        return;
    }
    renderer_.reset();
    glfwTerminate();
}

void HudWindow::resize(Size size) {
    glfwSetWindowSize(window_, size.width, size.height);
    if (kind_ == WindowKind::overlay && !is_mapped_) {
        move_to_top_right(window_, size.width);
    }
    XSync(glfwGetX11Display(), False);
    size_ = size;
    // The driver learns of the new size at a swap, so this frame may be cut. Draw one more.
    is_damaged_ = true;
}

void HudWindow::show(const View& view, const HudState& state) {
    if (const Size size = renderer_->compose(view, state); size != size_) {
        resize(size);
    }
    if (!std::exchange(is_mapped_, true)) {
        XMapRaised(glfwGetX11Display(), glfwGetX11Window(window_));
        XSync(glfwGetX11Display(), False);
    }
    if (!lost_) {
        renderer_->paint(kind_ == WindowKind::overlay ? theme::kOpacity : 1);
        glfwSwapBuffers(window_);
    }
}

void HudWindow::hide() {
    if (std::exchange(is_mapped_, false)) {
        glfwHideWindow(window_);
        XSync(glfwGetX11Display(), False);
    }
}

bool HudWindow::attend() {
    const Timestamp now = monotonic_now();
    if (kind_ == WindowKind::overlay && is_mapped_ && now - last_raised_ >= kRaisePeriod) {
        XRaiseWindow(glfwGetX11Display(), glfwGetX11Window(window_));
        last_raised_ = now;
    }
    glfwPollEvents();
    return std::exchange(is_damaged_, false);
}

bool HudWindow::was_closed() const {
    return glfwWindowShouldClose(window_) == GLFW_TRUE;
}

}  // namespace ringside
