#include "overlay/window/x11_uploader.h"

#include <X11/Xlib-xcb.h>
#include <fcntl.h>
#include <xcb/shm.h>

#include <cstdlib>

#include "base/owned.h"

namespace ringside {

X11Uploader::X11Uploader(XConnection* display, unsigned long window, int depth)
    : display_(display),
      window_(static_cast<std::uint32_t>(window)),
      depth_(static_cast<std::uint8_t>(depth)),
      context_(xcb_generate_id(XGetXCBConnection(display))),
      segment_(xcb_generate_id(XGetXCBConnection(display))) {
    xcb_connection_t* connection = XGetXCBConnection(display_);
    xcb_create_gc(connection, context_, window_, 0, nullptr);
    const auto* extension = xcb_get_extension_data(connection, &xcb_shm_id);
    may_share_ = extension != nullptr && extension->present != 0;
}

// A server on another machine gets no descriptor, and refuses.
void X11Uploader::share(Size size) {
    xcb_connection_t* connection = XGetXCBConnection(display_);
    if (shared_) {
        xcb_shm_detach(connection, segment_);
        shared_.reset();
    }
    auto pixels = SharedPixels::create(size);
    const int given = pixels ? fcntl(pixels->fd(), F_DUPFD_CLOEXEC, 0) : -1;  // XCB closes it.
    if (given < 0) {
        return;
    }
    const Owned<xcb_generic_error_t, std::free> refusal{
        xcb_request_check(connection, xcb_shm_attach_fd_checked(connection, segment_, given, 1))};
    may_share_ = !refusal;
    if (may_share_) {
        shared_ = std::move(*pixels);
    }
}

// Whole rows, and few enough at a time for any server.
void X11Uploader::put_through_connection(const Picture& picture, Geometry part) const {
    constexpr int kPixelsInARequest = 60'000;
    const int width = picture.size.width;
    const int end = part.top + part.size.height;
    const int step = std::max(kPixelsInARequest / width, 1);
    for (int top = part.top; top < end; top += step) {
        const int rows = std::min(step, end - top);
        const std::uint32_t* first = picture.pixels.data() + std::ptrdiff_t{top} * width;
        xcb_put_image(XGetXCBConnection(display_), XCB_IMAGE_FORMAT_Z_PIXMAP, window_, context_,
                      static_cast<std::uint16_t>(width), static_cast<std::uint16_t>(rows), 0,
                      static_cast<std::int16_t>(top), 0, depth_,
                      static_cast<std::uint32_t>(4 * width * rows),
                      reinterpret_cast<const std::uint8_t*>(first));
    }
}

void X11Uploader::put(const Picture& picture, Geometry part) {
    if (may_share_ && (!shared_ || shared_->size() != picture.size)) {
        share(picture.size);
    }
    xcb_connection_t* connection = XGetXCBConnection(display_);
    if (shared_) {
        shared_->copy(picture, part);
        const auto word = [](int value) { return static_cast<std::uint16_t>(value); };
        xcb_shm_put_image(connection, window_, context_, word(picture.size.width),
                          word(picture.size.height), word(part.left), word(part.top),
                          word(part.size.width), word(part.size.height),
                          static_cast<std::int16_t>(part.left), static_cast<std::int16_t>(part.top),
                          depth_, XCB_IMAGE_FORMAT_Z_PIXMAP, 0, segment_, 0);
    } else {
        put_through_connection(picture, part);
    }
    xcb_flush(connection);
}

}  // namespace ringside
