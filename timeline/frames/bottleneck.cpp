#include "timeline/frames/bottleneck.h"

#include <algorithm>

namespace ringside {
namespace {

// A frame that is at least this full is held back by what fills it.
constexpr double kFull = 0.8;
// A driver may spin while it waits for a GPU that is this busy.
constexpr double kSaturated = 0.9;
// A frame with this much to spare, or this much taken from it, is not bound by its own work.
constexpr double kSlack = 0.2;

constexpr auto kBottleneckOf = table_of<Cause, Bottleneck>({
    Bottleneck::cpu,      // cpu_bound
    Bottleneck::starved,  // preempted
    Bottleneck::starved,  // throttled
    Bottleneck::waiting,  // blocked
    Bottleneck::io,       // io
    Bottleneck::capped,   // sleep
    Bottleneck::gpu,      // gpu_bound
    Bottleneck::gpu,      // gpu_contended
    Bottleneck::display,  // display
    Bottleneck::waiting,  // stopped
    Bottleneck::io,       // memory
    Bottleneck::unknown,  // unknown
});

}  // namespace

Bottleneck bottleneck_in(const Blame& path, Duration cpu, Duration gpu) {
    const Duration length = path.length();
    if (gpu > kSaturated * length || (gpu > kFull * length && gpu >= cpu)) {
        return Bottleneck::gpu;
    }
    if (cpu > kFull * length) {
        return Bottleneck::cpu;
    }
    EnumArray<Bottleneck, Duration> times;
    for (const auto& [key, share] : path) {
        // Another process's timer is no limit of the program's choosing.
        const bool is_foreign = key.cause == Cause::sleep && !path.held.contains(key.culprit);
        times[is_foreign ? Bottleneck::waiting : kBottleneckOf[key.cause]] += share.time;
    }
    const auto time_of = [&times](Bottleneck bottleneck) { return times[bottleneck]; };
    const Bottleneck paced = std::ranges::max(Bottleneck::capped, Bottleneck::display, {}, time_of);
    for (const Bottleneck slack : {paced, Bottleneck::starved}) {
        if (times[slack] >= kSlack * length) {
            return slack;
        }
    }
    // What was not seen may have been any of those.
    return times[Bottleneck::unknown] >= kSlack * length
               ? Bottleneck::unknown
               : std::ranges::max(kEvery<Bottleneck>, {}, time_of);
}

}  // namespace ringside
