#include "query/view/program_view_builder.h"

#include <algorithm>
#include <ranges>

#include "timeline/model.h"

namespace ringside {
namespace {

constexpr std::size_t kProgramLanesShown = 4;  // Of zones, and of plots.

std::size_t column_holding(const Grid& grid, Timestamp time) {
    return std::min(static_cast<std::size_t>((time - grid.start) / grid.step), grid.columns - 1);
}

// The columns before the oldest that is kept, if older ones have made way.
Series forgotten_columns(const View& view, bool has_forgotten, Timestamp oldest) {
    Series forgotten(view.grid.columns);
    for (std::size_t column = 0; has_forgotten && column < forgotten.size(); ++column) {
        const Interval inside = view.grid.column(column).within(view.measured);
        forgotten[column] = !inside.empty() && inside.start < oldest ? 1 : 0;
    }
    return forgotten;
}

void draw_zone_span(ZoneLane& lane, Interval shown, const Grid& grid) {
    for (std::size_t column = column_holding(grid, shown.start);
         column < grid.columns && grid.column(column).start < shown.end; ++column) {
        lane.inside[column] += static_cast<float>(
            seconds_of(shown.within(grid.column(column)).length()) / seconds_of(grid.step));
    }
}

// Those with the most time in view, in the order of their first ends, so that none changes place.
std::map<std::size_t, ZoneLane> choose_zone_lanes(View& view, const Zones& zones,
                                                  const auto& spans) {
    std::vector<ZoneFigures> shown(zones.totals().size());
    for (const Zones::Span& span : spans) {
        if (!span.interval.within(view.measured).empty()) {
            shown[span.zone].add(span.interval.length());
        }
    }
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < shown.size(); ++place) {
        if (shown[place].count > 0) {
            places.push_back(place);
        }
    }
    std::ranges::stable_sort(places, std::greater{},
                             [&](std::size_t place) { return shown[place].total; });
    std::map<std::size_t, ZoneLane> lanes;
    for (const std::size_t place : places | std::views::take(kProgramLanesShown)) {
        lanes[place] = {*zones.totals()[place].name, Series(view.grid.columns),
                        shown[place].longest};
    }
    view.program.left_out += places.size() - lanes.size();
    return lanes;
}

void add_zone_lanes(View& view, const Model& model) {
    const auto& all = model.zones.latest_spans();
    if (all.empty()) {
        return;
    }
    const std::ranges::subrange spans{
        std::ranges::lower_bound(all, view.measured.start, {}, &Zones::Span::told), all.end()};
    auto lanes = choose_zone_lanes(view, model.zones, spans);
    for (const Zones::Span& span : spans) {
        const Interval shown = span.interval.within(view.measured);
        if (const auto lane = lanes.find(span.zone); lane != lanes.end() && !shown.empty()) {
            draw_zone_span(lane->second, shown, view.grid);
        }
    }
    std::ranges::move(std::views::values(lanes), std::back_inserter(view.program.zones));
    view.program.zones_forgotten =
        forgotten_columns(view, model.limits[Limit::zone_spans] > 0, all.front().told);
}

// A plot as it is read from its points.
struct PlotColumns {
    std::vector<std::optional<double>> highest;
    std::vector<double> last;
    std::optional<double> earlier{};  // Its last value before the view.

    void add(std::size_t column, double value) {
        highest[column] = std::max(highest[column].value_or(value), value);
        last[column] = value;
    }
};

// A value holds until the next. A column shows the highest that it was given.
PlotLane plot_lane(const View& view, std::string name, const PlotColumns& plot) {
    std::vector<std::optional<double>> values(view.grid.columns);
    std::optional<double> held = plot.earlier;
    PlotLane lane{.name = std::move(name)};
    for (std::size_t column = 0; column < values.size(); ++column) {
        if (plot.highest[column]) {
            values[column] = plot.highest[column];
            held = plot.last[column];
        } else if (!view.grid.column(column).within(view.measured).empty()) {
            values[column] = held;
        }
        lane.floor = std::min(lane.floor, values[column].value_or(0));
    }
    for (const std::optional<double>& value : values) {
        lane.above_floor.push_back(static_cast<float>(value.value_or(lane.floor) - lane.floor));
    }
    lane.latest = held.value_or(0);
    return lane;
}

void add_plot_lanes(View& view, const Model& model) {
    const auto& points = model.plots.latest_points();
    if (points.empty()) {
        return;
    }
    std::vector<bool> is_in_view(model.plots.totals().size());
    for (const Plots::Point& point : points) {
        if (point.time >= view.measured.start && point.time < view.measured.end) {
            is_in_view[point.plot] = true;
        }
    }
    std::map<std::size_t, PlotColumns> plots;
    for (std::size_t place = 0; place < is_in_view.size(); ++place) {
        if (is_in_view[place] && plots.size() < kProgramLanesShown) {
            plots[place] = {std::vector<std::optional<double>>(view.grid.columns),
                            std::vector<double>(view.grid.columns)};
        } else if (is_in_view[place]) {
            ++view.program.left_out;
        }
    }
    for (const Plots::Point& point : points) {
        const auto plot = plots.find(point.plot);
        if (plot != plots.end() && point.time < view.measured.start) {
            plot->second.earlier = point.value;
        } else if (plot != plots.end() && point.time < view.measured.end) {
            plot->second.add(column_holding(view.grid, point.time), point.value);
        }
    }
    for (const auto& [place, plot] : plots) {
        view.program.plots.push_back(plot_lane(view, model.plots.totals()[place].name, plot));
    }
    view.program.plots_forgotten =
        forgotten_columns(view, model.limits[Limit::plot_points] > 0, points.front().told);
}

}  // namespace

void add_program_views(View& view, const Model& model) {
    add_zone_lanes(view, model);
    add_plot_lanes(view, model);
}

}  // namespace ringside
