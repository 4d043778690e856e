// The HUD's window on Wayland: a layer above everything, or a plain window.
#include "inject/easel.h"
#include "overlay/window/wayland_buffers.h"
#include "overlay/window/wayland_input.h"

namespace ringside {
namespace {

class WaylandSurface final : public Surface {
public:
    WaylandSurface(std::unique_ptr<WaylandConnection> connection, WindowKind kind,
                   bool covers_monitor)
        : is_layer_(kind == WindowKind::overlay),
          covers_monitor_(covers_monitor),
          connection_(std::move(connection)) {}
    ~WaylandSurface() override { hide(); }

    [[nodiscard]] std::string_view system() const override {
        return is_layer_ ? "layer-shell" : "wayland";
    }
    [[nodiscard]] std::string limits() const override {
        return is_layer_ ? "on Wayland, hotkeys work only while an X11 program has the focus; bind "
                           "`ringside ctl` in the compositor"
                         : "";
    }
    [[nodiscard]] bool blends() const override { return is_layer_; }
    [[nodiscard]] std::optional<Size> chosen_size() const override { return chosen_size_; }
    [[nodiscard]] std::vector<std::string> monitor_names() const override;
    void choose_monitor(std::optional<std::size_t> position) override;
    [[nodiscard]] Monitor monitor() const override;
    bool prepare(Size size, Spot spot) override;
    void present(const Picture& picture, Geometry part) override;
    void hide() override;
    Result<> take_input(bool takes) override;
    [[nodiscard]] int fd() const override { return wl_display_get_fd(connection_->display.get()); }
    void attend() override;

private:
    // It is made anew each time that it is shown, which every compositor copes with.
    struct Shown {
        Owned<wl_surface, wl_surface_destroy> surface;
        Owned<zwlr_layer_surface_v1, zwlr_layer_surface_v1_destroy> layer{};
        Owned<xdg_surface, xdg_surface_destroy> frame{};
        Owned<xdg_toplevel, xdg_toplevel_destroy> window{};
        std::unique_ptr<WaylandBuffers> buffers{};
        Monitor monitor{};
        Size size{};
        Spot spot{};
        bool is_configured = false;
        bool was_withdrawn = false;  // Its monitor has gone.
    };

    static WaylandSurface& surface_of(void* data) { return *static_cast<WaylandSurface*>(data); }

    [[nodiscard]] const WaylandConnection::Output* find_output(const wl_output* handle) const;
    void make_layer();
    void make_window();
    void note_configured() { shown_->is_configured = pending().is_damaged = true; }
    void place_layer(Size size, Spot spot, int grain);
    void place(Size size, Spot spot);

