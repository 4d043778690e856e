// Finds the very file that some code was mapped from.
#pragma once

#include "base/system/rights.h"
#include "base/unique_fd.h"
#include "timeline/events/note.h"

namespace ringside {

// `pid` is a process that still has the code, or kNoPid.  `rights` may be null.  Any thread may
// call this, and it never uses the network.
[[nodiscard]] UniqueFd open_code(const CodeId& code, Pid pid, Rights* rights);

}  // namespace ringside
