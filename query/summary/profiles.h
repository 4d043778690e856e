// Where a domain's samples fell, for each event. The report, the HUD and the exports read this.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "timeline/profile/sampled_event.h"
#include "timeline/store/tallies.h"

namespace ringside {

struct StackTable;

inline constexpr std::string_view kOtherFunctions = "[other functions]";

struct HotFunction {
    std::string name;
    Mode mode;
    std::int64_t samples;
    std::int64_t weight;  // The sum of their periods.
};

struct EventProfile {
    std::string event;
    std::vector<HotFunction> functions{};  // Heaviest first.
    std::int64_t weight = 0;

    [[nodiscard]] double share_of(const HotFunction& function) const;

    // Sums all but the first `count` functions into one last entry for each mode.
    void shorten(std::size_t count);
};

// One for each of `events`, with the main one first.
[[nodiscard]] std::vector<EventProfile> profiles_in(const StackTable& table, const Tallies& tallies,
                                                    std::span<const SampledEvent> events);

// The places in `events` in that same order.
[[nodiscard]] std::vector<ProfileIndex> order_of_profiles(std::span<const SampledEvent> events);

// The name as it was recorded, or that name without its modifiers. The error lists them all.
[[nodiscard]] Result<std::size_t> find_event(std::span<const std::string> names,
                                             std::string_view wanted);

}  // namespace ringside
