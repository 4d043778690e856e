// The keys under which a domain's tallies say what held its threads up.
#pragma once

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

}  // namespace ringside
