// Finds where this machine has each of its sensors. `root` is empty, or stands for / in tests.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/system/rights.h"
#include "base/time.h"

namespace ringside {

// Gives the sensor's value for the time that has `passed` since the last call, in the unit of its
// key. Nothing if it cannot be read now, or needs two readings and this is the first.
using Gauge = std::function<std::optional<double>(Duration passed)>;

// An error says why the machine has none.
[[nodiscard]] Result<Gauge> find_cpu_clock(const std::string& root);
[[nodiscard]] Result<Gauge> find_cpu_temperature(const std::string& root);
[[nodiscard]] Result<Gauge> find_cpu_power(const std::string& root, Rights& rights);
[[nodiscard]] Result<Gauge> find_cpu_throttling(const std::string& root);
[[nodiscard]] Result<Gauge> find_battery(const std::string& root);

}  // namespace ringside
