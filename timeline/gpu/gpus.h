// The table of GPUs: what each is, and what its sensors and its processes' memory have read.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string_view>

#include "timeline/events/gpu_events.h"
#include "timeline/machine/sensor_track.h"
#include "timeline/owners/census.h"

namespace ringside {

// An idle GPU that could sleep is read only about this often.
inline constexpr Duration kStaleAfter = 15s;

struct ProcessMemory {
    std::string name;
    DomainHandle domain;
    std::int64_t bytes = 0;
    std::optional<std::int64_t> shared_bytes;
    Timestamp seen;
};

struct Gpu {
    GpuFound identity;
    std::map<Sensor, SensorTrack> sensors{};
    std::optional<PowerState> state{};
    Duration asleep{};
    History asleep_history{};
    std::optional<Timestamp> throttles_read{};
    EnumArray<Throttle, std::optional<Timestamp>> last_throttled{};
    History throttled_history{};
    std::optional<Timestamp> processes_read{};
    std::map<Pid, ProcessMemory> processes{};
};

[[nodiscard]] constexpr double history_unit(Sensor sensor) {
    return history_unit(kSensors[sensor].is_bytes() ||
                        kSensors[sensor].kind == SensorKind::byte_rate);
}

class Gpus {
public:
    struct Parts {
        const TimeWindow& window;
        const ThreadTable& threads;
        const DomainTable& domains;
        Census& census;
        LimitsReached& limits;
    };

    Gpus(Parts parts, HistoryShape shape) : parts_(parts), shape_(shape) {}

    void apply(const GpuFound& event);
    void apply(const SensorReading& event);
    void apply(const ThrottleReading& event);
    void apply(const PowerReading& event);
    void apply(const MemoryReading& event);

    [[nodiscard]] const std::deque<Gpu>& all() const { return gpus_; }

    struct Match {
        std::string_view device;  // Empty if it is not known.
        bool is_ambiguous = false;
        bool is_polled = false;  // Every GPU that it could be is.
    };

    // Which GPU an event means. Some name no device; with one candidate, it must be that one.
    [[nodiscard]] Match match(EngineName name) const;

private:
    Gpu* find(std::string_view device);

    Parts parts_;
    HistoryShape shape_;
    std::deque<Gpu> gpus_;
};

}  // namespace ringside
