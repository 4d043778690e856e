// A condition on a report, such as "p99_ms>20 or stutters>=3".
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "query/summary/summary.h"
#include "report/data/figure.h"

namespace ringside {

class Condition {
public:
    static Result<Condition> parse(std::string_view text);

    // What met it, if it is met. It fails if the report lacks a figure that would decide.
    [[nodiscard]] Result<std::optional<std::string>> check(const Summary& summary) const;

private:
    struct Comparison {
        NamedFigure figure;
        std::string relation;
        double limit;
    };

    static Result<Comparison> parse_comparison(std::string_view text);

    std::vector<std::vector<Comparison>> alternatives_;  // Met if all of any one hold.
};

// For the words and signs that join the parts of a condition.
[[nodiscard]] std::vector<std::string> split_at_any(
    std::string text, std::initializer_list<std::string_view> separators);

}  // namespace ringside
