// The memory of each ROCm process, from the sysfs folder of amdgpu's compute driver, KFD. Anyone
// may read it, for the processes of all users.
#pragma once

#include <memory>

#include "gpu/devices/discovery.h"
#include "gpu/poll/probe.h"

namespace ringside {

// Null if KFD does not know the GPU. It gives the host's pids.
[[nodiscard]] std::unique_ptr<GpuProbe> make_kfd_probe(const GpuDevice& gpu,
                                                       const std::string& root);

}  // namespace ringside
