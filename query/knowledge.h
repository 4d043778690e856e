// Whether a figure is known, and for how much of the window. Every query asks here.
#pragma once

#include <optional>
#include <vector>

#include "base/enum_array.h"
#include "base/time.h"
#include "timeline/events/channel_kind.h"
#include "timeline/store/threads.h"

namespace ringside {

struct Model;

enum class Quantity : std::uint8_t {
    run_time,
    switches,
    waits,
    delays,  // Who held the CPU during a wait.
    throttled_time,
    all_quotas,  // Without them, a wait for a CPU that was idle may have been throttling.
    halt_polls,
    exits,
    functions,
    counters,
    gpu_waits,
    gpu_jobs,
    occupants,  // What each CPU ran, from one switch to the next.
    interrupts,
    steal,
    disks,
    reclaim,
    count
};

// What the sources can tell of one host's threads and domains.
struct Known : EnumArray<Quantity, bool> {
    // For a thread, or a stretch of time, that the switches missed altogether.
    [[nodiscard]] Known without_run_time() const;
};

[[nodiscard]] Known known_in(const Model& model, Host host = Host::kernel);

// Where some quotas are out of sight, none is not zero.
[[nodiscard]] std::optional<Duration> throttled_time_in(const Usage& usage, const Known& known);

// The parts of `bounds` in which it was measured on at least one CPU, in time order.
[[nodiscard]] std::vector<Interval> known_parts(const Model& model, Quantity quantity, Host host,
                                                Interval bounds);

// Those whose gaps leave the modes of the listed CPUs incomplete, the least important first.
[[nodiscard]] std::vector<ChannelKind> channels_behind_modes(const Model& model);

}  // namespace ringside
