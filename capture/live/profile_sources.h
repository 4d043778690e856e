// Opens what profiles need besides the clock's samples: other counters', and the workload's stacks.
// Neither is reason enough to fail. What is missing is noted, with what would bring it.
#pragma once

#include <memory>

#include "capture/live/capture_options.h"
#include "perf/rings/channel.h"
#include "sources/stacks/stack_watch.h"

namespace ringside {

// How far the events that are open already reach.
struct ProfileReach {
    ChannelTargets targets{{}, {}};  // With no threads, there are no events.
    std::string advice;              // If so, why.

    [[nodiscard]] bool is_system_wide() const { return targets.threads == std::vector{kNoTid}; }
};

[[nodiscard]] std::optional<Channel> open_counter_samples(const CaptureOptions& options,
                                                          const ProfileReach& reach, Rights& rights,
                                                          Notes& notes);

// Null if stacks are not to be unwound, or cannot be.
[[nodiscard]] std::shared_ptr<StackWatch> open_stack_watch(const CaptureOptions& options,
                                                           const ProfileReach& reach,
                                                           Rights& rights, Notes& notes);

}  // namespace ringside
