#include "report/compare/noise.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace ringside {
namespace {

constexpr double kNormalQuantile = 2.576;

// Of Student's t, for 99 % on both sides. Beyond the table, the series is right to 0.01.
double student_quantile(std::size_t freedom) {
    constexpr std::array kFirst{63.657, 9.925, 5.841, 4.604, 4.032,
                                3.707,  3.499, 3.355, 3.250, 3.169};
    if (freedom <= kFirst.size()) {
        return kFirst.at(freedom - 1);
    }
    const auto degrees = static_cast<double>(freedom);
    return kNormalQuantile + 4.917 / degrees + 8.835 / (degrees * degrees);
}

double squares_about(std::span<const double> values, double centre) {
    double sum = 0;
    for (const double value : values) {
        sum += (value - centre) * (value - centre);
    }
    return sum;
}

}  // namespace

double mean_of_values(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double margin_from_runs(std::span<const double> a, std::span<const double> b, double assumed) {
    const std::size_t freedom = a.size() + b.size() - 2;
    const double variance =
        (squares_about(a, mean_of_values(a)) + squares_about(b, mean_of_values(b))) /
        static_cast<double>(freedom);
    const double error = std::sqrt(variance / static_cast<double>(a.size()) +
                                   variance / static_cast<double>(b.size()));
    return std::min(student_quantile(freedom) * error,
                    std::max(assumed, student_quantile(4) * error));
}

double scatter_of_blocks(std::span<const double> differences, double whole) {
    return std::sqrt(squares_about(differences, whole) /
                     static_cast<double>(differences.size() - 1));
}

double margin_from_blocks(double scatter, std::size_t blocks) {
    return student_quantile(blocks - 1) * scatter / std::sqrt(static_cast<double>(blocks));
}

double margin_of_counts(double total) {
    return kNormalQuantile * std::sqrt(total);
}

ChangeVerdict verdict_on(double difference, double margin, double tolerance) {
    if (std::abs(difference) > margin) {
        return difference > 0 ? ChangeVerdict::worse : ChangeVerdict::better;
    }
    return std::abs(difference) + margin <= tolerance ? ChangeVerdict::same
                                                      : ChangeVerdict::unclear;
}

}  // namespace ringside
