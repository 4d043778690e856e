#include "widgets/panels/brief_rows.h"

#include <algorithm>
#include <numeric>

namespace ringside {
namespace {

constexpr std::size_t kBriefRows = 4;

// In CPUs, on average over the view.
constexpr float kLoadToEnter = 0.04F;
constexpr float kLoadToStay = 0.01F;

float load_of(const DomainLane& domain, const View& view) {
    const float run = std::reduce(domain.run.begin(), domain.run.end()) /
                      static_cast<float>(std::max<std::size_t>(domain.run.size(), 1));
    const auto user = std::ranges::find(view.gpu_users, domain.slot, &GpuUser::slot);
    return domain.is_workload ? std::numeric_limits<float>::infinity()
                              : run + (user == view.gpu_users.end() ? 0 : user->busy.value_or(0));
}

}  // namespace

void review_brief_rows(std::vector<std::string>& keys, const View& view) {
    const auto load_at = [&view](const std::string& key) {
        const auto domain = std::ranges::find(view.domains, key, &DomainLane::key);
        return domain == view.domains.end() ? -1 : load_of(*domain, view);
    };
    const bool is_last_row = keys.size() == 1;
    std::erase_if(keys, [&](const std::string& key) {
        return load_at(key) < (is_last_row ? 0 : kLoadToStay);
    });
    for (const DomainLane& domain : view.domains) {
        const float load = load_of(domain, view);
        if (std::ranges::count(keys, domain.key) != 0 || (load < kLoadToEnter && !keys.empty())) {
            continue;
        }
        if (keys.size() < kBriefRows) {
            keys.insert(domain.is_workload ? keys.begin() : keys.end(), domain.key);
        } else if (const auto weakest = std::ranges::min_element(keys, {}, load_at);
                   load > 2 * load_at(*weakest)) {
            *weakest = domain.key;
        }
    }
}

}  // namespace ringside
