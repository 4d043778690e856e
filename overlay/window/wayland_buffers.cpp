#include "overlay/window/wayland_buffers.h"

#include <algorithm>

namespace ringside {

// Null if there are enough, or there is no memory.
WaylandBuffers::Buffer* WaylandBuffers::add() {
    constexpr std::size_t kMostBuffers = 3;
    static constexpr wl_buffer_listener kListener{
        [](void* buffer, wl_buffer* /*handle*/) { static_cast<Buffer*>(buffer)->is_held = false; }};
    if (buffers_.size() == kMostBuffers) {
        return nullptr;
    }
    auto pixels = SharedPixels::create(geometry_.size);
    if (!pixels) {
        return nullptr;
    }
    const auto [width, height] = geometry_.size;
    const Owned<wl_shm_pool, wl_shm_pool_destroy> pool{
        wl_shm_create_pool(memory_, pixels->fd(), 4 * width * height)};
    buffers_.push_back({std::move(*pixels), nullptr});
    Buffer& buffer = buffers_.back();
    buffer.handle.reset(
        wl_shm_pool_create_buffer(pool.get(), 0, width, height, 4 * width, WL_SHM_FORMAT_ARGB8888));
    wl_buffer_add_listener(buffer.handle.get(), &kListener, &buffer);
    return &buffer;
}

void WaylandBuffers::present(wl_surface* surface, const Picture& picture, Geometry part) {
    const auto free = std::ranges::find(buffers_, false, &Buffer::is_held);
    Buffer* buffer = free != buffers_.end() ? &*free : add();
    if (buffer == nullptr) {
        has_last_picture_ = false;
        return;
    }
    buffer->pixels.copy(picture, picture.whole(), geometry_.left, geometry_.top);
    buffer->is_held = true;
    wl_surface_attach(surface, buffer->handle.get(), 0, 0);
    if (has_last_picture_ &&
        wl_surface_get_version(surface) >= WL_SURFACE_DAMAGE_BUFFER_SINCE_VERSION) {
        wl_surface_damage_buffer(surface, geometry_.left + part.left, geometry_.top + part.top,
                                 part.size.width, part.size.height);
    } else {
        wl_surface_damage(surface, 0, 0, geometry_.size.width, geometry_.size.height);
    }
    wl_surface_commit(surface);
    has_last_picture_ = true;
}

}  // namespace ringside
