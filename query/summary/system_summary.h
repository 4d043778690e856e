// The machine's own sensors and settings over the window.
#pragma once

#include <map>

#include "query/summary/off_cpu_summary.h"
#include "timeline/events/system_events.h"
#include "timeline/machine/sensor_track.h"

namespace ringside {

struct Model;

struct SystemSnapshot {
    EnumArray<SystemSensor, WeightedSum> sums{};
    EnumArray<SystemSensor, std::optional<double>> latest{};  // Empty once it is stale.
    EnumArray<SystemSensor, std::string> missing{};
    EnumArray<Setting, std::string> settings{};
    std::map<CpuId, CpuPlaced> places{};
    Tallies pressure{};

    static SystemSnapshot take(const Model& model);
};

struct SystemSummary {
    // Means over time. Those in bytes are levels, as at the end.
    EnumArray<SystemSensor, std::optional<double>> sensors{};
    EnumArray<SystemSensor, std::optional<double>> latest{};
    EnumArray<SystemSensor, std::string> missing{};  // Why each of the empty ones is.
    EnumArray<Setting, std::string> settings{};      // Empty is unknown.
    Pressures pressure{};
};

[[nodiscard]] SystemSummary summarise_system(const SystemSnapshot& system);

// Why the sensor has no readings.
[[nodiscard]] std::string why_missing(SystemSensor sensor, const std::string& told);

}  // namespace ringside
