// Values that programs give over time, such as the length of a queue.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "timeline/events/events.h"
#include "timeline/events/program_events.h"
#include "timeline/store/limits.h"
#include "timeline/store/time_window.h"

namespace ringside {

struct PlotFigures {
    std::string name;
    std::int64_t count = 0;
    double min = 0;
    double max = 0;
    double sum = 0;

    void add(double value);
    [[nodiscard]] double mean() const { return sum / static_cast<double>(count); }
};

class Plots {
public:
    struct Point {
        Timestamp time;
        std::size_t plot;  // Its place in totals().
        double value;
        Timestamp told;
    };

    Plots(const TimeWindow& window, LimitsReached& limits) : window_(window), limits_(limits) {}

    void apply(const PlotPoint& event) { add(event, event.time); }
    void apply(const ValuePlotted& event) {
        add({event.at, event.name, event.value}, window_.elapsed().end);
    }

    // Of the whole window, in the order of their first values.
    [[nodiscard]] const std::vector<PlotFigures>& totals() const { return totals_; }
    // Those that were told values inside `bounds`, ends included.
    [[nodiscard]] std::vector<PlotFigures> within(Interval bounds) const;
    [[nodiscard]] const std::deque<Point>& latest_points() const { return points_; }

private:
    void add(const PlotPoint& event, Timestamp told);

    const TimeWindow& window_;
    LimitsReached& limits_;
    std::map<std::string, std::size_t, std::less<>> places_;
    std::vector<PlotFigures> totals_;
    std::deque<Point> points_;
};

}  // namespace ringside
