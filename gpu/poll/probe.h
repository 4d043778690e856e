// One way of asking one GPU what it is doing. A probe may block, so only the poller's thread has
// it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "timeline/events/note.h"

namespace ringside {

struct SensorValues {
    EnumArray<Sensor, std::optional<double>> values{};
    std::optional<Throttles> throttles{};
    std::map<Sensor, std::string> troubles{};  // Why one that exists could not be read.

    // The first that has a value is kept.
    template <class Number>
    void offer(Sensor sensor, std::optional<Number> value, double scale = 1) {
        if (value && !values[sensor]) {
            values[sensor] = static_cast<double>(*value) * scale;
        }
    }
};

// All of an engine's busy time, whoever caused it.
struct EngineSpan {
    std::string engine;
    std::string client_engine;  // The name under which clients' time on it, or on its class, comes.
    std::int64_t capacity = 1;
    Interval interval{};
    Duration busy{};
    std::optional<Duration> event_wait{};
    std::optional<Duration> semaphore_wait{};
};

struct ClientTime {
    std::string engine;
    Pid pid;
    Timestamp since;
    Duration busy;
};

struct HeldMemory {
    std::int64_t own = 0;
    std::optional<std::int64_t> shared{};  // Of the system's, if the GPU also has its own.
};

using MemoryByProcess = std::map<Pid, HeldMemory>;

struct ClientUse {
    std::vector<ClientTime> times{};
    std::map<std::string, std::int64_t> capacities{};  // Empty if these are not all the clients.
    std::optional<MemoryByProcess> memory{};
    bool holds_awake = false;  // A client keeps the GPU from sleeping, even while it seems idle.
};

// What using a probe does to a GPU that has nothing else to do.
enum class Footprint : std::uint8_t {
    none,
    delays_sleep,  // Each call restarts the timer after which the GPU would be switched off.
    keeps_awake,   // For as long as it is open, the GPU cannot even idle at low power.
};

// What a probe cannot tell, it leaves out.
class GpuProbe {
public:
    GpuProbe() = default;
    GpuProbe(const GpuProbe&) = delete;
    GpuProbe& operator=(const GpuProbe&) = delete;
    virtual ~GpuProbe() = default;

    [[nodiscard]] virtual Footprint footprint() const = 0;

    // Gets what it needs, if it does not have it yet, and tells of any change in its state.
    virtual void acquire(Timestamp /*now*/, Notes& /*notes*/) {}
    virtual void release() {}

    virtual void read_sensors(Timestamp /*now*/, SensorValues& /*values*/) {}
    virtual std::optional<std::vector<EngineSpan>> read_engines(Timestamp /*now*/) { return {}; }
    virtual std::optional<ClientUse> read_clients(Timestamp /*now*/) { return {}; }
    // Adds to what an earlier probe has read of the clients.
    virtual void amend_clients(Timestamp /*now*/, ClientUse& /*use*/) {}
};

}  // namespace ringside
