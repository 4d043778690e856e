// What a running process has mapped.
#pragma once

#include <vector>

#include "base/system/rights.h"
#include "timeline/events/domain_events.h"

namespace ringside {

// The id under which /proc still shows the process's memory and root. That is its own, unless its
// main thread has exited.
[[nodiscard]] Pid living_id_of(Pid pid);

// By address. Empty if it is gone, or is another user's and `rights` is null or not enough.
[[nodiscard]] std::vector<CodeMapped> read_mapped_code(Pid pid, Rights* rights = nullptr);

// The same for every mapping of a file, whether it holds code or not. Their `pid` is the living id.
[[nodiscard]] std::vector<CodeMapped> read_mapped_files(Pid pid, Rights* rights);

}  // namespace ringside
