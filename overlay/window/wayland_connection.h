// A connection to a Wayland compositor, with the things that it offers and its monitors.
#pragma once

#include <layer-shell.h>
#include <wayland-client.h>
#include <xdg-shell.h>

#include <list>

#include "base/owned.h"
#include "overlay/window/surface.h"

namespace ringside {

// Stands for any event that does not matter.
inline constexpr auto kIgnoreEvent = [](auto... /*arguments*/) {};

struct ForgetProxy {
    void operator()(void* proxy) const { wl_proxy_destroy(static_cast<wl_proxy*>(proxy)); }
};

// An object that the compositor need not be told the end of.
template <class Object>
using Proxy = std::unique_ptr<Object, ForgetProxy>;

class WaylandConnection {
public:
    struct Output {
        std::uint32_t id;
        Proxy<wl_output> handle;
        std::string name{};
        Monitor monitor{};
        bool is_turned = false;
    };

    // To the compositor that this variable names.
    static Result<std::unique_ptr<WaylandConnection>> open(const char* variable);

    // Handles what has come, without waiting. False if the compositor has gone.
    [[nodiscard]] bool attend() const;

    // In the order in which they must be made. Any but the first two can be null.
    Owned<wl_display, wl_display_disconnect> display;
    Proxy<wl_registry> registry;
    Proxy<wl_compositor> compositor;
    Proxy<wl_shm> memory;
    Proxy<wl_seat> seat;
    Proxy<zwlr_layer_shell_v1> layer_shell;
    Proxy<xdg_wm_base> window_shell;
    std::list<Output> outputs;

private:
    void add_global(std::uint32_t id, std::string_view interface, std::uint32_t version);
};

}  // namespace ringside
