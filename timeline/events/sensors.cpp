#include "timeline/events/sensors.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ringside {

std::string format_with_unit(double value, std::string_view unit) {
    if (unit.empty()) {
        return format_bytes(value);
    }
    const bool is_small_power = unit == " W" && value < 10;
    return fmt::format("{:.{}f}{}", value, is_small_power ? 1 : 0, unit);
}

std::string format_sensor(Sensor sensor, double value) {
    const SensorInfo& info = kSensors[sensor];
    if (info.is_bytes() || info.kind == SensorKind::byte_rate) {
        return format_bytes(value) + std::string{info.unit};
    }
    return format_with_unit(value, info.unit);
}

std::string source_of_sensor(std::string_view device, Sensor sensor) {
    return fmt::format("sensor:{}:{}", device, kSensors[sensor].key);
}

}  // namespace ringside
