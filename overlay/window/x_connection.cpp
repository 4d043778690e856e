#include "overlay/window/x_connection.h"

#include <X11/Xlib.h>

#include <exception>
#include <utility>

#include "base/owned.h"

namespace ringside {
namespace {

struct ConnectionBroke : std::exception {};

thread_local bool abandons_calls = false;

void on_loss(Display* display, void* lost) {
    // Xlib has locked it for this thread, for good. Any other would wait for ever.
    XUnlockDisplay(display);
    *static_cast<bool*>(lost) = true;
    if (abandons_calls) {
        throw ConnectionBroke{};
    }
}

}  // namespace

bool can_reach_display() {
    return Owned<Display, XCloseDisplay>{XOpenDisplay(nullptr)} != nullptr;
}

void survive_loss_of(XConnection* connection, bool& lost) {
    // A protocol error here means that a window has gone, which is no reason to stop measuring.
    XSetErrorHandler([](Display* /*display*/, XErrorEvent* /*error*/) { return 0; });
    XSetIOErrorHandler([](Display* /*display*/) { return 0; });
    XSetIOErrorExitHandler(connection, on_loss, &lost);
}

void until_loss(const std::function<void()>& calls) {
    const bool before = std::exchange(abandons_calls, true);
    try {
        calls();
    } catch (const ConnectionBroke&) {  // NOLINT(bugprone-empty-catch): `lost` tells of it.
    }
    abandons_calls = before;
}

}  // namespace ringside
