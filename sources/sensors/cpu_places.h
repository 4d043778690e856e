// How the CPUs are arranged: their NUMA nodes, the caches that they share, and their kinds of core.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "timeline/events/system_events.h"

namespace ringside {

// `root` is empty, or a folder that stands for / in tests.
[[nodiscard]] std::vector<CpuPlaced> read_cpu_places(const std::string& root,
                                                     std::span<const CpuId> cpus);

}  // namespace ringside
