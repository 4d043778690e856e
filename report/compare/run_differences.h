// What makes a comparison unfair: another machine, other settings, or a flaw in a run.
#pragma once

#include <string>
#include <vector>

#include "report/compare/comparison.h"

namespace ringside {

// Whole sentences.
[[nodiscard]] std::vector<std::string> warnings_about(const RunComparison& comparison);

}  // namespace ringside
