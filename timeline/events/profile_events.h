// What the timeline can be told about samples and their stacks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/ids.h"
#include "base/time.h"
#include "timeline/events/mode.h"

namespace ringside {

// Each event that is sampled has a profile of its own.
enum class ProfileIndex : std::uint8_t {};

// The last is for the stacks that ringside unwinds live, which are no event's profile.
inline constexpr ProfileIndex kUnwoundProfile{UINT8_MAX};

// It comes before the first of the event's samples.
struct ProfileNamed {
    ProfileIndex profile;
    std::string_view event;
    bool is_clock;  // It stands for running time, as cycles do too.
};

// The entries of a call chain that are no addresses. A mode's mark says whose addresses follow.
// All but the last two are perf's. Recordings store these.
enum class ChainMark : std::int64_t {
    kernel = -128,
    user = -512,
    deferred_user = -640,  // A cookie follows, and the addresses come in a later record.
    guest_kernel = -2176,
    guest_user = -2560,
    cut = -4001,     // There were more callers than had been copied.
    broken = -4002,  // No way was found from here to the caller.
};

[[nodiscard]] constexpr std::uint64_t entry_for(ChainMark mark) {
    return static_cast<std::uint64_t>(mark);
}

struct Sample {
    Timestamp time;
    CpuId cpu;
    Task task;
    Mode mode;
    bool follows_time = true;  // False for events such as page faults, which cannot split time.
    std::uint64_t address = 0;
    Bytes chain{};  // As perf has it: 64-bit addresses and marks, innermost first.
    ProfileIndex profile{};
    std::int64_t weight = 1;  // How many events it stands for: its period.

    // Linux 6.1 calls a guest's kernel its user mode. A 64-bit guest's address gives it away.
    [[nodiscard]] Mode true_mode() const {
        return mode == Mode::guest_user && address >> 63U != 0 ? Mode::guest_kernel : mode;
    }
};

// A sample of one of the workload's threads, with its callers. It is told a moment late.
struct StackUnwound {
    Timestamp at;
    Task task{};
    Mode mode = Mode::unknown;
    std::uint64_t address = 0;
    std::vector<std::uint64_t> chain{};
    // If it was in the kernel: the file that its first argument is the descriptor of. That means
    // something only where the chain shows a call that takes one.
    std::string file{};
};

}  // namespace ringside
