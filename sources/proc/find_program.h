// Tells from /proc what a process was called before it renamed its main thread.
#pragma once

#include <string>

#include "base/ids.h"

namespace ringside {

// The name that its exec gave to that thread, which is `name` now. Empty if /proc does not say.
[[nodiscard]] std::string find_program(Pid pid, const std::string& name);

}  // namespace ringside
