#include <algorithm>

#include "base/text.h"
#include "widgets/panels/panels.h"

namespace ringside {
namespace {

// Memory is drawn against the machine's, and throttling against all of the time.
float full_scale_of(SystemSensor sensor, const SystemView& system) {
    const bool is_memory =
        sensor == SystemSensor::memory_used || sensor == SystemSensor::workload_memory;
    const auto size = system.sensors.find(SystemSensor::memory_total);
    const SensorLane& tallest =
        is_memory && size != system.sensors.end() ? size->second : system.sensors.at(sensor);
    return std::max(std::ranges::max(tallest.values),
                    sensor == SystemSensor::cpu_throttled ? 100.0F : 1.0F);
}

}  // namespace

void draw_system(Canvas& canvas, const View& view) {
    const SystemView& system = view.system;
    Texts settings;
    for (const Setting setting : kEvery<Setting>) {
        if (const std::string& value = system.settings[setting]; !value.empty()) {
            const char* name = setting == Setting::governor ? "governor" : "profile";
            settings.push_back({fmt::format("{} {}", name, value), theme::kMuted, Face::small,
                                settings.empty() ? 0.0F : 14.0F});
        }
    }
    canvas.heading({"MACHINE", hotkey_of(Panel::system), settings});
    for (const auto& [sensor, readings] : system.sensors) {
        if (sensor == SystemSensor::memory_total) {
            continue;
        }
        Lane lane = lane_of_readings(kSystemSensors[sensor].label, readings,
                                     kSystemSensors[sensor].unit, full_scale_of(sensor, system));
        hatch_where(lane, readings.unread, "not read");
        canvas.lane(lane);
    }
    for (const SystemSensor sensor : kEvery<SystemSensor>) {
        if (!system.missing[sensor].empty() && !system.sensors.contains(sensor)) {
            canvas.row(std::string{kSystemSensors[sensor].label},
                       {{system.missing[sensor], theme::kFaint, Face::small}});
        }
    }
    if (system.sensors.empty() && !view.follows_present) {
        canvas.unknown_lane("sensors", "the recording has none");
    }
}

}  // namespace ringside
