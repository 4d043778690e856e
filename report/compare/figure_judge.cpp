#include "report/compare/figure_judge.h"

#include <algorithm>
#include <cmath>

#include "report/compare/frame_blocks.h"
#include "report/compare/run_sides.h"

namespace ringside {
namespace {

// These are shares of a figure.
constexpr double kLeastChange = 0.01;
constexpr double kLeastDrift = 0.03;
constexpr double kSameWithin = 0.05;
constexpr double kLeastUnexplained = 0.05;

// A machine whose speed wanders within a run wanders this many times as far between runs.
// With profiles the allowance can be wider, since they show most real changes in another way.
constexpr double kDriftPerScatter = 4;
constexpr double kDriftPerScatterWithProfiles = 10;
// Where the blocks show that the machine is that unsteady, as one shared with other guests is.
constexpr double kDriftPerScatterWhenUnsteady = 6;
constexpr double kGreatestDriftWhenUnsteady = 0.35;

bool is_frame_time(RunFigure figure) {
    return figure <= RunFigure::longest;
}

bool has_paced_frames(const RunComparison& comparison) {
    return holds_for_all_runs(
        comparison, [](const ComparedRun& run) { return run.stream && run.stream->is_paced; });
}

// Without blocks, the spread of a run's frames is all that tells how steady it was.
double spread_of_frames(const ComparedRun& run) {
    const auto slow =
        run.figures[RunFigure::p95] ? run.figures[RunFigure::p95] : run.figures[RunFigure::p99];
    const auto mean = run.figures[RunFigure::mean];
    if (run.stream && run.stream->is_paced) {
        return 0;
    }
    return slow && mean ? std::abs(*slow / *mean - 1) : kGreatestDrift;
}

}  // namespace

std::optional<FigureJudge::Sides> FigureJudge::sides_of(RunFigure figure) const {
    Sides sides{figure, figure_in(comparison_.a, figure, comparison_.per),
                figure_in(comparison_.b, figure, comparison_.per)};
    if (sides.a.empty() || sides.b.empty()) {
        return std::nullopt;
    }
    sides.difference = mean_of_values(sides.b) - mean_of_values(sides.a);
    sides.size = mean_of_values(sides.a) + sides.difference / 2;
    return sides;
}

// Each block is set against its fellow, so a benchmark's own ups and downs are not taken for noise.
std::optional<double> FigureJudge::block_scatter(const Sides& sides, double scale_b) const {
    if (comparison_.noise_source != NoiseSource::blocks) {
        return std::nullopt;
    }
    std::vector<double> differences;
    for (std::size_t block = 0; block < kBlocksInRun; ++block) {
        const std::optional<double> a = comparison_.a.front().blocks.at(block)[sides.figure];
        const std::optional<double> b = comparison_.b.front().blocks.at(block)[sides.figure];
        if (!a || !b) {
            return std::nullopt;
        }
        differences.push_back(*b * scale_b - *a);
    }
    return scatter_of_blocks(differences, sides.difference);
}

// That of the blocks' mean frame times, as a share.
std::optional<double> FigureJudge::scatter_of_mean() const {
    const auto mean = sides_of(RunFigure::mean);
    const auto scatter = mean ? block_scatter(*mean) : std::nullopt;
    return mean && scatter ? std::optional{*scatter / mean->size} : std::nullopt;
}

double FigureJudge::greatest_drift() const {
    const double scatter = shift_ ? scatter_of_mean().value_or(0) : 0;
    return std::clamp(kDriftPerScatterWhenUnsteady * scatter, kGreatestDrift,
                      kGreatestDriftWhenUnsteady);
}

// How far the frames of two single runs may differ because the machine's speed did.
double FigureJudge::drift() const {
    const double scatter = scatter_of_mean().value_or(
        std::max(spread_of_frames(comparison_.a.front()), spread_of_frames(comparison_.b.front())));
    const double factor = shift_ ? kDriftPerScatterWithProfiles : kDriftPerScatter;
    return std::clamp(factor * scatter, kLeastDrift, greatest_drift());
}

// By how much all that the CPUs did alike took longer, as a share of both sides' mean.
double FigureJudge::slowing() const {
    if (shift_) {
        return 2 * (shift_->rest_ratio - 1) / (shift_->rest_ratio + 1);
    }
    const auto cpu = sides_of(RunFigure::cpu);
    return cpu && cpu->size > 0 ? cpu->difference / cpu->size : 0;
}

// Drift slows some threads more than others, so frames can be off by as much again.
double FigureJudge::unevenness() const {
    return std::abs(slowing());
}

// What is left of a change, as a share, if all that the CPUs did alike is put down to their speed.
std::optional<double> FigureJudge::change_beyond_speed(const Sides& sides) const {
    const auto cpu = sides_of(RunFigure::cpu);
    const auto time = sides_of(comparison_.has_frames() ? RunFigure::mean : RunFigure::duration);
    if (!cpu || !time || cpu->size == 0 || sides.size == 0) {
        return std::nullopt;
    }
    const double busy = sides.figure == RunFigure::cpu ? 1 : std::min(cpu->size / time->size, 1.0);
    return sides.difference / sides.size - busy * slowing();
}

// Drift cannot make one function outgrow the others, so a change that goes with that is real.
std::optional<double> FigureJudge::change_by_functions(const Sides& sides) const {
    const bool is_mean = sides.figure == RunFigure::mean || sides.figure == RunFigure::duration ||
                         sides.figure == RunFigure::cpu;
    if (!is_mean || !shift_ || std::abs(shift_->excess) < kLeastDrift) {
        return std::nullopt;
    }
    double change = change_beyond_speed(sides).value_or(shift_->excess);
    if (!has_paced_frames(comparison_) && std::abs(change - shift_->excess) <= unevenness()) {
        change = shift_->excess;
    }
    return known_if(change * std::copysign(1, shift_->excess) >= kLeastDrift, change);
}

bool FigureJudge::is_borne_out_by_function(const Sides& sides) const {
    const std::optional<double> change = change_by_functions(sides);
    return change && sides.difference * std::copysign(1, *change) > kLeastChange * sides.size;
}

std::optional<EqualSpeedChange> FigureJudge::judge_at_equal_speed(RunFigure figure) const {
    const auto sides = sides_of(figure);
    const auto change = sides ? change_by_functions(*sides) : std::nullopt;
    // Frames that a limiter or the display paces would take as long at any speed.
    if (!change || !shift_ || has_paced_frames(comparison_) ||
        std::abs(slowing()) > kGreatestDriftWhenUnsteady) {
        return std::nullopt;
    }
    return EqualSpeedChange{*change, shift_->rest_ratio - 1, verdict_on(*change, 0, 0)};
}

FigureJudge::Judgement FigureJudge::judge_repeated(const Sides& sides) {
    const double assumed = kRunFigures[sides.figure].assumed_noise * sides.size;
    const double margin =
        std::max(margin_from_runs(sides.a, sides.b, assumed), kLeastChange * sides.size);
    return {verdict_on(sides.difference, margin, kSameWithin * sides.size), margin};
}

FigureJudge::Judgement FigureJudge::judge_single(const Sides& sides) const {
    const bool is_of_frames = is_frame_time(sides.figure) || sides.figure == RunFigure::gpu;
    const double assumed = kRunFigures[sides.figure].assumed_noise;
    double within = 0;  // The noise that is not the machine's speed.
    double between = is_frame_time(sides.figure) ? drift() : assumed;
    if (sides.figure == RunFigure::cpu) {
        between = greatest_drift();
    }
    if (const auto scatter = is_of_frames ? block_scatter(sides) : std::nullopt) {
        within = margin_from_blocks(*scatter, kBlocksInRun);
        if (sides.figure == RunFigure::gpu && sides.size > 0) {
            between = std::clamp(kDriftPerScatter * *scatter / sides.size, kLeastDrift, assumed);
        }
    } else if (assumed > kGreatestDrift) {
        within = assumed * sides.size;
    }
    const double tolerance = kSameWithin * sides.size;
    const double margin = std::max(within, between * sides.size);
    const ChangeVerdict verdict = verdict_on(sides.difference, margin, tolerance);
    const double least = std::max(within, kLeastUnexplained * sides.size);
    const bool is_time = is_frame_time(sides.figure) || sides.figure == RunFigure::duration;
    if (is_change(verdict) || !is_time || std::abs(sides.difference) <= least) {
        return {verdict, margin};
    }
    // Waits, the GPU and stutters can change the time while the CPUs' work stays as it was.
    const double beyond = change_beyond_speed(sides).value_or(0) * sides.size;
    const double uneven = beyond * slowing() > 0 ? unevenness() * sides.size : 0;
    if (beyond * sides.difference > 0 && std::abs(beyond) > least + uneven) {
        return {verdict_on(sides.difference, least, tolerance), least};
    }
    return {verdict, margin, true};
}

// They are judged by their rate, since the runs need not be equally long.
FigureJudge::Judgement FigureJudge::judge_stutters(Sides sides) const {
    const auto length_of = [](const ComparedRun& run) {
        return run.figures[RunFigure::duration].value_or(1);
    };
    const double length = length_of(comparison_.a.front());
    double counted = 0;
    for (const auto& [runs, counts] :
         {std::pair{&comparison_.a, &sides.a}, std::pair{&comparison_.b, &sides.b}}) {
        for (std::size_t run = 0; run < runs->size(); ++run) {
            counted += counts->at(run);
            counts->at(run) *= length / length_of(runs->at(run));
        }
    }
    const double of_counts = sides.difference;
    const double rates = mean_of_values(sides.a) + mean_of_values(sides.b);
    sides.difference = mean_of_values(sides.b) - mean_of_values(sides.a);
    double margin = rates * margin_of_counts(counted) / std::max(counted, 1.0);
    if (comparison_.noise_source == NoiseSource::runs) {
        margin = std::max(margin, margin_from_runs(sides.a, sides.b, rates));
    } else if (const auto scatter =
                   block_scatter(sides, length / length_of(comparison_.b.front()))) {
        margin = std::max(margin, margin_from_blocks(*scatter, kBlocksInRun));
    }
    const bool is_at_odds = of_counts * sides.difference < 0;
    return {is_at_odds ? ChangeVerdict::unclear
                       : verdict_on(sides.difference, margin, kSameWithin * sides.size),
            margin};
}

FigureJudge::Judgement FigureJudge::judge_amount(const Sides& sides) const {
    Judgement judged{};
    if (sides.figure == RunFigure::stutters) {
        judged = judge_stutters(sides);
    } else if (comparison_.noise_source == NoiseSource::runs) {
        judged = judge_repeated(sides);
    } else {
        judged = judge_single(sides);
    }
    if (sides.figure == RunFigure::wait) {
        const double unit_time = unit_time_of(comparison_);
        judged.margin = std::max(judged.margin, kLeastChange * unit_time);
        judged.verdict = verdict_on(sides.difference, judged.margin, kLeastDrift * unit_time);
    }
    if (!is_change(judged.verdict) && is_borne_out_by_function(sides)) {
        const double margin = kLeastChange * sides.size;
        return {verdict_on(sides.difference, margin, 0), margin};
    }
    if (judged.verdict == ChangeVerdict::unclear && comparison_.noise_source != NoiseSource::runs &&
        are_equal_amounts(sides.a.front(), sides.b.front())) {
        return {ChangeVerdict::same, 0};
    }
    return judged;
}

FigureChange FigureJudge::judge(RunFigure figure) const {
    FigureChange change{{mean_if_known(figure_in(comparison_.a, figure, comparison_.per)),
                         mean_if_known(figure_in(comparison_.b, figure, comparison_.per))},
                        figure};
    const auto sides = sides_of(kRunFigures[figure].inverse_of.value_or(figure));
    // How long the whole machine was watched for says nothing of it.
    const bool is_chosen = figure == RunFigure::duration && comparison_.per != WorkUnit::run;
    if (!sides || !change.difference() || is_chosen) {
        return change;
    }
    const Judgement judged = judge_amount(*sides);
    change.verdict = judged.verdict;
    change.may_be_drift = judged.may_be_drift;
    if (const double before = mean_of_values(sides->a); before > 0 && judged.margin > 0) {
        change.noise = judged.margin / before;
    }
    return change;
}

}  // namespace ringside
