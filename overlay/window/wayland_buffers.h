// The buffers of one Wayland surface. The compositor holds each until it has another.
#pragma once

#include <list>

#include "overlay/window/shared_pixels.h"
#include "overlay/window/wayland_connection.h"

namespace ringside {

class WaylandBuffers {
public:
    // The picture's corner is at the place of `geometry`, in buffers of its size.
    WaylandBuffers(wl_shm* memory, Geometry geometry) : memory_(memory), geometry_(geometry) {}

    // Only `part` has changed. While the compositor holds every buffer, the picture is dropped.
    void present(wl_surface* surface, const Picture& picture, Geometry part);

private:
    struct Destroy {
        void operator()(wl_buffer* handle) const { wl_buffer_destroy(handle); }
    };

    struct Buffer {
        SharedPixels pixels;
        std::unique_ptr<wl_buffer, Destroy> handle;
        bool is_held = false;
    };

    Buffer* add();

    wl_shm* memory_;
    Geometry geometry_;
    std::list<Buffer> buffers_;
    bool has_last_picture_ = false;
};

}  // namespace ringside
