// A condition on a comparison, such as "p99_ms>+10% or mean_ms=worse".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace ringside {

struct RunComparison;

// One figure against one limit.
struct ChangeTest {
    enum class Subject : std::uint8_t { change, difference, value, verdict };

    std::string figure;
    Subject subject;
    std::string relation;
    double limit = 0;
    std::string verdict{};
};

class ChangeCondition {
public:
    static Result<ChangeCondition> parse(std::string_view text);

    // What met it, if it is met. It fails if the runs lack a figure that would decide.
    [[nodiscard]] Result<std::optional<std::string>> check(const RunComparison& comparison) const;

private:
    std::vector<std::vector<ChangeTest>> alternatives_;  // Met if all of any one hold.
};

}  // namespace ringside
