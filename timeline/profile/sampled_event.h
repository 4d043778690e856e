// An event that has a profile, and how often it was sampled on the whole machine.
#pragma once

#include <span>
#include <string>

#include "timeline/events/profile_events.h"

namespace ringside {

struct SampledEvent {
    std::string name = "cpu-clock";
    bool is_clock = true;
    EnumArray<Mode, std::int64_t> counts{};  // By the modes that their records gave.
    std::int64_t latest_weight = 0;
    bool has_even_weights = true;

    [[nodiscard]] std::int64_t samples() const;
};

// The profile that is meant where none is named: the fullest of those of running time or, without
// any, the first that has samples. `events` is by ProfileIndex.
[[nodiscard]] ProfileIndex main_profile_of(std::span<const SampledEvent> events);

}  // namespace ringside
