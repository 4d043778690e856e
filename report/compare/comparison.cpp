#include "report/compare/comparison.h"

#include <algorithm>

#include "report/compare/figure_judge.h"
#include "report/compare/run_differences.h"
#include "report/compare/run_sides.h"
#include "report/compare/split_changes.h"

namespace ringside {
namespace {

WorkUnit choose_work_unit(const RunComparison& comparison) {
    if (holds_for_all_runs(comparison, [](const auto& run) { return run.stream.has_value(); })) {
        const auto is_of_steps = [](const auto& run) { return run.stream && run.stream->is_step; };
        return holds_for_all_runs(comparison, is_of_steps) ? WorkUnit::step : WorkUnit::frame;
    }
    return holds_for_all_runs(comparison, &ComparedRun::is_whole_command) ? WorkUnit::run
                                                                          : WorkUnit::second;
}

NoiseSource choose_noise_source(const RunComparison& comparison) {
    if (comparison.a.size() + comparison.b.size() > 2) {
        return NoiseSource::runs;
    }
    const auto has_blocks = [](const ComparedRun& run) { return !run.blocks.empty(); };
    return comparison.has_frames() && holds_for_all_runs(comparison, has_blocks)
               ? NoiseSource::blocks
               : NoiseSource::assumed;
}

std::vector<RunFigure> figures_to_compare(WorkUnit per) {
    using enum RunFigure;
    if (per == WorkUnit::run) {
        return {duration, cpu, wait, peak_memory};
    }
    if (per == WorkUnit::second) {
        return {cpu, wait, peak_memory, duration};
    }
    std::vector<RunFigure> figures{kEvery<RunFigure>.begin(), kEvery<RunFigure>.end()};
    std::erase(figures, duration);
    return figures;
}

}  // namespace

const FigureChange* RunComparison::find(RunFigure figure) const {
    const auto found = std::ranges::find(figures, figure, &FigureChange::figure);
    return found == figures.end() ? nullptr : &*found;
}

RunComparison compare_runs(RunSet a, RunSet b) {
    RunComparison comparison{std::move(a), std::move(b)};
    comparison.per = choose_work_unit(comparison);
    comparison.noise_source = choose_noise_source(comparison);
    comparison.warnings = warnings_about(comparison);
    const std::optional<ProfileShift> shift = compare_splits(comparison);
    comparison.scales_alike = shift && shift->excess == 0;
    const FigureJudge judge{comparison, shift};
    for (const RunFigure figure : figures_to_compare(comparison.per)) {
        if (const FigureChange change = judge.judge(figure); change.a || change.b) {
            comparison.figures.push_back(change);
        }
    }
    if (!comparison.figures.empty()) {
        comparison.at_equal_speed = judge.judge_at_equal_speed(comparison.figures.front().figure);
    }
    return comparison;
}

}  // namespace ringside
