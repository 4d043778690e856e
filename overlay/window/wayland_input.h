// Turns a Wayland seat's pointer and keyboard into inputs.
#pragma once

#include <wayland-cursor.h>
#include <xkbcommon/xkbcommon.h>

#include "overlay/window/wayland_connection.h"

namespace ringside {

class WaylandInput {
public:
    // It must be made before the connection next handles events, or the seat's first is missed.
    WaylandInput(WaylandConnection& connection, std::vector<Input>& inputs);
    WaylandInput(const WaylandInput&) = delete;
    WaylandInput& operator=(const WaylandInput&) = delete;

    // How many of the picture's pixels one of the compositor's units is.
    void set_grain(int grain) { grain_ = grain; }

private:
    void note_devices(std::uint32_t devices);
    void add_pointer();
    void add_keyboard();
    void show_cursor(std::uint32_t serial);
    void move(wl_fixed_t x, wl_fixed_t y);
    void load_keymap(int fd, std::size_t size);
    void press(std::uint32_t code);

    WaylandConnection& connection_;
    std::vector<Input>& inputs_;
    int grain_ = 1;
    Point at_;
    Proxy<wl_pointer> pointer_;
    Proxy<wl_keyboard> keyboard_;
    Owned<wl_cursor_theme, wl_cursor_theme_destroy> cursors_;
    Proxy<wl_surface> cursor_;
    Owned<xkb_state, xkb_state_unref> keys_;
};

}  // namespace ringside
