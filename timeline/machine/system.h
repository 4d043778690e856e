// The machine itself: its sensors, its settings, and how its CPUs are arranged.
#pragma once

#include <map>

#include "timeline/events/system_events.h"
#include "timeline/machine/sensor_track.h"
#include "timeline/store/domains.h"
#include "timeline/store/time_window.h"

namespace ringside {

class System {
public:
    System(const TimeWindow& window, const DomainTable& domains, HistoryShape shape)
        : window_(window), domains_(domains), shape_(shape) {}

    void apply(const SystemReading& event);
    void apply(const SensorMissing& event) { missing_[event.sensor] = event.reason; }
    void apply(const SettingFound& event) { settings_[event.setting] = event.value; }
    void apply(const CpuPlaced& event);

    [[nodiscard]] const std::map<SystemSensor, SensorTrack>& sensors() const { return sensors_; }
    // These two are empty where nothing has been told.
    [[nodiscard]] const EnumArray<SystemSensor, std::string>& missing() const { return missing_; }
    [[nodiscard]] const EnumArray<Setting, std::string>& settings() const { return settings_; }
    [[nodiscard]] const std::map<CpuId, CpuPlaced>& places() const { return places_; }

    [[nodiscard]] CpuPlaced place_of(CpuId cpu) const {
        const auto found = places_.find(cpu);
        return found == places_.end() ? CpuPlaced{cpu} : found->second;
    }

private:
    void add(SystemSensor sensor, Interval interval, double value);

    const TimeWindow& window_;
    const DomainTable& domains_;
    HistoryShape shape_;
    std::map<SystemSensor, SensorTrack> sensors_;
    EnumArray<SystemSensor, std::string> missing_;
    EnumArray<Setting, std::string> settings_;
    std::map<CpuId, CpuPlaced> places_;
};

}  // namespace ringside
