// Two sets of runs side by side: each figure's change with a verdict, and why it changed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/compare/compared_run.h"
#include "report/compare/noise.h"

namespace ringside {

// What the amounts of work are for.
enum class WorkUnit : std::uint8_t { frame, step, run, second, count };

inline constexpr auto kWorkUnitNames = names_of<WorkUnit>({"frame", "step", "run", "second"});

// Where the noise is known from.
enum class NoiseSource : std::uint8_t { runs, blocks, assumed, count };

inline constexpr auto kNoiseSourceNames = names_of<NoiseSource>({"runs", "blocks", "assumed"});

// The means of each side's runs.
struct AmountChange {
    std::optional<double> a{};
    std::optional<double> b{};
    ChangeVerdict verdict = ChangeVerdict::unclear;

    [[nodiscard]] std::optional<double> difference() const {
        return a && b ? std::optional{*b - *a} : std::nullopt;
    }
    // As a share of A.
    [[nodiscard]] std::optional<double> change() const {
        if (!a || !b || (*a == 0 && *b != 0)) {
            return std::nullopt;
        }
        return *a == 0 ? 0 : *b / *a - 1;
    }
};

struct FigureChange : AmountChange {
    RunFigure figure{};
    std::optional<double> noise{};  // As a share of A.
    bool may_be_drift = false;      // Only the allowance for that has kept it from a verdict.
};

// What the main figure would have done, had the machine been equally fast in all runs.
struct EqualSpeedChange {
    double change;
    double rest_change;  // Of the functions that did not stand out, which is taken for its speed.
    ChangeVerdict verdict;
};

struct PartChange : AmountChange {
    std::string name{};
    // That side's profile does not list it, so its amount is the most that it can be.
    bool a_is_bound = false;
    bool b_is_bound = false;
};

struct SplitChange {
    std::string_view unit{};
    std::vector<PartChange> parts{};  // The largest difference comes first.
};

struct RunComparison {
    RunSet a;
    RunSet b;
    WorkUnit per = WorkUnit::frame;
    NoiseSource noise_source = NoiseSource::assumed;
    std::vector<FigureChange> figures{};  // The one that matters most comes first.
    std::optional<EqualSpeedChange> at_equal_speed{};
    EnumArray<Split, SplitChange> splits{};
    bool scales_alike = false;  // Both sides have a profile, and no function stands out.
    std::vector<std::string> warnings{};

    [[nodiscard]] bool has_frames() const {
        return per == WorkUnit::frame || per == WorkUnit::step;
    }
    [[nodiscard]] const FigureChange* find(RunFigure figure) const;
};

// Each side has at least one run.
[[nodiscard]] RunComparison compare_runs(RunSet a, RunSet b);

}  // namespace ringside
