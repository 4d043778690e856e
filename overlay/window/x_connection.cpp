#include "overlay/window/x_connection.h"

#include <X11/Xlib.h>

#include "base/owned.h"

namespace ringside {

bool can_reach_display() {
    return Owned<Display, XCloseDisplay>{XOpenDisplay(nullptr)} != nullptr;
}

void survive_loss_of(XConnection* connection, bool& lost) {
    // A protocol error here means that a window has gone, which is no reason to stop measuring.
    XSetErrorHandler([](Display* /*display*/, XErrorEvent* /*error*/) { return 0; });
    XSetIOErrorHandler([](Display* /*display*/) { return 0; });
    XSetIOErrorExitHandler(
        connection, [](Display* /*display*/, void* flag) { *static_cast<bool*>(flag) = true; },
        &lost);
}

}  // namespace ringside
