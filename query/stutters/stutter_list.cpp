#include <algorithm>
#include <ranges>

#include "query/stutters/stutter_detail.h"
#include "timeline/model.h"

namespace ringside {
namespace {

constexpr std::size_t kWorstListed = 10;
constexpr std::size_t kSlowdownsListed = 3;

template <class Item>
using Keyed = std::vector<std::pair<StutterKey, const Item*>>;

template <class Item>
Keyed<Item> gather(const Model& model, std::deque<Item> FrameStream::* list, Interval within) {
    const bool of_workload = model.streams.has_workload();
    Keyed<Item> found;
    for (const StreamIndex index : model.streams.indices()) {
        const FrameStream& stream = model.streams[index];
        for (const Item& item : stream.*list) {
            if ((stream.in_workload || stream.step || !of_workload) &&
                !item.interval.within(within).empty()) {
                found.push_back(
                    {{item.interval.start, index, std::is_same_v<Item, Slowdown>}, &item});
            }
        }
    }
    return found;
}

template <class Item>
auto longest_of(Keyed<Item>& items, std::size_t count) {
    std::ranges::stable_sort(items, std::greater{},
                             [](const auto& item) { return item.second->interval.length(); });
    return std::span{items}.first(std::min(items.size(), count));
}

std::vector<std::pair<Cause, Duration>> time_lost_in(const Keyed<Explanation>& stutters) {
    std::map<Cause, Duration> by_cause;
    for (const auto& [key, stutter] : stutters) {
        by_cause[stutter->first.cause] += stutter->first.excess;
        if (stutter->second) {
            by_cause[stutter->second->cause] += stutter->second->excess;
        }
    }
    std::vector<std::pair<Cause, Duration>> lost{by_cause.begin(), by_cause.end()};
    std::ranges::stable_sort(lost, std::greater{}, [](const auto& entry) { return entry.second; });
    return lost;
}

}  // namespace

StutterList list_stutters(const Model& model, Interval within) {
    const auto entry_of = [&](StutterKey key, std::string length, const Explanation& frame) {
        return StutterList::Entry{key, std::move(length), std::max(key.start - within.start, 0ns),
                                  gist_of(facts_of(model, frame).findings.front())};
    };
    Keyed<Explanation> stutters = gather(model, &FrameStream::stutters, within);
    Keyed<Slowdown> slowdowns = gather(model, &FrameStream::slowdowns, within);
    StutterList list{.count = stutters.size(), .lost = time_lost_in(stutters)};
    for (const auto& [key, stutter] : longest_of(stutters, kWorstListed)) {
        list.worst.push_back(
            entry_of(key, whole_milliseconds(stutter->interval.length()), *stutter));
    }
    for (const auto& [key, slowdown] : longest_of(slowdowns, kSlowdownsListed)) {
        const std::string paces =
            fmt::format("{:.0f} to {}", 1000 * seconds_of(slowdown->change.before),
                        whole_milliseconds(slowdown->change.after));
        list.slowdowns.push_back(entry_of(key, paces, slowdown->example));
    }
    return list;
}

std::vector<StutterKey> stutters_in_order(const Model& model, Interval within) {
    std::vector<StutterKey> keys;
    for (const auto& [key, stutter] : gather(model, &FrameStream::stutters, within)) {
        keys.push_back(key);
    }
    std::ranges::sort(keys);
    return keys;
}

}  // namespace ringside
