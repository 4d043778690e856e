// What the timeline can be told about the machine itself. A new sensor is a value and a row here;
// the HUD and every report follow.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/enum_array.h"
#include "base/ids.h"
#include "base/time.h"

namespace ringside {

// Recordings store these numbers: add new ones at the end.
enum class SystemSensor : std::uint8_t {
    cpu_clock,
    cpu_temperature,
    cpu_power,
    cpu_throttled,
    memory_used,
    memory_total,
    swap_used,
    workload_memory,  // The model works this one out itself.
    battery,
    count
};

struct SystemSensorSpec {
    std::string_view key;  // In the report. It ends with the unit that values have.
    std::string_view label;
    std::string_view unit;  // As shown. Bytes have none here.
    std::string_view metric;
    double metric_scale = 1;

    [[nodiscard]] constexpr bool is_bytes() const { return unit.empty(); }
};

inline constexpr auto kSystemSensors = table_of<SystemSensor, SystemSensorSpec>({
    {"cpu_clock_mhz", "CPU clock", " MHz", "cpu_clock_hertz", 1e6},
    {"cpu_temperature_c", "CPU temp", " °C", "cpu_temperature_celsius"},
    {"cpu_power_w", "CPU power", " W", "cpu_power_watts"},
    {"cpu_throttled_percent", "throttled", "%", "cpu_throttled_ratio", 0.01},
    {"memory_used_bytes", "memory", "", "memory_used_bytes"},
    {"memory_total_bytes", "memory size", "", "memory_total_bytes"},
    {"swap_used_bytes", "swap", "", "swap_used_bytes"},
    {"workload_memory_bytes", "workload", "", "workload_memory_bytes"},
    {"battery_w", "battery", " W", "battery_watts"},
});

// With its unit: "4200 MHz", "3.2 GiB".
[[nodiscard]] std::string format_sensor(SystemSensor sensor, double value);

struct SystemReading {
    Interval interval{};
    SystemSensor sensor{};
    double value = 0;
};

struct SensorMissing {
    SystemSensor sensor{};
    std::string reason{};
};

// Recordings store these numbers.
enum class Setting : std::uint8_t { governor, power_profile, count };

inline constexpr auto kSettingNames = names_of<Setting>({"governor", "power_profile"});

struct SettingFound {
    Setting setting{};
    std::string value{};
};

// Recordings store these numbers.
enum class CoreKind : std::uint8_t { uniform, performance, efficiency, count };

inline constexpr auto kCoreKindNames = names_of<CoreKind>({"uniform", "performance", "efficiency"});

struct CpuPlaced {
    CpuId cpu = kNoCpu;
    std::int64_t node = 0;
    CpuId cache = kNoCpu;  // The first of those that share its last level of cache.
    CoreKind kind{};
};

}  // namespace ringside
