// Tells whether one of perf's files was recorded on the kernel that runs now.
#pragma once

#include "timeline/events/domain_events.h"

namespace ringside {

// Its vDSO is then this machine's.
[[nodiscard]] bool is_running_build(const RecordedKernel& recorded);

// It also lay at the same address, so /proc/kallsyms names its samples.
[[nodiscard]] bool is_running_boot(const RecordedKernel& recorded);

}  // namespace ringside
