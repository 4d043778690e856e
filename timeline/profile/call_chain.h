// Reads a sample's call chain, as perf has it, into its callers.
#pragma once

#include <optional>
#include <vector>

#include "timeline/events/profile_events.h"

namespace ringside {

struct CallChain {
    struct Caller {
        Mode mode;
        std::uint64_t address;  // Inside the call, and not after it.
    };

    std::vector<Caller> callers;      // Innermost first.
    std::optional<ChainMark> flaw{};  // Why it ends early, if that is known.

    // It keeps its memory from one sample to the next.
    void read(const Sample& sample);
};

}  // namespace ringside
