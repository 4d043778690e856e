// Gives each figure of a comparison its verdict. docs/compare.md has the method.
#pragma once

#include <optional>
#include <vector>

#include "report/compare/comparison.h"
#include "report/compare/split_changes.h"

namespace ringside {

class FigureJudge {
public:
    FigureJudge(const RunComparison& comparison, std::optional<ProfileShift> shift)
        : comparison_(comparison), shift_(shift) {}

    [[nodiscard]] FigureChange judge(RunFigure figure) const;
    // Nothing unless some functions stand out, and the rest are within what drift can do.
    [[nodiscard]] std::optional<EqualSpeedChange> judge_at_equal_speed(RunFigure figure) const;

private:
    // The values of one figure that every run has.
    struct Sides {
        RunFigure figure;
        std::vector<double> a;
        std::vector<double> b;
        double difference = 0;
        double size = 0;  // The mean of both sides, so that it does not matter which is which.
    };

    struct Judgement {
        ChangeVerdict verdict;
        double margin;
        bool may_be_drift = false;
    };

    [[nodiscard]] std::optional<Sides> sides_of(RunFigure figure) const;
    [[nodiscard]] Judgement judge_amount(const Sides& sides) const;
    [[nodiscard]] static Judgement judge_repeated(const Sides& sides);
    [[nodiscard]] Judgement judge_single(const Sides& sides) const;
    [[nodiscard]] Judgement judge_stutters(Sides sides) const;
    [[nodiscard]] std::optional<double> block_scatter(const Sides& sides, double scale_b = 1) const;
    [[nodiscard]] std::optional<double> scatter_of_mean() const;
    [[nodiscard]] double greatest_drift() const;
    [[nodiscard]] double drift() const;
    [[nodiscard]] double slowing() const;
    [[nodiscard]] double unevenness() const;
    [[nodiscard]] std::optional<double> change_beyond_speed(const Sides& sides) const;
    [[nodiscard]] std::optional<double> change_by_functions(const Sides& sides) const;
    [[nodiscard]] bool is_borne_out_by_function(const Sides& sides) const;

    const RunComparison& comparison_;
    std::optional<ProfileShift> shift_;
};

}  // namespace ringside
