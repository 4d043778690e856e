// The HUD's window on X11 or XWayland.
#include "base/system/files.h"
#include "inject/easel.h"
#include "overlay/window/surface.h"
#include "overlay/window/x11_uploader.h"

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <X11/Xatom.h>
#include <X11/Xutil.h>
#include <X11/extensions/shape.h>
#include <xkbcommon/xkbcommon.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ringside {
namespace {

// A game that bypasses the window manager too covers the HUD when it is mapped later.
constexpr Duration kRaisePeriod = 500ms;

constexpr auto kGlfwKeys =
    std::to_array<std::pair<int, Key>>({{GLFW_KEY_LEFT, Key::left},
                                        {GLFW_KEY_RIGHT, Key::right},
                                        {GLFW_KEY_UP, Key::up},
                                        {GLFW_KEY_DOWN, Key::down},
                                        {GLFW_KEY_HOME, Key::home},
                                        {GLFW_KEY_ESCAPE, Key::escape},
                                        {GLFW_KEY_ENTER, Key::enter},
                                        {GLFW_KEY_BACKSPACE, Key::backspace}});

std::string last_glfw_error() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description ? description : "GLFW gives no reason";
}

void set_hints(WindowKind kind) {
    const bool is_overlay = kind == WindowKind::overlay;
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_RESIZABLE, is_overlay ? GLFW_FALSE : GLFW_TRUE);
    glfwWindowHint(GLFW_DECORATED, is_overlay ? GLFW_FALSE : GLFW_TRUE);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "ringside");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "ringside");
}

bool has_compositor(Display* display) {
    const std::string name = fmt::format("_NET_WM_CM_S{}", XDefaultScreen(display));
    return XGetSelectionOwner(display, XInternAtom(display, name.c_str(), False)) != None;
}

// One whose pixels are as a Picture has them. Only with a depth of 32 do they have an opacity.
Result<XVisualInfo> choose_visual(Display* display, bool wants_opacity) {
    for (const int depth : wants_opacity ? std::array{32, 24} : std::array{24, 32}) {
        XVisualInfo visual{};
        if (XMatchVisualInfo(display, XDefaultScreen(display), depth, TrueColor, &visual) != 0 &&
            visual.red_mask == 0xFF0000) {
            return visual;
        }
    }
    return fail("the X server has no 24-bit colour");
}

// Without OpenGL, GLFW always takes the screen's default visual. So this one stands in for that.
GLFWwindow* create_window_with(Display* display, const XVisualInfo& visual) {
    Screen& screen = *XDefaultScreenOfDisplay(display);
    Visual* const usual_visual = std::exchange(screen.root_visual, visual.visual);
    const int usual_depth = std::exchange(screen.root_depth, visual.depth);
    GLFWwindow* window = glfwCreateWindow(1, 1, "ringside", nullptr, nullptr);
    screen.root_visual = usual_visual;
    screen.root_depth = usual_depth;
    return window;
}

std::span<GLFWmonitor* const> glfw_monitors() {
    int count = 0;
    GLFWmonitor* const* first = glfwGetMonitors(&count);
    return {first, static_cast<std::size_t>(count)};
}

class X11Surface final : public Surface {
public:
    explicit X11Surface(WindowKind kind) : is_overlay_(kind == WindowKind::overlay) {}
    ~X11Surface() override {
        if (!pending().is_lost) {
            glfwTerminate();
        }
    }

    Result<> create();

