// An NVIDIA GPU's load, processes and sensors, from NVML.
#pragma once

#include <memory>

#include "gpu/devices/discovery.h"
#include "gpu/poll/nvml.h"
#include "gpu/poll/probe.h"

namespace ringside {

inline constexpr std::string_view kNvmlSource = "nvml";

// For where sysfs shows none, as in some containers. It wakes them.
[[nodiscard]] Result<std::vector<GpuDevice>> list_nvml_devices(Nvml& nvml);

// NVML gives the host's pids, so inside a pid namespace no process is named. `nvml` must outlive
// it.
[[nodiscard]] std::unique_ptr<GpuProbe> make_nvml_probe(const GpuDevice& gpu, Nvml& nvml,
                                                        bool knows_pids);

}  // namespace ringside
