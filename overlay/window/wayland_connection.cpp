#include "overlay/window/wayland_connection.h"

#include <poll.h>

#include "base/system/files.h"

namespace ringside {
namespace {

using Output = WaylandConnection::Output;

constexpr wl_output_listener kOutputListener{
    .geometry = [](void* output, wl_output* /*handle*/, int /*x*/, int /*y*/, int /*width*/,
                   int /*height*/, int /*subpixels*/, const char* /*maker*/, const char* /*model*/,
                   int transform) { static_cast<Output*>(output)->is_turned = transform % 2 == 1; },
    .mode =
        [](void* output, wl_output* /*handle*/, std::uint32_t flags, int width, int height,
           int /*refresh*/) {
            if ((flags & WL_OUTPUT_MODE_CURRENT) != 0) {
                static_cast<Output*>(output)->monitor.size = {width, height};
            }
        },
    .done = kIgnoreEvent,
    .scale =
        [](void* output, wl_output* /*handle*/, int factor) {
            Monitor& monitor = static_cast<Output*>(output)->monitor;
            monitor.grain = std::max(factor, 1);
            monitor.scale = static_cast<float>(monitor.grain);
        },
    .name = [](void* output, wl_output* /*handle*/,
               const char* name) { static_cast<Output*>(output)->name = name; },
    .description = kIgnoreEvent};

constexpr xdg_wm_base_listener kPingListener{
    [](void* /*data*/, xdg_wm_base* shell, std::uint32_t serial) {
        xdg_wm_base_pong(shell, serial);
    }};

}  // namespace

void WaylandConnection::add_global(std::uint32_t id, std::string_view interface,
                                   std::uint32_t version) {
    const auto bind = [&](auto& owner, const wl_interface& wanted, std::uint32_t newest) {
        const bool fits = interface == wanted.name && !owner;
        if (fits) {
            owner.reset(static_cast<decltype(owner.get())>(
                wl_registry_bind(registry.get(), id, &wanted, std::min(version, newest))));
        }
        return fits;
    };
    bind(compositor, wl_compositor_interface, 4);
    bind(memory, wl_shm_interface, 1);
    bind(layer_shell, zwlr_layer_shell_v1_interface, 1);
    bind(seat, wl_seat_interface, 1);
    if (bind(window_shell, xdg_wm_base_interface, 1)) {
        xdg_wm_base_add_listener(window_shell.get(), &kPingListener, nullptr);
    }
    if (Output output{id, nullptr}; bind(output.handle, wl_output_interface, 4)) {
        Output& added = outputs.emplace_back(std::move(output));
        wl_output_add_listener(added.handle.get(), &kOutputListener, &added);
    }
}

Result<std::unique_ptr<WaylandConnection>> WaylandConnection::open(const char* variable) {
    static constexpr wl_registry_listener kListener{
        [](void* self, wl_registry* /*registry*/, std::uint32_t id, const char* interface,
           std::uint32_t version) {
            static_cast<WaylandConnection*>(self)->add_global(id, interface, version);
        },
        [](void* self, wl_registry* /*registry*/, std::uint32_t id) {
            static_cast<WaylandConnection*>(self)->outputs.remove_if(
                [id](const Output& output) { return output.id == id; });
        }};
    const auto name = environment(variable);
    if (!name) {
        return fail("{} is not set", variable);
    }
    auto connection = std::make_unique<WaylandConnection>();
    connection->display.reset(wl_display_connect(name->c_str()));
    if (!connection->display) {
        return fail("the compositor at {} refuses or is not there", *name);
    }
    connection->registry.reset(wl_display_get_registry(connection->display.get()));
    wl_registry_add_listener(connection->registry.get(), &kListener, connection.get());
    if (wl_display_roundtrip(connection->display.get()) < 0 || !connection->compositor) {
        return fail("the compositor at {} does not answer", *name);
    }
    return connection;
}

bool WaylandConnection::attend() const {
    while (wl_display_prepare_read(display.get()) != 0) {
        if (wl_display_dispatch_pending(display.get()) < 0) {
            return false;
        }
    }
    if (pollfd readable{wl_display_get_fd(display.get()), POLLIN, 0}; poll(&readable, 1, 0) > 0) {
        wl_display_read_events(display.get());
    } else {
        wl_display_cancel_read(display.get());
    }
    wl_display_dispatch_pending(display.get());
    wl_display_flush(display.get());
    return wl_display_get_error(display.get()) == 0;
}

}  // namespace ringside
