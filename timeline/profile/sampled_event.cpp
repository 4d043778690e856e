#include "timeline/profile/sampled_event.h"

#include <algorithm>
#include <numeric>

namespace ringside {

std::int64_t SampledEvent::samples() const {
    return std::reduce(counts.values.begin(), counts.values.end());
}

ProfileIndex main_profile_of(std::span<const SampledEvent> events) {
    const auto main = std::ranges::max_element(events, {}, [](const SampledEvent& event) {
        const std::int64_t samples = event.samples();
        return std::pair{event.is_clock, event.is_clock ? samples : std::min(samples, 1L)};
    });
    return static_cast<ProfileIndex>(main - events.begin());
}

}  // namespace ringside