    [[nodiscard]] std::string_view system() const override {
        return is_xwayland_ ? "xwayland" : "x11";
    }
    [[nodiscard]] std::string limits() const override {
        return is_xwayland_ && is_overlay_
                   ? "through XWayland, hotkeys work only while an X11 program has the focus, and "
                     "clicks on the HUD may not pass through; bind `ringside ctl` in the compositor"
                   : "";
    }
    [[nodiscard]] bool blends() const override { return blends_; }
    [[nodiscard]] std::optional<Size> chosen_size() const override { return chosen_size_; }
    [[nodiscard]] std::vector<std::string> monitor_names() const override;
    void choose_monitor(std::optional<std::size_t> position) override {
        monitor_ = position;
        spot_.reset();
    }
    [[nodiscard]] Monitor monitor() const override;
    bool prepare(Size size, Spot spot) override;
    void present(const Picture& picture, Geometry part) override { uploader_->put(picture, part); }
    void hide() override;
    Result<> take_input(bool takes) override;
    bool copy(const std::string& text) override {
        glfwSetClipboardString(window_, text.c_str());
        return true;
    }
    [[nodiscard]] Result<Image> photograph_around(const Image& hud) override;
    [[nodiscard]] int fd() const override { return XConnectionNumber(display_); }
    void attend() override;

private:
    static PendingEvents& pending_of(GLFWwindow* window) {
        return static_cast<X11Surface*>(glfwGetWindowUserPointer(window))->pending();
    }
    static void note(GLFWwindow* window, Input input);

    void ask_glfw(const std::function<void()>& calls) const {
        if (!pending().is_lost) {
            until_loss(calls);
        }
    }

    Result<> become_overlay();
    void listen();
    void note_size(Size size);
    [[nodiscard]] Geometry monitor_area() const;

    bool is_overlay_;
    GLFWwindow* window_ = nullptr;
    Display* display_ = nullptr;
    Window id_ = 0;
    std::unique_ptr<X11Uploader> uploader_;
    bool is_xwayland_ = false;
    bool blends_ = false;
    std::optional<std::size_t> monitor_;
    std::optional<Spot> spot_;
    Geometry area_;
    std::vector<Size> sizes_asked_{{1, 1}};  // Of late. Their answers can come in any order.
    std::optional<Size> chosen_size_;
    Point pointer_;
    bool is_mapped_ = false;
    Timestamp last_raised_ = kTimeZero;
};

Result<> X11Surface::create() {
    set_hints(is_overlay_ ? WindowKind::overlay : WindowKind::ordinary);
    display_ = glfwGetX11Display();
    const bool wants_opacity = is_overlay_ && has_compositor(display_);
    const XVisualInfo visual = TRY(choose_visual(display_, wants_opacity));
    blends_ = wants_opacity && visual.depth == 32;
    window_ = create_window_with(display_, visual);
    if (window_ == nullptr) {
        return fail("{}", last_glfw_error());
    }
    id_ = glfwGetX11Window(window_);
    survive_loss_of(display_, pending().is_lost);
    int unused = 0;
    is_xwayland_ = !environment("GAMESCOPE_WAYLAND_DISPLAY") &&
                   (XQueryExtension(display_, "XWAYLAND", &unused, &unused, &unused) != 0 ||
                    XInternAtom(display_, "WL_SURFACE_ID", True) != None);
    if (is_overlay_) {
        TRY(become_overlay());
    }
    listen();
    uploader_ = std::make_unique<X11Uploader>(display_, id_, visual.depth);
    return {};
}

// Only a window that the window manager never sees stays above a focused fullscreen program and
// leaves it the focus. That has to be settled before the window is first mapped.
Result<> X11Surface::become_overlay() {
    XSetWindowAttributes attributes{};
    attributes.override_redirect = True;
    XChangeWindowAttributes(display_, id_, CWOverrideRedirect, &attributes);
    const long yes = 1;
    XChangeProperty(display_, id_, XInternAtom(display_, "GAMESCOPE_EXTERNAL_OVERLAY", False),
                    XA_CARDINAL, 32, PropModeReplace, reinterpret_cast<const unsigned char*>(&yes),
                    1);
    int unused = 0;
    if (XShapeQueryExtension(display_, &unused, &unused) == 0) {
        return fail("the X server has no SHAPE extension, so clicks could not pass through");
    }
    return take_input(false);
}

void X11Surface::note(GLFWwindow* window, Input input) {
    auto& self = *static_cast<X11Surface*>(glfwGetWindowUserPointer(window));
    self.pointer_ = input.kind == Input::Kind::move ? input.at : self.pointer_;
    input.at = self.pointer_;
    self.pending().inputs.push_back(std::move(input));
}

