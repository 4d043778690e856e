#include "report/html/charts.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ringside {
namespace {

constexpr double kChartUnits = 1000;  // Across and up.
constexpr double kMostTicks = 5;
constexpr std::array kRoundFactors{1.0, 2.0, 5.0, 10.0};

long x_of(double place) {
    return std::lround(kChartUnits * std::clamp(place, 0.0, 1.0));
}

long y_of(double place) {
    return x_of(1 - place);
}

double power_of_ten_below(double value) {
    return std::pow(10.0, std::floor(std::log10(value)));
}

// The next of 1, 2, 5, 10 and so on.
double round_above(double value) {
    const double power = power_of_ten_below(value);
    for (const double factor : kRoundFactors) {
        if (factor * power >= value * (1 - 1e-9)) {
            return factor * power;
        }
    }
    return 10 * power;
}

std::vector<double> logarithmic_marks(double low, double high) {
    const double decades = std::log10(high / low);
    std::vector<double> values;
    double value = round_above(low);
    while (value <= high) {
        const bool is_power = value < 1.5 * power_of_ten_below(value * 1.01);
        if (decades < 2 || is_power) {
            values.push_back(value);
        }
        value = round_above(value * 1.5);
    }
    return values;
}

Duration tick_period_for(Duration length) {
    const double least = seconds_of(length) / kMostTicks;
    double period = round_above(least);
    if (least > 10) {
        constexpr std::array kClockSteps{15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0};
        const auto* step = std::ranges::lower_bound(kClockSteps, least);
        period = step != kClockSteps.end() ? *step : 3600 * round_above(std::ceil(least / 3600));
    }
    return std::max(Duration{std::llround(period * 1e9)}, 1ns);
}

std::string tick_label(Duration offset, Duration period) {
    if (period >= 1h) {
        return fmt::format("{} h", offset / 1h);
    }
    return period >= 1min ? fmt::format("{} min", offset / 1min)
                          : fmt::format("{:.9g} s", seconds_of(offset));
}

// With `is_closed`, each stretch between holes starts and ends on the floor.
Html step_path(std::span<const ChartStep> steps, bool is_closed) {
    Html path;
    for (std::size_t index = 0; index < steps.size(); ++index) {
        const ChartStep& step = steps[index];
        const bool starts = index == 0 || x_of(steps[index - 1].to) != x_of(step.from);
        const bool ends = index + 1 == steps.size() || x_of(steps[index + 1].from) != x_of(step.to);
        if (starts) {
            path += html("M{} {}V{}", x_of(step.from), y_of(is_closed ? 0 : step.height),
                         y_of(step.height));
        } else if (y_of(steps[index - 1].height) != y_of(step.height)) {
            path += html("H{}V{}", x_of(step.from), y_of(step.height));
        }
        if (ends) {
            path += html("H{}V{}", x_of(step.to), y_of(is_closed ? 0 : step.height));
        }
    }
    return path;
}

}  // namespace

ChartScale ChartScale::linear(double highest) {
    const double top = highest > 0 ? highest : 1;
    const double step = round_above(top / kMostTicks);
    return {0, step * std::ceil(top / step)};
}

ChartScale ChartScale::logarithmic(double lowest, double highest) {
    return {lowest / 1.25, highest * 1.1};
}

double ChartScale::place_of(double value) const {
    const double place = is_logarithmic()
                             ? std::log(std::max(value, low_) / low_) / std::log(high_ / low_)
                             : value / high_;
    return std::clamp(place, 0.0, 1.0);
}

double ChartScale::value_at(double place) const {
    return is_logarithmic() ? low_ * std::pow(high_ / low_, place) : place * high_;
}

Ticks ChartScale::ticks(std::string_view unit) const {
    std::vector<double> values;
    if (is_logarithmic()) {
        values = logarithmic_marks(low_, high_);
    } else {
        const double step = round_above(high_ / kMostTicks);
        for (int count = 0; count * step <= high_ * (1 + 1e-9); ++count) {
            values.push_back(count * step);
        }
    }
    Ticks ticks;
    for (const double value : values) {
        const bool is_seconds = unit == " ms" && value >= 1000;
        ticks.push_back({place_of(value), is_seconds ? fmt::format("{:g} s", value / 1000)
                                                     : fmt::format("{:g}{}", value, unit)});
    }
    return ticks;
}

double TimeAxis::place_of(Timestamp time) const {
    const double place = seconds_of(time - shown.start) / seconds_of(std::max(shown.length(), 1ns));
    return std::clamp(place, 0.0, 1.0);
}

Ticks TimeAxis::ticks() const {
    Ticks ticks;
    if (shown.empty()) {
        return ticks;
    }
    const Duration period = tick_period_for(shown.length());
    for (Duration offset = (shown.start - origin + period - 1ns) / period * period;
         origin + offset <= shown.end; offset += period) {
        ticks.push_back({place_of(origin + offset), tick_label(offset, period)});
    }
    return ticks;
}

std::string format_offset(Duration offset) {
    if (offset < 1min) {
        return fmt::format("{:.3f} s", seconds_of(offset));
    }
    return fmt::format("{}:{:02}.{:03}", offset / 1min, offset % 1min / 1s, offset % 1s / 1ms);
}

Html step_area(std::string_view colour, std::span<const ChartStep> steps) {
    return html(R"(<path class="{}" d="{}"/>)", colour, step_path(steps, true));
}

Html step_line(std::string_view colour, std::span<const ChartStep> steps) {
    return html(R"(<path class="line {}" d="{}"/>)", colour, step_path(steps, false));
}

Html chart_bar(std::string_view colour, ChartStep bar, std::string_view tooltip) {
    return html(R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}"><title>{}</title></rect>)",
                colour, x_of(bar.from), y_of(bar.height), x_of(bar.to) - x_of(bar.from),
                x_of(bar.height), tooltip);
}

Html hatching(const TimeAxis& axis, const Grid& grid, std::span<const float> share) {
    Html marks;
    std::size_t first = 0;
    for (std::size_t column = 0; column <= share.size(); ++column) {
        if (column < share.size() && share[column] > 0) {
            continue;
        }
        const double from = axis.place_of(grid.column(first).start);
        const double to = axis.place_of(grid.column(column).start);
        if (to > from) {
            marks += html(R"(<i class="gap" style="left:{:.1f}%;right:{:.1f}%"></i>)", 100 * from,
                          100 * (1 - to));
        }
        first = column + 1;
    }
    return marks;
}

Html draw_chart(const Chart& chart) {
    Html rules;
    Html labels;
    for (const auto& [place, label] : chart.across) {
        rules += html("M{} 0V1000", x_of(place));
        if (!label.empty()) {
            labels += html(R"(<span class="across{}" style="left:{:.1f}%">{}</span>)",
                           place > 0.97 ? " last" : "", 100 * place, label);
        }
    }
    for (const auto& [place, label] : chart.up) {
        rules += html("M0 {}H1000", y_of(place));
        labels += html(R"(<span class="up" style="bottom:{:.1f}%">{}</span>)", 100 * place, label);
    }
    return html(R"(<div class="plot {}"><svg viewBox="0 0 1000 1000" preserveAspectRatio="none" )"
                R"(role="img" aria-label="{}"><path class="rule" d="{}"/>{}</svg>{}{}</div>)"
                "\n",
                chart.style, chart.description, rules, chart.shapes, chart.hatched, labels);
}

Html legend_item(std::string_view colour, std::string_view meaning) {
    return html(R"(<span><i class="{}"></i>{}</span>)", colour, meaning);
}

}  // namespace ringside
