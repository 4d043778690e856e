// Keeps ringside alive when the X server dies. By default Xlib ends the process.
#pragma once

#include <functional>

struct _XDisplay;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): Xlib's.

namespace ringside {

using XConnection = _XDisplay;

[[nodiscard]] bool can_reach_display();

// `lost` turns true when the connection breaks, and must outlive it. After that, Xlib's calls on
// the connection fail quietly.
void survive_loss_of(XConnection* connection, bool& lost);

// GLFW does not check that a reply has come, and crashes on a broken connection. So `calls` is
// abandoned at the point where a connection breaks.
void until_loss(const std::function<void()>& calls);

}  // namespace ringside
