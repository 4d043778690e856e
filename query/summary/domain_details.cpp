#include "query/summary/domain_details.h"

#include <algorithm>

namespace ringside {

std::vector<NamedTally> named_tallies(const std::deque<std::string>& names, const Tallies& tallies,
                                      TallyKind kind) {
    std::vector<NamedTally> named;
    for (const auto& [key, tally] : tallies.of(kind)) {
        if (tally.count > 0 || tally.time > 0ns) {
            named.push_back({names[key.id], tally});
        }
    }
    std::ranges::stable_sort(named, std::greater{}, [](const NamedTally& entry) {
        return std::pair{entry.tally.time, entry.tally.count};
    });
    return named;
}

std::string name_of_holder(DomainIndex holder) {
    if (holder == kIdleHolder) {
        return "idle";
    }
    return holder == kQuotaHolder ? "throttled" : "unknown";
}

}  // namespace ringside
