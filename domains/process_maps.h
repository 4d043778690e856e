// The code that a running process has mapped.
#pragma once

#include <vector>

#include "timeline/domain_events.h"

namespace ringside {

// Empty if it is gone, or is not the user's.
[[nodiscard]] std::vector<CodeMapped> read_mapped_code(Pid pid);

}  // namespace ringside
