#include "overlay/window/hud_window.h"

#include <algorithm>

#include "base/system/files.h"
#include "base/system/messages.h"
#include "base/text.h"
#include "overlay/render/renderer.h"
#include "overlay/window/x_connection.h"

namespace ringside {
namespace {

// A layer of Wayland's, else X11. For a replay X11 comes first, because GNOME frames no window of
// Wayland's.
Result<std::unique_ptr<Surface>> open_best_window(WindowKind kind, WindowSystem system) {
    if (kind == WindowKind::overlay && system != WindowSystem::x11) {
        if (auto layer = environment("GAMESCOPE_WAYLAND_DISPLAY") ? open_gamescope_surface()
                                                                  : open_wayland_surface(kind)) {
            return layer;
        }
    }
    return system == WindowSystem::wayland ? fail("") : open_x11_surface(kind);
}

// Where no overlay can work: inside the game, or else a plain window of Wayland's.
Result<std::unique_ptr<Surface>> open_surface(WindowKind kind, const WindowSettings& settings,
                                              const std::shared_ptr<Easels>& easels) {
    if (easels && settings.place == DrawPlace::in_game) {
        return open_in_game_surface(easels, settings.opacity);
    }
    const bool has_wayland =
        settings.system == WindowSystem::wayland ||
        (settings.system == WindowSystem::automatic && environment("WAYLAND_DISPLAY"));
    if (auto best = open_best_window(kind, settings.system); best || !has_wayland) {
        return best;
    }
    auto plain = open_wayland_surface(WindowKind::ordinary);
    if (plain && easels) {
        plain = nullptr;  // The compositor is there, so the game will be too.
        say("with neither wlr-layer-shell nor XWayland, the HUD is drawn inside the game; bind "
            "`ringside ctl` in the compositor for hotkeys");
        return open_in_game_surface(easels, settings.opacity);
    }
    if (plain && kind == WindowKind::overlay) {
        say("with neither wlr-layer-shell nor XWayland, the HUD is a plain window: it does not "
            "stay on top, takes clicks, and has no hotkeys");
    }
    return plain;
}

Timestamp explained_in(const View& view) {
    if (view.frames.empty()) {
        return kTimeZero;
    }
    const auto& stutter = view.frames.front().explained;
    return stutter ? stutter->interval.end : kTimeZero;
}

class SurfaceWindow final : public HudWindow {
public:
    explicit SurfaceWindow(std::unique_ptr<Surface> surface) : surface_(std::move(surface)) {}

    void configure(const WindowSettings& settings) override;
    void show(const View& view, const HudState& state) override;
    void move_on(const View& view, const HudState& state) override;
    [[nodiscard]] Result<Image> photograph(const View& view, const HudState& state) override;

    [[nodiscard]] Surface& surface() override { return *surface_; }
    [[nodiscard]] const Layout& layout() const override { return renderer_.layout(); }

private:
    [[nodiscard]] std::optional<std::size_t> find_monitor() const;
    void set_sheet();
    void follow_changes(const HudState& state);
    void present(Geometry part);

