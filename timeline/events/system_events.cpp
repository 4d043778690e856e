#include "timeline/events/system_events.h"

#include "timeline/events/sensors.h"

namespace ringside {

std::string format_sensor(SystemSensor sensor, double value) {
    return format_with_unit(value, kSystemSensors[sensor].unit);
}

}  // namespace ringside
