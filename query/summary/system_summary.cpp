#include "query/summary/system_summary.h"

#include "timeline/model.h"

namespace ringside {

SystemSnapshot SystemSnapshot::take(const Model& model) {
    SystemSnapshot snapshot{.missing = model.system.missing(),
                            .settings = model.system.settings(),
                            .places = model.system.places(),
                            .pressure = model.off_cpu.machine()};
    for (const auto& [sensor, track] : model.system.sensors()) {
        snapshot.sums[sensor] = track.total;
        snapshot.latest[sensor] =
            known_if(model.window.elapsed().end - track.read < kStaleAfter, track.latest);
    }
    return snapshot;
}

std::string why_missing(SystemSensor sensor, const std::string& told) {
    if (!told.empty()) {
        return told;
    }
    return sensor == SystemSensor::workload_memory ? "no workload's memory was read"
                                                   : "it was not read in this time";
}

SystemSummary summarise_system(const SystemSnapshot& system) {
    SystemSummary summary{.latest = system.latest,
                          .settings = system.settings,
                          .pressure = pressures_in(system.pressure)};
    for (const SystemSensor sensor : kEvery<SystemSensor>) {
        const WeightedSum& total = system.sums[sensor];
        if (kSystemSensors[sensor].is_bytes()) {
            summary.sensors[sensor] = system.latest[sensor];
        } else if (total.covered > 0ns) {
            summary.sensors[sensor] = total.sum / seconds_of(total.covered);
        }
        if (!summary.sensors[sensor]) {
            summary.missing[sensor] = why_missing(sensor, system.missing[sensor]);
        }
    }
    return summary;
}

}  // namespace ringside
