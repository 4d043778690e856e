// Keeps ringside alive when the X server dies. By default Xlib ends the process.
#pragma once

struct _XDisplay;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): Xlib's.

namespace ringside {

using XConnection = _XDisplay;

[[nodiscard]] bool can_reach_display();

// `lost` turns true when the connection breaks, and must outlive it. After that, Xlib's calls on
// the connection fail quietly, but OpenGL must never be used with it again.
void survive_loss_of(XConnection* connection, bool& lost);

}  // namespace ringside
