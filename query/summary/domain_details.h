// What a domain's tallies say, by name and largest first. The report and the HUD both read this.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "query/knowledge.h"
#include "timeline/store/indices.h"
#include "timeline/store/tallies.h"

namespace ringside {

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

}  // namespace ringside
