#include "overlay/window/hud_window.h"

#include <algorithm>

#include "base/system/files.h"
#include "base/system/messages.h"
#include "base/text.h"
#include "inject/easel.h"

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

Geometry area_of_lanes(const Layout& layout) {
    if (layout.rows.empty()) {
        return {};
    }
    const auto left = static_cast<int>(layout.lanes_left);
    const auto top = static_cast<int>(layout.rows.front().top);
    return {{static_cast<int>(layout.lanes_right) - left,
             static_cast<int>(layout.rows.back().bottom) - top},
            left,
            top};
}

Timestamp explained_in(const View& view) {
    if (view.frames.empty()) {
        return kTimeZero;
    }
    const auto& stutter = view.frames.front().explained;
    return stutter ? stutter->interval.end : kTimeZero;
}

}  // namespace

bool HudWindow::may_need_easels(const WindowSettings& settings) {
    const bool lacks_x11 = !environment("DISPLAY") || settings.system == WindowSystem::wayland;
    return settings.place == DrawPlace::in_game ||
           (settings.place == DrawPlace::automatic && environment("WAYLAND_DISPLAY") && lacks_x11);
}

Result<std::unique_ptr<HudWindow>> HudWindow::open(WindowKind kind, const WindowSettings& settings,
                                                   const std::shared_ptr<Easels>& easels) {
    // With no GPU, Mesa's threads would cost a third more than they save. The workload has its own
    // environment by now.
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread is at work yet.
    setenv("LP_NUM_THREADS", "0", 0);
    auto surface = TRY(open_surface(kind, settings, easels));
    auto renderer = TRY(Renderer::create(surface->loader()));
    if (const std::string limits = surface->limits(); !limits.empty()) {
        say_line(limits);
    }
    std::unique_ptr<HudWindow> window{new HudWindow{std::move(surface), std::move(renderer)}};
    window->configure(settings);
    return window;
}

HudWindow::~HudWindow() {
    if (surface_->pending().is_lost) {
        // Freeing anything of OpenGL's would talk to the server that has gone.
        std::ignore = renderer_.release();
        std::ignore = surface_.release();
    }
}

std::optional<std::size_t> HudWindow::find_monitor() const {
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

void HudWindow::configure(const WindowSettings& settings) {
    settings_ = settings;
    surface_->choose_monitor(settings.monitor.empty() ? std::nullopt : find_monitor());
    monitor_ = surface_->monitor();
    set_sheet();
}

void HudWindow::set_sheet() {
    if (!chosen_size_) {
        renderer_->set_sheet(sheet_for(settings_, monitor_, shape_));
        return;
    }
    constexpr int kShortestSide = 128;
    const Size size{std::max(chosen_size_->width, kShortestSide),
                    std::max(chosen_size_->height, kShortestSide)};
    WindowSettings resized = settings_;
    resized.geometry = Geometry{size};
    Sheet sheet = sheet_for(resized, {size, monitor_.scale, monitor_.grain}, shape_);
    sheet.stretches_lanes = true;
    renderer_->set_sheet(sheet);
}

void HudWindow::follow_changes(const HudState& state) {
    // Asking X11 is a round trip, so it is done only when something has happened.
    const auto now = std::tuple{surface_->pending().is_damaged ? surface_->monitor() : monitor_,
                                state.shape(), surface_->chosen_size()};
    if (auto known = std::tie(monitor_, shape_, chosen_size_); known != now) {
        known = now;
        set_sheet();
    }
}

void HudWindow::paint_on_whole_monitor() {
    const Size screen = monitor_.size;
    const Spot spot = settings_.spot();
    if (surface_->prepare(screen, {{0, 0}})) {
        renderer_->paint_within(
            screen,
            offset_on_screen(spot.anchor.across, screen.width - size_.width, spot.from_side),
            offset_on_screen(spot.anchor.down, screen.height - size_.height, spot.from_end));
        surface_->present();
    }
}

void HudWindow::show(const View& view, const HudState& state) {
    follow_changes(state);
    surface_->pending().is_damaged = false;
    last_whole_ = monotonic_now();
    last_explained_ = explained_in(view);
    size_ = renderer_->compose(view, state, surface_->blends() ? settings_.opacity : 1);
    if (surface_->covers_monitor()) {
        paint_on_whole_monitor();
    } else if (surface_->prepare(size_, settings_.spot())) {
        renderer_->paint();
        surface_->present();
    }
}

void HudWindow::move_on(const View& view, const HudState& state) {
    constexpr Duration kTextPeriod = 950ms;
    if (monotonic_now() - last_whole_ < kTextPeriod && explained_in(view) == last_explained_ &&
        !surface_->pending().is_damaged && surface_->keeps_picture() &&
        renderer_->compose_lanes(view, state)) {
        renderer_->paint();
        surface_->present_part(area_of_lanes(renderer_->layout()));
    } else {
        show(view, state);
    }
}

Result<Image> HudWindow::photograph(const View& view, const HudState& state) {
    follow_changes(state);
    const Image hud = TRY(renderer_->photograph(view, state));
    const auto whole = settings_.with_backdrop ? surface_->photograph_around(hud) : hud;
    if (!whole) {
        say("the picture is of the HUD alone: {}", whole.error().message);
    }
    return whole.value_or(hud);
}

}  // namespace ringside
