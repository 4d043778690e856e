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
    shared_memory_used,
    shared_memory_total,
    power_limit,
    pcie_sent,
    pcie_received,
    nvlink_sent,
    nvlink_received,
    corrected_errors,
    uncorrected_errors,
    xid_errors,
    last_xid,
    count
};

enum class SensorKind : std::uint8_t { measure, bytes, byte_rate, count };

struct SensorInfo {
    std::string_view key;  // In the report. It ends with the unit that values have.
    std::string_view label;
    std::string_view unit;  // As shown.
    SensorKind kind = SensorKind::measure;

    [[nodiscard]] constexpr bool is_bytes() const { return kind == SensorKind::bytes; }
    // A whole number, of which the latest is reported and not the mean.
    [[nodiscard]] constexpr bool is_level() const {
        return is_bytes() || kind == SensorKind::count;
    }
};

inline constexpr auto kSensors = table_of<Sensor, SensorInfo>({
    {"memory_used_bytes", "memory", "", SensorKind::bytes},
    {"memory_total_bytes", "memory size", "", SensorKind::bytes},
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
    {"shared_memory_used_bytes", "shared", "", SensorKind::bytes},
    {"shared_memory_total_bytes", "shared size", "", SensorKind::bytes},
    {"power_limit_w", "power limit", " W"},
    {"pcie_sent_bytes_per_s", "PCIe sent", "/s", SensorKind::byte_rate},
    {"pcie_received_bytes_per_s", "PCIe received", "/s", SensorKind::byte_rate},
    {"nvlink_sent_bytes_per_s", "NVLink sent", "/s", SensorKind::byte_rate},
    {"nvlink_received_bytes_per_s", "NVLink received", "/s", SensorKind::byte_rate},
    {"ecc_corrected_errors", "corrected ECC errors", "", SensorKind::count},
    {"ecc_uncorrected_errors", "uncorrected ECC errors", "", SensorKind::count},
    {"xid_errors", "Xid errors", "", SensorKind::count},
    {"last_xid", "last Xid", "", SensorKind::count},
});

// With no unit, it is in bytes.
[[nodiscard]] std::string format_with_unit(double value, std::string_view unit);

// With its unit: "1850 MHz", "3.2 GiB".
[[nodiscard]] std::string format_sensor(Sensor sensor, double value);

// The name in the health under which a sensor that cannot be read has its reason.
[[nodiscard]] std::string source_of_sensor(std::string_view device, Sensor sensor);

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
