#include "timeline/marks/plots.h"

#include <algorithm>

#include "timeline/marks/marks.h"

namespace ringside {

void PlotFigures::add(double value) {
    min = count == 0 ? value : std::min(min, value);
    max = count == 0 ? value : std::max(max, value);
    sum += value;
    ++count;
}

void Plots::add(const PlotPoint& event, Timestamp told) {
    if (!window_.contains(event.time)) {
        return;
    }
    const std::string_view name = event.name.substr(0, Marks::kTextLimit);
    auto place = places_.find(name);
    if (place == places_.end()) {
        if (!limits_.request_room(Limit::plots, totals_.size())) {
            return;
        }
        place = places_.emplace(name, totals_.size()).first;
        totals_.push_back({std::string{name}});
    }
    totals_[place->second].add(event.value);
    limits_.keep_latest(Limit::plot_points, points_,
                        {event.time, place->second, event.value, told});
}

std::vector<PlotFigures> Plots::within(Interval bounds) const {
    std::map<std::size_t, PlotFigures> by_place;
    for (auto point = std::ranges::lower_bound(points_, bounds.start, {}, &Point::told);
         point != points_.end() && point->told <= bounds.end; ++point) {
        by_place[point->plot].add(point->value);
    }
    std::vector<PlotFigures> plots;
    for (const auto& [place, figures] : by_place) {
        plots.push_back(figures);
        plots.back().name = totals_[place].name;
    }
    return plots;
}

}  // namespace ringside
