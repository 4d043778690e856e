// Finds the GPUs of this machine, without waking any that has a kernel driver bound.
#pragma once

#include <vector>

#include "timeline/events.h"

namespace ringside {

[[nodiscard]] std::vector<GpuFound> find_gpus();

}  // namespace ringside
