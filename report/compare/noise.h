// How large a difference chance alone would make. docs/compare.md has the method.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/enum_array.h"

namespace ringside {

enum class ChangeVerdict : std::uint8_t { better, worse, same, unclear, count };

inline constexpr auto kChangeVerdictNames =
    names_of<ChangeVerdict>({"better", "worse", "same", "unclear"});

[[nodiscard]] double mean_of_values(std::span<const double> values);

// Half the width of the 99 % interval for the difference of the two means. There are at least
// three values in all. With so few that the interval says little, `assumed` stands in for it.
[[nodiscard]] double margin_from_runs(std::span<const double> a, std::span<const double> b,
                                      double assumed);

// The standard deviation of the differences between blocks, about that of the whole runs.
[[nodiscard]] double scatter_of_blocks(std::span<const double> differences, double whole);

// Half the width of the 99 % interval for a difference whose blocks have that scatter.
[[nodiscard]] double margin_from_blocks(double scatter, std::size_t blocks);

// The same for the difference of two counts of rare events, which add up to `total`.
[[nodiscard]] double margin_of_counts(double total);

// For an amount of which less is better. It is the same if it cannot be off by over `tolerance`.
[[nodiscard]] ChangeVerdict verdict_on(double difference, double margin, double tolerance);

// To the digits that a report has.
[[nodiscard]] inline bool are_equal_amounts(double a, double b) {
    return std::abs(b - a) <= 1e-4 * a;
}

[[nodiscard]] inline bool is_change(ChangeVerdict verdict) {
    return verdict == ChangeVerdict::better || verdict == ChangeVerdict::worse;
}

}  // namespace ringside
