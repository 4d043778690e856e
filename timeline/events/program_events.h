// What the timeline can be told of a program's own work: steps, zones, plots and pipelines.
// Each is told a little after it has happened.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/time.h"

namespace ringside {

// Calls of a function, or pairs of probes, that have ended on one thread.
struct StepsEnded {
    Task task{};
    std::string step{};
    Duration threshold{};                 // A longer one is a stutter.
    std::vector<std::uint64_t> bounds{};  // The start and the end of each, in nanoseconds.
};

// Every step that began before `until` has been told.
struct StepsRead {
    Timestamp until;
};

// A stretch of a thread's time that the program has given a name.
struct ZoneEnded {
    Interval interval;
    Task task{};
    std::string name{};
    bool is_relayed = false;  // As for a Present.
};

struct ValuePlotted {
    // Recordings refuse any real that is not below this.
    static constexpr double kTooLarge = 1e18;

    Timestamp at;
    std::string name{};
    double value = 0;
};

// A call that created Vulkan pipelines or shader objects.
struct PipelineBuilt {
    Interval interval;
    Task task{};
};

}  // namespace ringside
