// What held a domain's threads up, and its memory and disk traffic.
#pragma once

#include <optional>
#include <vector>

#include "query/knowledge.h"
#include "timeline/store/domains.h"
#include "timeline/store/wait_tallies.h"

namespace ringside {

// The first two are the wait for a CPU, divided.
enum class OffCpuReason : std::uint8_t { cpu, throttled, io, memory, gpu, stopped, count };

inline constexpr auto kOffCpuReasonNames =
    names_of<OffCpuReason>({"cpu", "throttled", "io", "memory", "gpu", "stopped"});

struct WaitBucket {
    std::optional<Duration> up_to;  // None for the last.
    std::int64_t count;
};

struct DiskTraffic {
    std::int64_t read_bytes;
    std::int64_t written_bytes;
};

struct Pressure {
    Duration stalled;
    Duration known;  // The time that readings cover.

    [[nodiscard]] double share() const { return seconds_of(stalled) / seconds_of(known); }
};
using Pressures = EnumArray<Resource, std::optional<Pressure>>;

struct OffCpuSummary {
    EnumArray<OffCpuReason, std::optional<Duration>> times{};  // Added up over threads.
    std::optional<Duration> making_room{};  // Reclaim and compaction, on a CPU or off it.
    std::optional<std::vector<WaitBucket>> wait_histogram{};
    std::optional<std::int64_t> memory_bytes{};
    std::optional<std::int64_t> peak_memory_bytes{};
    std::optional<DiskTraffic> traffic{};
    Pressures pressure{};
};

[[nodiscard]] Pressures pressures_in(const Tallies& tallies);
[[nodiscard]] OffCpuSummary off_cpu_of(const DomainState& domain, const Known& known);

}  // namespace ringside
