// Axes and shapes. A place in a chart runs from 0 to 1, rightwards and upwards.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/html/markup.h"
#include "timeline/store/history.h"

namespace ringside {

struct Tick {
    double place;
    std::string label;
};
using Ticks = std::vector<Tick>;

class ChartScale {
public:
    // From zero to a round number.
    static ChartScale linear(double highest);
    static ChartScale logarithmic(double lowest, double highest);

    [[nodiscard]] bool is_logarithmic() const { return low_ > 0; }
    [[nodiscard]] double place_of(double value) const;
    [[nodiscard]] double value_at(double place) const;
    [[nodiscard]] Ticks ticks(std::string_view unit) const;

private:
    ChartScale(double low, double high) : low_(low), high_(high) {}

    double low_;
    double high_;
};

// Its labels count from `origin`, as the times in the report do.
struct TimeAxis {
    Interval shown;
    Timestamp origin;

    [[nodiscard]] double place_of(Timestamp time) const;
    [[nodiscard]] Ticks ticks() const;
};

// "4.250 s", or from a minute on "12:04.250".
[[nodiscard]] std::string format_offset(Duration offset);

// A value that holds from one place to another.
struct ChartStep {
    double from;
    double to;
    double height;
};

// `colour` is a class of the style sheet. Steps come from left to right, and may leave holes.
[[nodiscard]] Html step_area(std::string_view colour, std::span<const ChartStep> steps);
[[nodiscard]] Html step_line(std::string_view colour, std::span<const ChartStep> steps);
[[nodiscard]] Html chart_bar(std::string_view colour, ChartStep bar, std::string_view tooltip);

// Marks the columns in which some `share` is unknown.
[[nodiscard]] Html hatching(const TimeAxis& axis, const Grid& grid, std::span<const float> share);

struct Chart {
    std::string description;  // For those who cannot see it.
    std::string_view style{};
    Ticks across{};  // One with no label is only a line.
    Ticks up{};
    Html shapes{};
    Html hatched{};
};

[[nodiscard]] Html draw_chart(const Chart& chart);

[[nodiscard]] Html legend_item(std::string_view colour, std::string_view meaning);

}  // namespace ringside
