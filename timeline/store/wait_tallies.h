// The keys under which a domain's tallies say what held its threads up.
#pragma once

#include <array>

#include "timeline/events/wait_events.h"
#include "timeline/store/tallies.h"

namespace ringside {

// Why a thread that has work to do is asleep.
enum class HoldUp : std::uint8_t { io, memory, stopped, count };

[[nodiscard]] constexpr TallyKey tally_key_of(HoldUp hold_up) {
    return {TallyKind::hold_up, number(hold_up)};
}

[[nodiscard]] constexpr TallyKey tally_key_of(Resource resource) {
    return {TallyKind::pressure, number(resource)};
}

// Reclaiming and compacting, on a CPU or off it.
inline constexpr TallyKey kMakingRoom{TallyKind::making_room, 0};

// These count bytes.
inline constexpr TallyKey kReadFromDisk{TallyKind::disk_traffic, 0};
inline constexpr TallyKey kWrittenToDisk{TallyKind::disk_traffic, 1};

// The longest wait for a CPU in each bucket of the histogram. One more bucket takes the rest.
inline constexpr std::array<Duration, 6> kWaitBuckets{10us, 100us, 1ms, 10ms, 100ms, 1s};

[[nodiscard, gnu::always_inline]] constexpr TallyKey bucket_for_wait(Duration wait) {
    std::uint32_t bucket = 0;
    for (const Duration longest : kWaitBuckets) {
        bucket += wait > longest ? 1U : 0U;
    }
    return {TallyKind::wait_length, bucket};
}

}  // namespace ringside
