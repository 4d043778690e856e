// What to say when a warm-up has left nothing to measure.
#pragma once

#include <optional>
#include <string>

#include "timeline/model.h"

namespace ringside {

// Nothing if there was none, or if it ended in time.
[[nodiscard]] inline std::optional<std::string> explain_endless_warm_up(const Model& model) {
    const TimeWindow& window = model.window;
    const std::optional<Timestamp> first = window.first_event();
    if (!first || window.warm_up() == 0ns || !window.elapsed().empty()) {
        return std::nullopt;
    }
    return fmt::format(
        "the warm-up of {} leaves nothing of the {} that was measured; shorten --warm-up",
        format_duration(window.warm_up()),
        format_duration(Interval{*first, window.elapsed().end}.length()));
}

}  // namespace ringside
