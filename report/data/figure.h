// One number of a report, by the name that --fail-if has for it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "query/summary/summary.h"

namespace ringside {

struct FigureReading {
    std::optional<double> value{};
    bool has_gaps = false;  // What was not seen could have changed it.
};

struct NamedFigure {
    std::string name;
    // The stream is null where there are no frames.
    std::function<FigureReading(const Summary&, const StreamSummary*)> read;
    std::optional<Duration> unit{};                                  // If it is a time.
    std::string advice = "see `frames` and `health` in the report";  // For when it is not known.
};

// The name is in lower case.
[[nodiscard]] Result<NamedFigure> figure_named(std::string_view name);

}  // namespace ringside
