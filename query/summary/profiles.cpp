#include "query/summary/profiles.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "timeline/profile/stack_table.h"
#include "timeline/store/sample_key.h"

namespace ringside {
namespace {

using TalliesByFunction = std::map<std::pair<std::string, Mode>, Tally>;

EventProfile profile_of(const std::string& event, const TalliesByFunction& tallies) {
    EventProfile profile{event};
    for (const auto& [function, tally] : tallies) {
        profile.functions.push_back(
            {function.first, function.second, tally.count, tally.time.count()});
        profile.weight += tally.time.count();
    }
    std::ranges::stable_sort(profile.functions, std::greater{}, &HotFunction::weight);
    return profile;
}

// page_faults, page-faults and page-faults:u are all the same.
std::string plain_event_name(std::string_view name) {
    std::string plain = lower_case(name.substr(0, name.find(':')));
    std::ranges::replace(plain, '_', '-');
    return plain;
}

}  // namespace

double EventProfile::share_of(const HotFunction& function) const {
    return static_cast<double>(function.weight) / static_cast<double>(std::max(weight, 1L));
}

void EventProfile::shorten(std::size_t count) {
    TalliesByFunction rest;
    for (; functions.size() > count; functions.pop_back()) {
        const HotFunction& last = functions.back();
        rest[{std::string{kOtherFunctions}, last.mode}] += {last.samples, Duration{last.weight}};
    }
    std::ranges::move(profile_of(event, rest).functions, std::back_inserter(functions));
}

std::vector<ProfileIndex> order_of_profiles(std::span<const SampledEvent> events) {
    const ProfileIndex main = main_profile_of(events);
    std::vector<ProfileIndex> order;
    for (std::size_t position = 0; position < events.size(); ++position) {
        const auto profile = static_cast<ProfileIndex>(position);
        order.insert(profile == main ? order.begin() : order.end(), profile);
    }
    return order;
}

std::vector<EventProfile> profiles_in(const StackTable& table, const Tallies& tallies,
                                      std::span<const SampledEvent> events) {
    std::map<ProfileIndex, TalliesByFunction> by_profile;
    for (const auto& [id, tally] : tallies.of(TallyKind::stack)) {
        if (const SampleKey key = SampleKey::of(id);
            tally.count > 0 && key.profile != kUnwoundProfile) {
            const Stack& stack = table.stacks[key.stack];
            by_profile[key.profile][{table.name_of(stack), stack.mode}] += tally;
        }
    }
    std::vector<EventProfile> profiles;
    for (const ProfileIndex profile : order_of_profiles(events)) {
        profiles.push_back(profile_of(events[number(profile)].name, by_profile[profile]));
    }
    return profiles;
}

Result<std::size_t> find_event(std::span<const std::string> names, std::string_view wanted) {
    auto found = std::ranges::find(names, wanted);
    if (found == names.end()) {
        found = std::ranges::find(names, plain_event_name(wanted), plain_event_name);
    }
    if (found != names.end()) {
        return static_cast<std::size_t>(found - names.begin());
    }
    return fail("there is no profile of '{}'; {}", wanted,
                names.empty() ? "nothing was sampled"
                              : "the events are " + list_names(names, std::identity{}));
}

}  // namespace ringside
