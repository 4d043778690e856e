// What changed in the hardware as the frames slowed: clocks, throttling and video memory.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "timeline/events/gpu_events.h"
#include "timeline/events/system_events.h"
#include "timeline/explain/blame.h"

namespace ringside {

enum class Change : std::uint8_t {
    cpu_clock,
    cpu_throttled,
    efficiency_cores,
    gpu_clock,
    gpu_throttled,
    video_memory_full,
    count
};

inline constexpr auto kChangeNames =
    names_of<Change>({"cpu_clock", "cpu_throttled", "efficiency_cores", "gpu_clock",
                      "gpu_throttled", "video_memory_full"});

struct Circumstance {
    Change change;
    std::string device{};  // Of a GPU.
    // Of a clock, in MHz.
    double before = 0;
    double after = 0;
};

// Keeps the last few seconds of the readings that can explain a slowdown.
class Circumstances {
public:
    void apply(const SystemReading& event);
    void apply(const SensorReading& event);
    void apply(const ThrottleReading& event);

    // Those that bear on a slowdown of that cause which began at `start`. A clock also falls
    // because there is less to do, so only that of the part that got slower counts.
    [[nodiscard]] std::vector<Circumstance> around(Timestamp start, Cause cause) const;

private:
    struct Level {
        Timestamp time;
        double value;
    };
    using Key = std::pair<Change, std::string>;

    void keep(const Key& key, Level level);

    std::map<Key, std::deque<Level>> levels_;
    std::map<std::string, double> video_memory_sizes_;
};

// Whether the slow interval ran mostly on efficiency cores, and the normal ones did not.
[[nodiscard]] bool has_moved_to_efficiency_cores(const Blame& slow,
                                                 const std::deque<Blame>& normal);

}  // namespace ringside
