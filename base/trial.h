// Tries out a call into a library that may crash or hang on damaged input.
#pragma once

#include <functional>

namespace ringside {

// Runs `attempt` in a forked child that prints nothing and has limits on its time and memory.
// True if it returned true there, so that it is safe to make the same call for real.
[[nodiscard]] bool succeeds_in_trial(const std::function<bool()>& attempt);

}  // namespace ringside