    std::unique_ptr<Surface> surface_;
    Renderer renderer_;
    WindowSettings settings_;
    Monitor monitor_;
    HudShape shape_ = HudShape::lanes;
    std::optional<Size> chosen_size_;
    Timestamp last_whole_ = kTimeZero;
    Timestamp last_explained_ = kTimeZero;
};

std::optional<std::size_t> SurfaceWindow::find_monitor() const {
    const std::vector<std::string> names = surface_->monitor_names();
    for (std::size_t position = 0; position < names.size(); ++position) {
        if (lower_case(names[position]) == lower_case(settings_.monitor) ||
            parse_number<std::size_t>(settings_.monitor) == position + 1) {
            return position;
        }
    }
    say("there is no monitor '{}', so the usual one is taken; the monitors are {}",
        settings_.monitor, list_names(names, std::identity{}));
    return std::nullopt;
}

void SurfaceWindow::configure(const WindowSettings& settings) {
    settings_ = settings;
    surface_->choose_monitor(settings.monitor.empty() ? std::nullopt : find_monitor());
    monitor_ = surface_->monitor();
    set_sheet();
}

void SurfaceWindow::set_sheet() {
    if (!chosen_size_) {
        renderer_.set_sheet(sheet_for(settings_, monitor_, shape_));
        return;
    }
    constexpr int kShortestSide = 128;
    const Size size{std::max(chosen_size_->width, kShortestSide),
                    std::max(chosen_size_->height, kShortestSide)};
    WindowSettings resized = settings_;
    resized.geometry = Geometry{size};
    Sheet sheet = sheet_for(resized, {size, monitor_.scale, monitor_.grain}, shape_);
    sheet.stretches_lanes = true;
    renderer_.set_sheet(sheet);
}

void SurfaceWindow::follow_changes(const HudState& state) {
    // Asking X11 is a round trip, so it is done only when something has happened.
    const auto now = std::tuple{surface_->pending().is_damaged ? surface_->monitor() : monitor_,
                                state.shape(), surface_->chosen_size()};
    if (auto known = std::tie(monitor_, shape_, chosen_size_); known != now) {
        known = now;
        set_sheet();
    }
}

void SurfaceWindow::present(Geometry part) {
    if (surface_->prepare(renderer_.picture().size, settings_.spot())) {
        surface_->present(renderer_.picture(), part);
    }
}

void SurfaceWindow::show(const View& view, const HudState& state) {
    follow_changes(state);
    surface_->pending().is_damaged = false;
    last_whole_ = monotonic_now();
    last_explained_ = explained_in(view);
    renderer_.draw(view, state, surface_->blends() ? settings_.opacity : 1);
    present(renderer_.picture().whole());
}

void SurfaceWindow::move_on(const View& view, const HudState& state) {
    constexpr Duration kTextPeriod = 950ms;
    const bool keeps_text = monotonic_now() - last_whole_ < kTextPeriod &&
                            explained_in(view) == last_explained_ &&
                            !surface_->pending().is_damaged;
    if (const auto lanes = keeps_text ? renderer_.draw_lanes(view, state) : std::nullopt) {
        present(*lanes);
    } else {
        show(view, state);
    }
}

Result<Image> SurfaceWindow::photograph(const View& view, const HudState& state) {
    follow_changes(state);
    renderer_.draw(view, state, 1);
    last_whole_ = kTimeZero;  // That is not the picture on screen.
    const Image hud = to_image(renderer_.picture());
    const auto whole = settings_.with_backdrop ? surface_->photograph_around(hud) : hud;
    if (!whole) {
        say("the picture is of the HUD alone: {}", whole.error().message);
    }
    return whole.value_or(hud);
}

}  // namespace

bool HudWindow::is_built() {
    return true;
}

bool HudWindow::may_need_easels(const WindowSettings& settings) {
    const bool lacks_x11 = !environment("DISPLAY") || settings.system == WindowSystem::wayland;
    return settings.place == DrawPlace::in_game ||
           (settings.place == DrawPlace::automatic && environment("WAYLAND_DISPLAY") && lacks_x11);
}

Result<std::unique_ptr<HudWindow>> HudWindow::open(WindowKind kind, const WindowSettings& settings,
                                                   const std::shared_ptr<Easels>& easels) {
    auto surface = TRY(open_surface(kind, settings, easels));
    if (const std::string limits = surface->limits(); !limits.empty()) {
        say_line(limits);
    }
    auto window = std::make_unique<SurfaceWindow>(std::move(surface));
    window->configure(settings);
    return window;
}

Diagnosis HudWindow::diagnose() {
    if (const auto name = environment("WAYLAND_DISPLAY");
        name && open_wayland_surface(WindowKind::overlay)) {
        return {};
    }
    if (const auto display = environment("DISPLAY"); display && !can_reach_display()) {
        return {"the X server at " + *display + " refuses or is not there",
                "run it as the desktop's user: ringside --elevate"};
    }
    if (environment("DISPLAY")) {
        const auto surface = open_x11_surface(WindowKind::overlay);
        return surface ? Diagnosis{}
                       : Diagnosis{surface.error().message,
                                   "use --draw in-game, or in a terminal: ringside --terminal"};
    }
    if (environment("WAYLAND_DISPLAY")) {
        return {open_wayland_surface(WindowKind::overlay).error().message +
                    ", and there is no XWayland",
                "turn on XWayland; until then the HUD is a plain window at best"};
    }
    return {"neither DISPLAY nor WAYLAND_DISPLAY is set",
            "in a terminal, use: ringside --terminal"};
}

}  // namespace ringside
