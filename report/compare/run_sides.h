// Takes one value from each run of a comparison, and scales totals to its unit of work.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "report/compare/comparison.h"

namespace ringside {

// How many frames, steps, runs or seconds a run's totals are spread over.
[[nodiscard]] inline double work_in(const ComparedRun& run, WorkUnit per) {
    const double window_ms = run.figures[RunFigure::duration].value_or(0);
    if (per == WorkUnit::run) {
        return 1;
    }
    if (per == WorkUnit::second || !run.stream) {
        return window_ms / 1000;
    }
    const bool is_counted = run.stream->count && (run.stream->is_step || !run.stream->has_gaps);
    return std::max(is_counted ? run.stream->count.value_or(0)
                               : window_ms / run.figures[RunFigure::mean].value_or(1),
                    1.0);
}

// Empty unless every run has the value.
template <class ValueOf>
[[nodiscard]] std::vector<double> values_in(const RunSet& runs, const ValueOf& value_of) {
    std::vector<double> values;
    for (const ComparedRun& run : runs) {
        const std::optional<double> value = value_of(run);
        if (!value) {
            return {};
        }
        values.push_back(*value);
    }
    return values;
}

[[nodiscard]] inline std::optional<double> mean_if_known(const std::vector<double>& values) {
    return values.empty() ? std::nullopt : std::optional{mean_of_values(values)};
}

[[nodiscard]] inline std::vector<double> figure_in(const RunSet& runs, RunFigure figure,
                                                   WorkUnit per) {
    return values_in(runs, [=](const ComparedRun& run) {
        const std::optional<double> value = run.figures[figure];
        const bool is_total = figure == RunFigure::cpu || figure == RunFigure::wait;
        return value && is_total ? *value / work_in(run, per) : value;
    });
}

template <class Test>
[[nodiscard]] bool holds_for_all_runs(const RunComparison& comparison, const Test& test) {
    return std::ranges::all_of(comparison.a, test) && std::ranges::all_of(comparison.b, test);
}

// The time of one unit of work, which a difference is weighed against.
[[nodiscard]] inline double unit_time_of(const RunComparison& comparison) {
    const auto mean_in_a = [&](RunFigure figure) {
        return mean_if_known(figure_in(comparison.a, figure, comparison.per)).value_or(0);
    };
    if (comparison.has_frames()) {
        return mean_in_a(RunFigure::mean);
    }
    return std::max(comparison.per == WorkUnit::run ? mean_in_a(RunFigure::duration) : 1000,
                    mean_in_a(RunFigure::cpu));
}

}  // namespace ringside