void X11Surface::note_size(Size size) {
    if (!is_overlay_ && (chosen_size_ || std::ranges::count(sizes_asked_, size) == 0)) {
        chosen_size_ = area_.size = size;
        pending().is_damaged = true;
    }
}

void X11Surface::listen() {
    using Kind = Input::Kind;
    glfwSetWindowUserPointer(window_, this);
    glfwSetWindowSizeCallback(window_, [](GLFWwindow* window, int width, int height) {
        static_cast<X11Surface*>(glfwGetWindowUserPointer(window))->note_size({width, height});
    });
    glfwSetWindowRefreshCallback(window_,
                                 [](GLFWwindow* window) { pending_of(window).is_damaged = true; });
    glfwSetWindowCloseCallback(window_,
                               [](GLFWwindow* window) { pending_of(window).was_closed = true; });
    glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
        note(window, {Kind::move, {static_cast<float>(x), static_cast<float>(y)}});
    });
    glfwSetCursorEnterCallback(window_, [](GLFWwindow* window, int entered) {
        if (entered == GLFW_FALSE) {
            note(window, {Kind::leave});
        }
    });
    glfwSetMouseButtonCallback(window_,
                               [](GLFWwindow* window, int button, int action, int /*modifiers*/) {
                                   note(window, {action == GLFW_PRESS ? Kind::press : Kind::release,
                                                 {},
                                                 button == GLFW_MOUSE_BUTTON_LEFT});
                               });
    glfwSetScrollCallback(window_, [](GLFWwindow* window, double /*across*/, double steps) {
        note(window, {.kind = Kind::wheel, .steps = static_cast<float>(steps)});
    });
    glfwSetKeyCallback(
        window_, [](GLFWwindow* window, int key, int /*code*/, int action, int /*modifiers*/) {
            const auto* known = std::ranges::find(kGlfwKeys, key, &std::pair<int, Key>::first);
            if (known != kGlfwKeys.end() && action != GLFW_RELEASE) {
                note(window, {.kind = Kind::key, .key = known->second});
            }
        });
    glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned character) {
        std::array<char, 8> text{};
        xkb_keysym_to_utf8(xkb_utf32_to_keysym(character), text.data(), text.size());
        note(window, {.kind = Kind::text, .text = text.data()});
    });
}

std::vector<std::string> X11Surface::monitor_names() const {
    std::vector<std::string> names;
    std::ranges::transform(glfw_monitors(), std::back_inserter(names), glfwGetMonitorName);
    return names;
}

Geometry X11Surface::monitor_area() const {
    const auto monitors = glfw_monitors();
    GLFWmonitor* chosen =
        monitor_ && *monitor_ < monitors.size() ? monitors[*monitor_] : glfwGetPrimaryMonitor();
    Geometry area{{XDisplayWidth(display_, XDefaultScreen(display_)),
                   XDisplayHeight(display_, XDefaultScreen(display_))}};
    ask_glfw([&] {
        if (const GLFWvidmode* mode = chosen ? glfwGetVideoMode(chosen) : nullptr) {
            area.size = {mode->width, mode->height};
            glfwGetMonitorPos(chosen, &area.left, &area.top);
        }
    });
    return area;
}

// The scale is in halves, at which a column is a whole number of pixels.
Monitor X11Surface::monitor() const {
    float scale = 1;
    glfwGetWindowContentScale(window_, &scale, nullptr);
    return {monitor_area().size, std::clamp(std::round(scale * 2) / 2, 1.0F, 4.0F)};
}

