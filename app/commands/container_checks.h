// What a container that ringside runs in has not been given.
#pragma once

#include <vector>

#include "base/diagnosis.h"
#include "base/system/rights.h"

namespace ringside {

[[nodiscard]] bool is_in_container();

// One for each flag or mount that is missing, for `docker run` and for a pod.
[[nodiscard]] std::vector<Diagnosis> diagnose_container(Rights& rights, bool can_trace);

// A line of /proc/self/status.
[[nodiscard]] std::string own_status(std::string_view key);
[[nodiscard]] bool has_capability(unsigned bit);

}  // namespace ringside
