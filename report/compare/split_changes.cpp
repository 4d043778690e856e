#include "report/compare/split_changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "report/compare/run_sides.h"

namespace ringside {
namespace {

constexpr std::size_t kMostParts = 50;
// As shares of a unit's time: a smaller difference is none, and up to the second it can be `same`.
constexpr double kLeastPartChange = 0.01;
constexpr double kPartTolerance = 0.025;

// A function stands out by this many standard errors of its share, and by this factor.
constexpr double kStandingOutErrors = 5;
constexpr double kStandingOutFactor = 1.3;

// The mean amount of a unit of work, and the number of samples behind it.
struct PooledProfile {
    double total = 0;
    double samples = 0;
};

const SplitAmounts& amounts_in(const ComparedRun& run, Split split) {
    static const SplitAmounts none;
    const std::optional<SplitAmounts>& amounts = run.splits[split];
    return amounts ? *amounts : none;
}

std::vector<double> part_in(const RunSet& runs, Split split, const std::string& name,
                            WorkUnit per) {
    // A counter or a kind of wait that a run lacks was not measured in it.
    const bool lists_zeros = split == Split::counters || split == Split::waits;
    return values_in(runs, [&](const ComparedRun& run) -> std::optional<double> {
        const SplitAmounts& amounts = amounts_in(run, split);
        const auto found = amounts.amounts.find(name);
        if (found != amounts.amounts.end()) {
            return found->second / work_in(run, per);
        }
        return lists_zeros ? std::nullopt : std::optional{amounts.unlisted / work_in(run, per)};
    });
}

bool is_only_bounded(const RunSet& runs, Split split, const std::string& name) {
    return std::ranges::any_of(runs, [&](const ComparedRun& run) {
        const SplitAmounts& amounts = amounts_in(run, split);
        return amounts.unlisted > 0 && !amounts.amounts.contains(name);
    });
}

PooledProfile pool_profiles(const RunSet& runs, WorkUnit per) {
    PooledProfile pooled;
    for (const ComparedRun& run : runs) {
        const SplitAmounts& profile = amounts_in(run, Split::functions);
        pooled.total += profile.total / work_in(run, per) / static_cast<double>(runs.size());
        pooled.samples += profile.samples;
    }
    return pooled;
}

// A few stutters more or less are chance.
double noise_of_stutters(const RunComparison& comparison, double difference) {
    const double count = comparison.a.front().figures[RunFigure::stutters].value_or(0) +
                         comparison.b.front().figures[RunFigure::stutters].value_or(0);
    return std::abs(difference) * margin_of_counts(count) / std::max(count, 1.0);
}

PartChange compare_part(const RunComparison& comparison, Split split, const std::string& name,
                        double unit_time) {
    const std::vector<double> a = part_in(comparison.a, split, name, comparison.per);
    const std::vector<double> b = part_in(comparison.b, split, name, comparison.per);
    PartChange part{{mean_if_known(a), mean_if_known(b)},
                    name,
                    is_only_bounded(comparison.a, split, name),
                    is_only_bounded(comparison.b, split, name)};
    if (!part.a || !part.b) {
        return part;
    }
    const double difference = *part.b - *part.a;
    const double size = (*part.a + *part.b) / 2;
    double margin = kSplits[split].assumed_noise * size;
    if (comparison.noise_source == NoiseSource::runs) {
        margin = margin_from_runs(a, b, margin);
    } else if (split == Split::causes) {
        margin = std::max(margin, noise_of_stutters(comparison, difference));
    }
    const double scale = split == Split::counters ? size : unit_time;
    part.verdict = are_equal_amounts(*part.a, *part.b)
                       ? ChangeVerdict::same
                       : verdict_on(difference, std::max(margin, kLeastPartChange * scale),
                                    std::max(kPartTolerance * scale, 0.05 * size));
    return part;
}

std::vector<PartChange> compare_parts(const RunComparison& comparison, Split split,
                                      double unit_time) {
    std::set<std::string> names;
    for (const RunSet* runs : {&comparison.a, &comparison.b}) {
        for (const ComparedRun& run : *runs) {
            for (const auto& [name, amount] : amounts_in(run, split).amounts) {
                if (amount > 0) {
                    names.insert(name);
                }
            }
        }
    }
    std::vector<PartChange> parts;
    parts.reserve(names.size());
    for (const std::string& name : names) {
        parts.push_back(compare_part(comparison, split, name, unit_time));
    }
    std::ranges::stable_sort(parts, std::greater{}, [](const PartChange& part) {
        return std::abs(part.difference().value_or(0));
    });
    return parts;
}

// Whether it changed out of step with the rest of the profile, beyond what sampling would do.
bool stands_out_in(const PartChange& function, PooledProfile a, PooledProfile b, double least) {
    const double before = function.a.value_or(0);
    const double after = function.b.value_or(0);
    if (before >= a.total || after >= b.total) {
        return false;
    }
    const double expected = before * (b.total - after) / (a.total - before);
    const double excess = after - expected;
    const double share_a = before / a.total;
    const double share_b = after / b.total;
    const double share = (share_a * a.samples + share_b * b.samples) / (a.samples + b.samples);
    const double error = std::sqrt(share * (1 - share) * (1 / a.samples + 1 / b.samples));
    // When one function grows, the others lose share without having changed.
    const bool has_moved = std::abs(excess) >= least && (after - before) / excess >= 0.5;
    return has_moved && std::abs(share_b - share_a) >= kStandingOutErrors * error &&
           std::max(after, expected) >= kStandingOutFactor * std::min(after, expected);
}

ProfileShift judge_functions(RunComparison& comparison, double unit_time) {
    const PooledProfile a = pool_profiles(comparison.a, comparison.per);
    const PooledProfile b = pool_profiles(comparison.b, comparison.per);
    double before = 0;
    double after = 0;
    for (PartChange& function : comparison.splits[Split::functions].parts) {
        if (stands_out_in(function, a, b, kLeastPartChange * unit_time)) {
            function.verdict =
                function.b > function.a ? ChangeVerdict::worse : ChangeVerdict::better;
            before += function.a.value_or(0);
            after += function.b.value_or(0);
        } else if (comparison.noise_source != NoiseSource::runs && is_change(function.verdict) &&
                   std::abs(function.difference().value_or(0)) < 0.1 * unit_time) {
            function.verdict = ChangeVerdict::unclear;  // It has too few samples to tell.
        }
    }
    ProfileShift shift;
    if (a.total - before > 0.05 * a.total && b.total > after) {
        shift.rest_ratio = (b.total - after) / (a.total - before);
    }
    shift.excess = (after - shift.rest_ratio * before) / unit_time;
    return shift;
}

}  // namespace

std::optional<ProfileShift> compare_splits(RunComparison& comparison) {
    std::optional<ProfileShift> shift;
    std::vector<std::string_view> lacking;
    for (const Split split : kEvery<Split>) {
        const std::string_view unit = amounts_in(comparison.a.front(), split).unit;
        const auto has_it = [&](const ComparedRun& run) {
            return run.splits[split] && amounts_in(run, split).unit == unit;
        };
        const auto has_none = [&](const ComparedRun& run) {
            return amounts_in(run, split).amounts.empty();
        };
        if (split == Split::causes && !comparison.has_frames()) {
            continue;
        }
        if (!holds_for_all_runs(comparison, has_it)) {
            if (!holds_for_all_runs(comparison, has_none)) {
                lacking.push_back(kSplits[split].key);
            }
            continue;
        }
        const double unit_time = unit == "samples"
                                     ? pool_profiles(comparison.a, comparison.per).total
                                     : unit_time_of(comparison);
        std::vector<PartChange>& parts = comparison.splits[split].parts;
        comparison.splits[split] = {unit, compare_parts(comparison, split, unit_time)};
        if (split == Split::functions) {
            shift = judge_functions(comparison, unit_time);
            std::ranges::stable_partition(parts, is_change, &PartChange::verdict);
        }
        parts.resize(std::min(parts.size(), kMostParts));
    }
    if (!lacking.empty()) {
        comparison.warnings.push_back(
            fmt::format("Only some of the runs tell their {}, so those are not compared.",
                        list_names(lacking, std::identity{})));
    }
    return shift;
}

}  // namespace ringside