bool X11Surface::prepare(Size size, Spot spot) {
    constexpr std::size_t kSizesRemembered = 8;
    if (!chosen_size_ && (size != area_.size || spot != spot_)) {
        sizes_asked_.insert(sizes_asked_.begin(), size);
        sizes_asked_.resize(std::min(sizes_asked_.size(), kSizesRemembered));
        const Geometry screen = monitor_area();
        // An explicit geometry is on the whole screen, unless a monitor is named.
        const bool is_absolute =
            !monitor_ && spot.anchor == Anchor{0, 0} && spot.from_side + spot.from_end != 0;
        area_ = {size,
                 (is_absolute ? 0 : screen.left) + offset_on_screen(spot.anchor.across,
                                                                    screen.size.width - size.width,
                                                                    spot.from_side),
                 (is_absolute ? 0 : screen.top) + offset_on_screen(spot.anchor.down,
                                                                   screen.size.height - size.height,
                                                                   spot.from_end)};
        glfwSetWindowSize(window_, size.width, size.height);
        if (is_overlay_ || (spot != spot_ && spot != WindowSettings{}.spot())) {
            glfwSetWindowPos(window_, area_.left, area_.top);
        }
        spot_ = spot;
        XSync(display_, False);
    }
    if (!std::exchange(is_mapped_, true)) {
        XMapRaised(display_, id_);
        XSync(display_, False);
    }
    return !pending().is_lost;
}

void X11Surface::hide() {
    if (std::exchange(is_mapped_, false)) {
        glfwHideWindow(window_);
        XSync(display_, False);
    }
}

// Taking the focus would make a fullscreen game minimise itself. A grab does not.
Result<> X11Surface::take_input(bool takes) {
    if (!is_overlay_) {
        return {};
    }
    if (takes) {
        XShapeCombineMask(display_, id_, ShapeInput, 0, 0, None, ShapeSet);
        const bool has_keys = XGrabKeyboard(display_, id_, False, GrabModeAsync, GrabModeAsync,
                                            CurrentTime) == GrabSuccess;
        return has_keys ? Result<>{}
                        : fail("another program holds the keyboard; open its menu to free it");
    }
    XUngrabKeyboard(display_, CurrentTime);
    XShapeCombineRectangles(display_, id_, ShapeInput, 0, 0, nullptr, 0, ShapeSet, Unsorted);
    XSync(display_, False);
    return {};
}

Result<Image> X11Surface::photograph_around(const Image& hud) {
    const Geometry screen = monitor_area();
    const auto destroy = [](XImage* image) { XDestroyImage(image); };
    const std::unique_ptr<XImage, decltype(destroy)> seen{
        XGetImage(display_, XDefaultRootWindow(display_), screen.left, screen.top,
                  static_cast<unsigned>(screen.size.width),
                  static_cast<unsigned>(screen.size.height), AllPlanes, ZPixmap)};
    if (!seen || seen->red_mask != 0xFF0000) {
        return fail("this X server does not give its screen as 24-bit pixels; XWayland never does");
    }
    Image image{screen.size, {}};
    for (int y = screen.size.height - 1; y >= 0; --y) {
        for (int x = 0; x < screen.size.width; ++x) {
            const unsigned long pixel = XGetPixel(seen.get(), x, y);
            image.rgb.insert(image.rgb.end(), {static_cast<std::uint8_t>(pixel >> 16U),
                                               static_cast<std::uint8_t>(pixel >> 8U),
                                               static_cast<std::uint8_t>(pixel)});
        }
    }
    if (!is_mapped_) {
        paste(image, hud, area_.left - screen.left, area_.top - screen.top);
    }
    return image;
}

void X11Surface::attend() {
    const Timestamp now = monotonic_now();
    if (is_overlay_ && is_mapped_ && now - last_raised_ >= kRaisePeriod) {
        XRaiseWindow(display_, id_);
        last_raised_ = now;
    }
    ask_glfw(glfwPollEvents);
}

}  // namespace

Result<std::unique_ptr<Surface>> open_x11_surface(WindowKind kind) {
    if (!environment("DISPLAY")) {
        return fail("DISPLAY is not set");
    }
#ifdef GLFW_PLATFORM_X11
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
    if (glfwInit() != GLFW_TRUE) {
        return fail("{}", last_glfw_error());
    }
    auto surface = std::make_unique<X11Surface>(kind);
    TRY(surface->create());
    return surface;
}

}  // namespace ringside
