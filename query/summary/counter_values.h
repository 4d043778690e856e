// What a domain's tallies say of each counter. The report and the HUD both read this.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "query/knowledge.h"
#include "timeline/store/tallies.h"

namespace ringside {

struct CounterState;
struct DomainState;

struct CounterValue {
    std::string name;
    std::string meaning;
    std::string unit;
    std::optional<std::int64_t> value;  // Scaled up, if it was not always counted.
    std::optional<double> running_fraction;
    Duration open;
    bool is_level = false;
};

// A ratio of two counters, such as instructions_per_cycle.
struct DerivedValue {
    std::string name;
    double value;
};

[[nodiscard]] std::vector<CounterValue> counters_in(const DomainState& domain,
                                                    const Tallies& tallies,
                                                    std::span<const CounterState> counters,
                                                    const Known& known);
[[nodiscard]] std::vector<DerivedValue> derive(std::span<const CounterValue> counters);

}  // namespace ringside
