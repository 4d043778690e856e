// The groups of events that share one ring on each CPU, and so are lost together.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/enum_array.h"

namespace ringside {

// Recordings store these numbers: add new ones at the end.
enum class ChannelKind : std::uint8_t {
    sched,
    irq,
    gpu,
    samples,
    tasks,  // Forks, names and exits. Always open, so that no pause or flood costs a name.
    kvm,
    xen,  // Not perf's rings, but Xen's own trace buffers.
    frames,
    profiles,  // The events of --sample, whose floods must not cost the clock's samples.
    waits,     // Disk requests, reclaim and stops.
    count
};

struct ChannelSpec {
    std::string_view name;
    // Its place in lists, from 1. With none, users cannot leave it out or pause it.
    int listed_at = 0;
    // When there are too many records or too few descriptors, 1 is given up first. 0 never is.
    int shed_at = 0;
    // Of each CPU's ring. 2 MiB holds about 25 ms of the fastest switching that a CPU can do.
    std::size_t ring_kibibytes = 0;
    std::size_t own_ring_kibibytes = 0;  // The same without rights.
    // Not every machine has a GPU, guests or frames, so the lack of some is no fault.
    bool may_be_absent = false;
};

inline constexpr auto kChannels = table_of<ChannelKind, ChannelSpec>({
    {.name = "sched",
     .listed_at = 1,
     .shed_at = 7,
     .ring_kibibytes = 2048,
     .own_ring_kibibytes = 256},
    // Threads that end at once interrupt each other to flush their TLBs, while the reader waits.
    {.name = "irq", .listed_at = 2, .shed_at = 3, .ring_kibibytes = 2048},
    {.name = "gpu", .listed_at = 4, .shed_at = 6, .ring_kibibytes = 256, .may_be_absent = true},
    {.name = "samples",
     .listed_at = 5,
     .shed_at = 5,
     .ring_kibibytes = 128,
     .own_ring_kibibytes = 32},
    // Thousands of threads that end at once leave their records faster than a reader gets a CPU.
    {.name = "tasks", .ring_kibibytes = 1024, .own_ring_kibibytes = 256},
    {.name = "kvm", .listed_at = 3, .shed_at = 4, .ring_kibibytes = 1024, .may_be_absent = true},
    {.name = "xen"},
    {.name = "frames", .listed_at = 6, .ring_kibibytes = 128, .may_be_absent = true},
    {.name = "profiles", .shed_at = 1, .ring_kibibytes = 512, .own_ring_kibibytes = 256},
    {.name = "waits", .listed_at = 7, .shed_at = 2, .ring_kibibytes = 512},
});

consteval bool are_distinct(int ChannelSpec::* rank) {
    return std::ranges::all_of(kChannels.values, [rank](const ChannelSpec& channel) {
        return channel.*rank == 0 || std::ranges::count(kChannels.values, channel.*rank, rank) == 1;
    });
}
static_assert(are_distinct(&ChannelSpec::listed_at) && are_distinct(&ChannelSpec::shed_at),
              "two channels have the same place");

inline constexpr auto kChannelNames = kChannels.column(&ChannelSpec::name);

// Those that a user can ask for, pause and resume.
[[nodiscard]] std::vector<ChannelKind> user_channels();

[[nodiscard]] std::vector<ChannelKind> channels_in_shedding_order();

}  // namespace ringside
