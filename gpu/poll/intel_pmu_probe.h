// Engine time, clocks, RC6 and interrupts from the PMU of i915 or xe, and power from RAPL.
#pragma once

#include <memory>

#include "base/system/rights.h"
#include "gpu/devices/discovery.h"
#include "gpu/poll/probe.h"

namespace ringside {

inline constexpr std::string_view kGpuPmuSource = "gpu_pmu";

// Null if the GPU has no such PMU. `rights` must outlive it. xe's counters keep the GPU from idling
// while they are open, so they are left alone if it `has_fdinfo` to tell of its engines.
[[nodiscard]] std::unique_ptr<GpuProbe> make_intel_pmu_probe(const GpuDevice& gpu,
                                                             const std::string& root,
                                                             bool has_fdinfo, Rights& rights);

}  // namespace ringside
