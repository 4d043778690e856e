#include "timeline/marks/zones.h"

#include <algorithm>

#include "timeline/marks/marks.h"

namespace ringside {

void ZoneFigures::add(Duration length) {
    ++count;
    total += std::min(length, Duration::max() - total);
    longest = std::max(longest, length);
}

void Zones::apply(const ZoneEnded& event) {
    if (!window_.contains(event.interval.end)) {
        return;
    }
    const std::string_view name = std::string_view{event.name}.substr(0, Marks::kTextLimit);
    auto place = places_.find(name);
    if (place == places_.end()) {
        if (!limits_.request_room(Limit::zones, totals_.size())) {
            return;
        }
        place = places_.emplace(name, totals_.size()).first;
        totals_.push_back({std::make_shared<const std::string>(name)});
    }
    const Interval inside = event.interval.within(window_.bounds());
    totals_[place->second].add(inside.length());
    limits_.keep_latest(
        Limit::zone_spans, spans_,
        {inside, window_.elapsed().end, place->second, event.is_relayed ? kNoTid : event.task.tid});
}

std::shared_ptr<const std::string> Zones::shared_name(std::string_view name) const {
    name = name.substr(0, Marks::kTextLimit);
    const auto place = places_.find(name);
    return place == places_.end() ? std::make_shared<const std::string>(name)
                                  : totals_[place->second].name;
}

std::vector<ZoneFigures> Zones::within(Interval bounds) const {
    std::map<std::size_t, ZoneFigures> by_place;
    for (auto span = std::ranges::lower_bound(spans_, bounds.start, {}, &Span::told);
         span != spans_.end() && span->told <= bounds.end; ++span) {
        by_place[span->zone].add(span->interval.length());
    }
    std::vector<ZoneFigures> zones;
    for (const auto& [place, figures] : by_place) {
        zones.push_back(figures);
        zones.back().name = totals_[place].name;
    }
    return zones;
}

}  // namespace ringside
