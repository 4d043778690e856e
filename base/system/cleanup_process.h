// Work that a small child process does once this one has ended, even if it was killed.
#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "base/unique_fd.h"

namespace ringside {

inline constexpr std::string_view kCleanupName = "ringside-after";

class CleanupProcess {
public:
    // Of this process's descriptors the child keeps only those named, so that nobody who reads
    // ringside's output waits for it.
    // Until then it calls `meanwhile`, if there is one, which returns when to call it again.
    static Result<CleanupProcess> start(std::vector<int> kept, const std::function<void()>& work,
                                        const std::function<Duration()>& meanwhile = {});

    // This process has done the work itself, and the child ends now. Without this, it sets to work
    // when this object goes.
    void cancel();

private:
    CleanupProcess(pid_t child, UniqueFd lifeline)
        : child_(child), lifeline_(std::move(lifeline)) {}

    pid_t child_;
    UniqueFd lifeline_;
};

// The kernel waits out a grace period for each tracepoint that is closed, which adds up to a second
// or more. With this a child holds the events last, and waits. They must have been disabled.
void leave_events_to_a_child();

// That child's work: it keeps the events that it has inherited until its standard input ends.
void hold_events();

}  // namespace ringside
