// The CPUs that are online now. The list can have holes.
#pragma once

#include "base/cpu_list.h"
#include "base/system/files.h"

namespace ringside {

[[nodiscard]] inline Result<std::vector<CpuId>> online_cpus(const std::string& root = "") {
    return parse_cpu_list(TRY(read_file(root + "/sys/devices/system/cpu/online")));
}

}  // namespace ringside
