// What --step asks for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/time.h"

namespace ringside {

struct StepRequest {
    static Result<StepRequest> parse(std::string_view text);

    [[nodiscard]] bool is_usdt() const { return !provider.empty(); }

    std::string text;    // As it was given.
    std::string name;    // In reports.
    std::string file{};  // Empty for any of the workload's.
    std::string function{};
    std::string provider{};
    std::string begin{};
    std::string end{};
};

struct StepOptions {
    std::vector<StepRequest> requests{};
    Duration threshold = 10ms;
    std::vector<std::string> command{};  // If the workload has yet to run it.
};

}  // namespace ringside
