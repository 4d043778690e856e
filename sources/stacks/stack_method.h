// How the workload's stacks are taken.
#pragma once

#include "base/enum_array.h"

namespace ringside {

enum class StackMethod : std::uint8_t {
    automatic,  // Unwound, at a rate that costs little.
    off,
    frame_pointers,
    unwound,  // As often as the clock is sampled.
    count
};

inline constexpr auto kStackMethodNames = names_of<StackMethod>({"auto", "off", "fp", "dwarf"});

}  // namespace ringside
