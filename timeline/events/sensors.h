// What a GPU can be asked about itself. A new sensor is a value and a row here; the HUD and every
// report follow.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/enum_array.h"

namespace ringside {

// Recordings store these numbers: add new ones at the end.
enum class Sensor : std::uint8_t {
    memory_used,
    memory_total,
    power,
    temperature,
    clock,
    requested_clock,
    memory_clock,
    hotspot_temperature,
    fan,
    load,
    idle_residency,
    interrupts,
    package_power,
    count
};

struct SensorInfo {
    std::string_view key;  // In the report. It ends with the unit that values have.
    std::string_view label;
    std::string_view unit;  // As shown. Bytes have none here, and are reported as a level.

    [[nodiscard]] constexpr bool is_bytes() const { return unit.empty(); }
};

inline constexpr auto kSensors = table_of<Sensor, SensorInfo>({
    {"memory_used_bytes", "memory", ""},
    {"memory_total_bytes", "memory size", ""},
    {"power_w", "power", " W"},
    {"temperature_c", "temperature", " °C"},
    {"clock_mhz", "clock", " MHz"},
    {"requested_clock_mhz", "requested", " MHz"},
    {"memory_clock_mhz", "memory clock", " MHz"},
    {"hotspot_temperature_c", "hotspot", " °C"},
    {"fan_rpm", "fan", " rpm"},
    {"load_percent", "load", "%"},
    {"idle_residency_percent", "RC6", "%"},
    {"interrupts_per_s", "interrupts", "/s"},
    {"package_power_w", "package", " W"},
});

// With no unit, it is in bytes.
[[nodiscard]] std::string format_with_unit(double value, std::string_view unit);

// With its unit: "1850 MHz", "3.2 GiB".
[[nodiscard]] std::string format_sensor(Sensor sensor, double value);

// Why a GPU runs slower than it could. Recordings store these numbers.
enum class Throttle : std::uint8_t { power, current, thermal, hardware, setting, other, count };

inline constexpr auto kThrottleNames =
    names_of<Throttle>({"power", "current", "thermal", "hardware", "setting", "other"});

using Throttles = EnumArray<Throttle, bool>;

// Recordings store these numbers.
enum class PowerState : std::uint8_t { awake, asleep, passed_through, count };

inline constexpr auto kPowerStateNames =
    names_of<PowerState>({"awake", "asleep", "passed_through"});

}  // namespace ringside
