// Gets pictures into an X11 window: through shared memory where the server is on this machine, and
// else through the connection.
#pragma once

#include "overlay/window/shared_pixels.h"
#include "overlay/window/x_connection.h"

namespace ringside {

class X11Uploader {
public:
    // The window has 24 or 32 bits of colour.
    X11Uploader(XConnection* display, unsigned long window, int depth);

    void put(const Picture& picture, Geometry part);

private:
    void share(Size size);
    void put_through_connection(const Picture& picture, Geometry part) const;

    XConnection* display_;
    std::uint32_t window_;
    std::uint8_t depth_;
    std::uint32_t context_;
    std::uint32_t segment_;
    bool may_share_;
    std::optional<SharedPixels> shared_;
};

}  // namespace ringside
