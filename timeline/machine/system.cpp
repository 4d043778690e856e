#include "timeline/machine/system.h"

namespace ringside {

void System::add(SystemSensor sensor, Interval interval, double value) {
    if (!sensors_.contains(sensor)) {
        sensors_[sensor] = {.history = History{shape_}, .covered = History{shape_}};
    }
    sensors_[sensor].add(interval, value, history_unit(kSystemSensors[sensor].is_bytes()));
    missing_[sensor].clear();
}

void System::apply(const SystemReading& event) {
    const Interval inside = event.interval.within(window_.bounds());
    if (inside.empty()) {
        return;
    }
    add(event.sensor, inside, event.value);
    const std::optional<DomainIndex> workload = domains_.workload();
    if (event.sensor != SystemSensor::memory_used || !workload) {
        return;
    }
    if (const std::optional<std::int64_t> bytes = domains_[*workload].memory_bytes) {
        add(SystemSensor::workload_memory, inside, static_cast<double>(*bytes));
    }
}

void System::apply(const CpuPlaced& event) {
    if (is_valid(event.cpu)) {
        places_[event.cpu] = event;
    }
}

}  // namespace ringside
