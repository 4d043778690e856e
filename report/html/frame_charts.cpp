// Frame times over the run, their percentile curve and their histogram.
#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "report/html/page_sections.h"

namespace ringside {
namespace {

constexpr std::size_t kHistogramBars = 50;
constexpr double kLowestBar = 0.02;  // So that one frame among a million still shows.
constexpr int kLinearReach = 8;      // In medians. A longer frame would flatten all the others.

double in_milliseconds(Duration time) {
    return 1000 * seconds_of(time);
}

std::int64_t frames_in(const StreamSummary& stream) {
    std::int64_t count = 0;
    for (const auto& [length, frames] : stream.lengths) {
        count += frames;
    }
    return count;
}

std::string_view noun_of(const StreamSummary& stream) {
    return stream.step ? "call" : "frame";
}

ChartScale scale_for_lengths(const StreamSummary& stream) {
    const FrameFigures& figures = stream.figures;
    const Duration median = figures.p50.value_or(0ns);
    const Duration longest = figures.longest.value_or(0ns);
    if (median <= 0ns || longest <= kLinearReach * median) {
        return ChartScale::linear(in_milliseconds(longest));
    }
    const Duration shortest = std::max(stream.lengths.begin()->first, median / 4);
    return ChartScale::logarithmic(in_milliseconds(shortest), in_milliseconds(longest));
}

std::vector<RankedStutter> stutters_of_stream(const ReportPage& page, const StreamSummary& stream) {
    std::vector<RankedStutter> own;
    std::ranges::copy_if(page.stutters, std::back_inserter(own),
                         [&stream](const RankedStutter& entry) { return entry.stream == &stream; });
    return own;
}

Html chart_over_time(const ReportPage& page, const StreamSummary& stream, const FrameTrace& trace,
                     const ChartScale& scale) {
    const TimeAxis axis{trace.grid.interval(), page.summary.window.start};
    std::vector<ChartStep> longest;
    std::vector<ChartStep> means;
    for (std::size_t index = 0; index < trace.columns.size(); ++index) {
        if (const FrameColumn& column = trace.columns[index]; column.count > 0) {
            const double from = axis.place_of(trace.grid.column(index).start);
            const double to = axis.place_of(trace.grid.column(index).end);
            longest.push_back({from, to, scale.place_of(in_milliseconds(column.longest))});
            means.push_back(
                {from, to, scale.place_of(in_milliseconds(column.total / column.count))});
        }
    }
    if (longest.empty()) {
        return note_html("Their times were not kept. Record the run, and report on the recording.");
    }
    Chart chart{fmt::format("The length of each {} over time", noun_of(stream)), "", axis.ticks(),
                scale.ticks(" ms"), step_area("longest", longest)};
    Html legend = legend_item("longest", fmt::format("longest {}", noun_of(stream)));
    if (!stream.step) {  // Of calls, only the longest are kept.
        chart.shapes += step_line("mean", means);
        legend += legend_item("mean", "mean");
    }
    if (const std::optional<View>& view = page.details.view) {
        chart.hatched = hatching(axis, view->grid, view->gaps[ChannelKind::frames].share);
    }
    const Html pins = stutter_pins(stutters_of_stream(page, stream), axis);
    legend += pins.empty() ? Html{} : legend_item("pin", "stutter: select it for its cause");
    legend += chart.hatched.empty() ? Html{} : legend_item("gap", "unknown");
    legend += scale.is_logarithmic() ? html("<span>logarithmic scale</span>") : Html{};
    return html("<p class=\"legend\">{}</p>{}{}{}", legend, pins, draw_chart(chart),
                note_on_reach(axis));
}

// Each further nine, as in 90%, 99% and 99.9%, takes the same width.
Html percentile_chart(const StreamSummary& stream, const ChartScale& scale) {
    constexpr std::array kNines{"0", "90%", "99%", "99.9%", "99.99%", "99.999%"};
    const auto count = static_cast<double>(frames_in(stream));
    const double nines = std::log10(2 * count);  // The longest frame has a step of its own.
    std::vector<ChartStep> steps;
    double longer = count;
    for (const auto& [length, frames] : stream.lengths) {
        const double from = std::log10(count / longer) / nines;
        longer -= static_cast<double>(frames);
        const double to = std::log10(count / std::max(longer, 0.5)) / nines;
        steps.push_back({from, to, scale.place_of(in_milliseconds(length))});
    }
    Chart chart{"The percentile curve", "", {}, scale.ticks(" ms"), step_area("longest", steps)};
    chart.shapes += step_line("mean", steps);
    for (std::size_t nine = 0; nine < kNines.size(); ++nine) {
        const double place = static_cast<double>(nine) / nines;
        const bool is_crowded = nines > 5 && nine == 4;
        if (place < 0.96) {
            chart.across.push_back({place, is_crowded ? "" : kNines.at(nine)});
        }
    }
    return html("<div><h3>Percentiles</h3>{}{}</div>",
                note_html(fmt::format("This share of the {}s took no longer.", noun_of(stream))),
                draw_chart(chart));
}

Html histogram_chart(const StreamSummary& stream, const ChartScale& scale) {
    constexpr double kWidth = 1.0 / kHistogramBars;
    std::array<std::int64_t, kHistogramBars> counts{};
    for (const auto& [length, frames] : stream.lengths) {
        const auto bar = static_cast<std::size_t>(scale.place_of(in_milliseconds(length)) / kWidth);
        counts.at(std::min(bar, kHistogramBars - 1)) += frames;
    }
    const double percent_each = 100 / static_cast<double>(frames_in(stream));
    const ChartScale shares =
        ChartScale::linear(percent_each * static_cast<double>(std::ranges::max(counts)) - 1e-9);
    Chart chart{"The histogram", "", scale.ticks(" ms"), shares.ticks("%")};
    for (std::size_t bar = 0; bar < counts.size(); ++bar) {
        if (const std::int64_t count = counts.at(bar); count > 0) {
            const double from = kWidth * static_cast<double>(bar);
            const double height = shares.place_of(percent_each * static_cast<double>(count));
            chart.shapes += chart_bar(
                "mean", {from, from + 0.85 * kWidth, std::max(height, kLowestBar)},
                fmt::format("{:.4g} to {:.4g} ms: {}", bar == 0 ? 0 : scale.value_at(from),
                            scale.value_at(from + kWidth), number_of(count, noun_of(stream))));
        }
    }
    return html("<div><h3>Histogram</h3>{}{}</div>",
                note_html(fmt::format("The share of the {}s of each length.", noun_of(stream))),
                draw_chart(chart));
}

}  // namespace

Html frames_html(const ReportPage& page) {
    const std::span<const StreamSummary> streams = streams_on_page(page.summary);
    const std::vector<FrameTrace>& traces = page.details.traces;
    const std::size_t drawn = std::min(streams.size(), PageDetails::kTraceLimit);
    Html body;
    for (std::size_t position = 0; position < drawn; ++position) {
        const StreamSummary& stream = streams[position];
        if (frames_in(stream) == 0) {
            continue;
        }
        const ChartScale scale = scale_for_lengths(stream);
        const FrameTrace trace = position < traces.size() ? traces[position] : FrameTrace{};
        body += html(R"(<h3>{} <span class="note">{}</span></h3>{}<div class="pair">{}{}</div>)",
                     stream.step ? stream.step->name : stream.who.name.value_or("A program"),
                     number_of(stream.count, noun_of(stream)),
                     chart_over_time(page, stream, trace, scale), percentile_chart(stream, scale),
                     histogram_chart(stream, scale));
    }
    if (const std::size_t rest = page.summary.frames.size() - drawn; rest > 0) {
        body += note_html(fmt::format(
            "The charts leave out {} more. The text report, below, has their figures.", rest));
    }
    return body;
}

}  // namespace ringside
