// A comparison in plain sentences, and the way in which its numbers are written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/compare/comparison.h"

namespace ringside {

// The verdict that matters most, and then why.
[[nodiscard]] std::vector<std::string> findings_of(const RunComparison& comparison);

[[nodiscard]] std::string describe_method(const RunComparison& comparison);

// "16.7 ms", "3.2 GiB", or "-" if it is not known.
[[nodiscard]] std::string format_amount(std::optional<double> amount, std::string_view unit);

// "+10.5%".
[[nodiscard]] std::string format_change(std::optional<double> share);

// A figure's label, with the unit of work where it has one.
[[nodiscard]] std::string label_of(RunFigure figure, WorkUnit per);

}  // namespace ringside
