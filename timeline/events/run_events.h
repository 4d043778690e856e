// What the timeline can be told about the run itself: what ran, when, and on what.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/enum_array.h"
#include "base/ids.h"

namespace ringside {

// What is empty or zero is not known, and leaves what has been told before.
struct RunDescribed {
    std::vector<std::string> command{};
    std::int64_t started = 0;  // In seconds since 1970, UTC.
    std::string cpu{};
    std::string kernel{};
    std::int64_t memory_bytes = 0;
};

// Recordings store these numbers.
enum class GraphicsTrait : std::uint8_t { present_mode, driver, renderer, count };

// What the layer or the shim has learnt of how a process draws.
struct GraphicsDescribed {
    Pid pid = kNoPid;
    GraphicsTrait trait{};
    std::string value{};
};

}  // namespace ringside
