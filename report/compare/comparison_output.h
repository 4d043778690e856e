// A comparison as text, JSON or CSV. docs/compare.md defines every key.
#pragma once

#include <string>

#include "report/compare/comparison.h"
#include "report/data/document.h"

namespace ringside {

[[nodiscard]] Document comparison_document(const RunComparison& comparison);

[[nodiscard]] std::string text_comparison(const RunComparison& comparison);
[[nodiscard]] std::string json_comparison(const RunComparison& comparison);

// One row for each figure, part, finding and warning.
[[nodiscard]] std::string csv_comparison(const RunComparison& comparison);

}  // namespace ringside