    bool is_layer_;
    bool covers_monitor_;  // The HUD is then placed inside it.
    std::unique_ptr<WaylandConnection> connection_;
    WaylandInput input_{*connection_, pending().inputs};
    const wl_output* chosen_ = nullptr;
    const wl_output* entered_ = nullptr;
    bool takes_input_ = false;
    std::optional<Size> chosen_size_;
    std::unique_ptr<Shown> shown_;
};

std::vector<std::string> WaylandSurface::monitor_names() const {
    std::vector<std::string> names;
    std::ranges::transform(connection_->outputs, std::back_inserter(names),
                           &WaylandConnection::Output::name);
    return names;
}

void WaylandSurface::choose_monitor(std::optional<std::size_t> position) {
    const wl_output* wanted =
        position ? std::next(connection_->outputs.begin(), static_cast<std::ptrdiff_t>(*position))
                       ->handle.get()
                 : nullptr;
    if (std::exchange(chosen_, wanted) != wanted) {
        entered_ = wanted;
        hide();
    }
}

const WaylandConnection::Output* WaylandSurface::find_output(const wl_output* handle) const {
    const auto found = std::ranges::find(connection_->outputs, handle,
                                         [](const auto& output) { return output.handle.get(); });
    return found == connection_->outputs.end() ? nullptr : &*found;
}

Monitor WaylandSurface::monitor() const {
    const auto* output = find_output(entered_);
    if (connection_->outputs.empty()) {
        return {{1920, 1080}};
    }
    output = output != nullptr ? output : &connection_->outputs.front();
    Monitor monitor = output->monitor;
    if (output->is_turned) {
        std::swap(monitor.size.width, monitor.size.height);
    }
    return monitor;
}

void WaylandSurface::make_layer() {
    constexpr std::uint32_t kAboveFullscreen = 3;
    static constexpr zwlr_layer_surface_v1_listener kListener{
        [](void* self, zwlr_layer_surface_v1* layer, std::uint32_t serial, std::uint32_t /*width*/,
           std::uint32_t /*height*/) {
            zwlr_layer_surface_v1_ack_configure(layer, serial);
            surface_of(self).note_configured();
        },
        [](void* self, zwlr_layer_surface_v1* /*layer*/) {
            surface_of(self).shown_->was_withdrawn = true;
        }};
    const auto* output = find_output(chosen_);
    shown_->layer.reset(zwlr_layer_shell_v1_get_layer_surface(
        connection_->layer_shell.get(), shown_->surface.get(),
        output != nullptr ? output->handle.get() : nullptr, kAboveFullscreen, "ringside"));
    zwlr_layer_surface_v1_add_listener(shown_->layer.get(), &kListener, this);
    zwlr_layer_surface_v1_set_exclusive_zone(shown_->layer.get(),
                                             -1);  // Panels do not push it aside.
}

void WaylandSurface::make_window() {
    static constexpr xdg_surface_listener kFrameListener{
        [](void* self, xdg_surface* frame, std::uint32_t serial) {
            xdg_surface_ack_configure(frame, serial);
            surface_of(self).note_configured();
        }};
    static xdg_toplevel_listener listener{};
    listener.configure = [](void* self, xdg_toplevel* /*window*/, int width, int height,
                            wl_array* /*states*/) {
        WaylandSurface& surface = surface_of(self);
        const int grain = surface.monitor().grain;
        if (const Size size{width * grain, height * grain}; size != surface.shown_->size) {
            surface.chosen_size_ = width > 0 && height > 0 ? std::optional{size} : std::nullopt;
        }
    };
    listener.close = [](void* self, xdg_toplevel* /*window*/) {
        surface_of(self).pending().was_closed = true;
    };
    shown_->frame.reset(
        xdg_wm_base_get_xdg_surface(connection_->window_shell.get(), shown_->surface.get()));
    xdg_surface_add_listener(shown_->frame.get(), &kFrameListener, this);
    shown_->window.reset(xdg_surface_get_toplevel(shown_->frame.get()));
    xdg_toplevel_add_listener(shown_->window.get(), &listener, this);
    xdg_toplevel_set_title(shown_->window.get(), "ringside");
    xdg_toplevel_set_app_id(shown_->window.get(), "ringside");
}

void WaylandSurface::place_layer(Size size, Spot spot, int grain) {
    constexpr std::array<std::uint32_t, 3> kEdgesDown{1, 0, 2};
    constexpr std::array<std::uint32_t, 3> kEdgesAcross{4, 0, 8};
    zwlr_layer_surface_v1* layer = shown_->layer.get();
    const int side = spot.from_side / grain;
    const int end = spot.from_end / grain;
    zwlr_layer_surface_v1_set_size(layer, static_cast<std::uint32_t>(size.width / grain),
                                   static_cast<std::uint32_t>(size.height / grain));
    zwlr_layer_surface_v1_set_anchor(
        layer, kEdgesDown.at(static_cast<std::size_t>(spot.anchor.down)) |
                   kEdgesAcross.at(static_cast<std::size_t>(spot.anchor.across)));
    zwlr_layer_surface_v1_set_margin(layer, end, side, end, side);
}

void WaylandSurface::place(Size size, Spot spot) {
    const Monitor screen = monitor();
    input_.set_grain(screen.grain);
    wl_surface_set_buffer_scale(shown_->surface.get(), screen.grain);
    Geometry buffer{size};
    if (covers_monitor_) {
        buffer = {
            screen.size,
            offset_on_screen(spot.anchor.across, screen.size.width - size.width, spot.from_side),
            offset_on_screen(spot.anchor.down, screen.size.height - size.height, spot.from_end)};
    }
    if (is_layer_) {
        place_layer(buffer.size, covers_monitor_ ? Spot{{0, 0}} : spot, screen.grain);
    }
    shown_->buffers = std::make_unique<WaylandBuffers>(connection_->memory.get(), buffer);
    shown_->monitor = screen;
    shown_->size = size;
    shown_->spot = spot;
}

bool WaylandSurface::prepare(Size size, Spot spot) {
    static wl_surface_listener listener{};
    listener.leave = kIgnoreEvent;
    listener.enter = [](void* self, wl_surface* /*surface*/, wl_output* output) {
        surface_of(self).entered_ = output;
        surface_of(self).pending().is_damaged = true;
    };
    if (!shown_ && !connection_->outputs.empty()) {
        shown_ = std::make_unique<Shown>(Shown{
            decltype(Shown::surface){wl_compositor_create_surface(connection_->compositor.get())}});
        wl_surface_add_listener(shown_->surface.get(), &listener, this);
        is_layer_ ? make_layer() : make_window();
        place(size, spot);
        std::ignore = take_input(takes_input_);
        wl_display_roundtrip(connection_->display.get());
    } else if (shown_ &&
               (size != shown_->size || spot != shown_->spot || monitor() != shown_->monitor)) {
        place(size, spot);
    }
    return shown_ && shown_->is_configured && !shown_->was_withdrawn;
}

void WaylandSurface::present(const Picture& picture, Geometry part) {
    shown_->buffers->present(shown_->surface.get(), picture, part);
    wl_display_flush(connection_->display.get());
}

void WaylandSurface::hide() {
    shown_.reset();
    wl_display_flush(connection_->display.get());
}

Result<> WaylandSurface::take_input(bool takes) {
    takes_input_ = takes;
    if (shown_ && is_layer_) {
        const Owned<wl_region, wl_region_destroy> nowhere{
            wl_compositor_create_region(connection_->compositor.get())};
        wl_surface_set_input_region(shown_->surface.get(), takes ? nullptr : nowhere.get());
        zwlr_layer_surface_v1_set_keyboard_interactivity(shown_->layer.get(), takes ? 1 : 0);
    }
    if (shown_) {
        wl_surface_commit(shown_->surface.get());
        wl_display_flush(connection_->display.get());
    }
    return {};
}

void WaylandSurface::attend() {
    pending().is_lost = !connection_->attend();
    if (shown_ && shown_->was_withdrawn && !pending().is_lost) {
        hide();
    }
}

Result<std::unique_ptr<Surface>> open_surface_at(const char* variable, WindowKind kind,
                                                 bool covers_monitor) {
    auto connection = TRY(WaylandConnection::open(variable));
    if (kind == WindowKind::overlay ? !connection->layer_shell : !connection->window_shell) {
        return fail("the compositor has no {}",
                    kind == WindowKind::overlay ? "wlr-layer-shell" : "xdg-shell");
    }
    if (!connection->memory) {
        return fail("the compositor takes no pictures in shared memory");
    }
    wl_display* display = connection->display.get();
    auto surface = std::make_unique<WaylandSurface>(std::move(connection), kind, covers_monitor);
    if (wl_display_roundtrip(display) < 0) {
        return fail("the compositor does not answer");
    }
    return surface;
}

}  // namespace

Result<std::unique_ptr<Surface>> open_wayland_surface(WindowKind kind) {
    return open_surface_at("WAYLAND_DISPLAY", kind, false);
}

// gamescope takes any layer for its external overlay, and draws that unscaled from the top left.
Result<std::unique_ptr<Surface>> open_gamescope_surface() {
    return open_surface_at("GAMESCOPE_WAYLAND_DISPLAY", WindowKind::overlay, true);
}

}  // namespace ringside
