// A counter for one's own threads and all that they start, which needs no rights.
#pragma once

#include "sources/counters/open_counter.h"

namespace ringside {

// The error carries the kernel's errno. `root` is empty, or a folder that stands for / in tests.
[[nodiscard]] Result<std::unique_ptr<OpenCounter>> open_workload_counter(
    const CounterSpec& counter, std::span<const Task> workload, Rights& rights,
    const std::string& root = "");

}  // namespace ringside
