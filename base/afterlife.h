// Lets a child be the last to hold this process's perf events.
//
// The kernel waits out a grace period for each tracepoint that is closed, which adds up to a second
// or more. The child does that waiting after this process has gone, and then ends.
#pragma once

namespace ringside {

// Call it just before the events are closed. They must have been disabled.
void leave_events_to_a_child();

}  // namespace ringside
