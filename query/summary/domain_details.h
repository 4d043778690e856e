// What a domain's tallies say, by name and largest first. The report and the HUD both read this.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "query/knowledge.h"
#include "timeline/events/mode.h"
#include "timeline/store/indices.h"
#include "timeline/store/tallies.h"

namespace ringside {

struct CounterState;
struct DomainState;
struct StackTable;

struct NamedTally {
    std::string name;
    Tally tally;
};

struct Delay {
    DomainIndex holder;
    std::string name;
    std::optional<std::string> id;  // Only a domain has one.
    Duration wait;
};

struct HotFunction {
    std::string name;
    Mode mode;
    std::int64_t samples;
};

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

[[nodiscard]] std::vector<NamedTally> named_tallies(const std::deque<std::string>& names,
                                                    const Tallies& tallies, TallyKind kind);

// What held a CPU, if that was no domain.
[[nodiscard]] std::string name_of_holder(DomainIndex holder);

// `domains` is the model's table, or a snapshot's.
[[nodiscard]] std::vector<Delay> delays_in(const auto& domains, Tallies tallies,
                                           const Known& known) {
    if (!known[Quantity::all_quotas]) {
        tallies.rekey<DomainIndex>(TallyKind::delay, [](DomainIndex holder) {
            return holder == kIdleHolder ? kUnknownHolder : holder;
        });
    }
    std::vector<Delay> delays;
    for (const auto& [key, tally] : tallies.of(TallyKind::delay)) {
        const auto holder = static_cast<DomainIndex>(key.id);
        if (tally.time > 0ns && is_domain(holder)) {
            delays.push_back({holder, domains[holder].name, domains[holder].id, tally.time});
        } else if (tally.time > 0ns) {
            delays.push_back({holder, name_of_holder(holder), std::nullopt, tally.time});
        }
    }
    std::ranges::stable_sort(delays, std::greater{}, &Delay::wait);
    return delays;
}

[[nodiscard]] std::vector<HotFunction> functions_in(const StackTable& table,
                                                    const Tallies& tallies);
[[nodiscard]] std::vector<CounterValue> counters_in(const DomainState& domain,
                                                    const Tallies& tallies,
                                                    std::span<const CounterState> counters,
                                                    const Known& known);
[[nodiscard]] std::vector<DerivedValue> derive(std::span<const CounterValue> counters);

}  // namespace ringside
