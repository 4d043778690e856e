// Reads amdgpu's `gpu_metrics` file, whose layout and units differ from version to version.
#pragma once

#include <optional>

#include "base/bytes.h"
#include "gpu/poll/probe.h"

namespace ringside {

// From version 1.6 on, the chip counts the time that it has been throttled, for each reason.
using ThrottleCounts = EnumArray<Throttle, std::uint64_t>;

struct GpuMetrics : SensorValues {
    std::optional<ThrottleCounts> throttle_counts{};
};

// Nothing for a version that is not known, or a file that is shorter than it says.
[[nodiscard]] std::optional<GpuMetrics> parse_gpu_metrics(Bytes file);

}  // namespace ringside
