#include "report/compare/change_condition.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "report/compare/comparison.h"
#include "report/compare/comparison_words.h"
#include "report/compare/run_sides.h"
#include "report/data/condition.h"

namespace ringside {
namespace {

std::optional<RunFigure> run_figure_called(std::string_view name) {
    const auto* found = std::ranges::find(kRunFigures.values, name, &RunFigureSpec::name);
    if (found == kRunFigures.values.end()) {
        return std::nullopt;
    }
    return static_cast<RunFigure>(found - kRunFigures.values.begin());
}

// "+10%" is a change, "+2" a difference, "20" a value of B's, and "worse" a verdict.
Result<> read_change_limit(ChangeTest& test, std::string_view limit, std::string_view unit) {
    using Subject = ChangeTest::Subject;
    if (std::ranges::count(kChangeVerdictNames.values, limit) != 0) {
        test.subject = Subject::verdict;
        test.verdict = limit;
        return is_listed(test.relation, "= == !=")
                   ? Result<>{}
                   : fail("a verdict is tested with = or !=, as in {}=worse", test.figure);
    }
    const bool is_share = limit.ends_with('%');
    const bool is_signed = limit.starts_with('+') || limit.starts_with('-');
    std::string_view digits = limit.substr(is_signed ? 1 : 0);
    digits.remove_suffix(is_share ? 1 : 0);
    digits.remove_suffix(!is_share && digits.ends_with(unit) ? unit.size() : 0);
    const double number = parse_decimal(digits).value_or(-1);
    if (number < 0) {
        return fail("'{}' is not a limit like +10%, -5%, +2, 20 or worse", limit);
    }
    if (is_share && !is_signed && test.relation.starts_with('<')) {
        return fail("give {} a sign: {}<-{} is met by a fall of more than that", limit, test.figure,
                    limit);
    }
    test.subject = is_signed ? Subject::difference : Subject::value;
    test.limit = limit.starts_with('-') ? -number : number;
    if (is_share) {
        test.subject = Subject::change;
        test.limit /= 100;
    }
    return {};
}

Result<ChangeTest> parse_change_test(std::string_view text) {
    const std::size_t start = std::min(text.find_first_of("<>=!"), text.size());
    const std::size_t end = std::min(text.find_first_not_of("<>=!", start), text.size());
    ChangeTest test{
        std::string{trim(text.substr(0, start))}, {}, std::string{text.substr(start, end - start)}};
    if (!is_listed(test.relation, "> >= < <= = == !=")) {
        return fail("'{}' is not a comparison like p99_ms>+10%; in a shell, put it in quotes",
                    trim(text));
    }
    const std::optional<RunFigure> figure = run_figure_called(test.figure);
    if (!figure) {
        return fail("there is no figure '{}' to compare; the figures are {}", test.figure,
                    list_names(kRunFigures.values, [](const auto& spec) { return spec.name; }));
    }
    TRY(read_change_limit(test, trim(text.substr(end)), kRunFigures[*figure].unit));
    return test;
}

// From nothing to something is more than any share.
double subject_of_test(const ChangeTest& test, const FigureChange& change) {
    if (test.subject == ChangeTest::Subject::value) {
        return change.b.value_or(0);
    }
    return test.subject == ChangeTest::Subject::difference
               ? change.difference().value_or(0)
               : change.change().value_or(std::numeric_limits<double>::infinity());
}

bool meets_test(const ChangeTest& test, const FigureChange& change) {
    if (test.subject == ChangeTest::Subject::verdict) {
        return (kChangeVerdictNames[change.verdict] == test.verdict) == (test.relation != "!=");
    }
    // 11 over 10 is no more than +10 %, whatever the last bit says.
    constexpr double kRounding = 1e-9;
    const double excess = subject_of_test(test, change) - test.limit;
    if (excess > kRounding) {
        return test.relation.contains('>') || test.relation == "!=";
    }
    if (excess < -kRounding) {
        return test.relation.contains('<') || test.relation == "!=";
    }
    return test.relation.contains('=') && test.relation != "!=";
}

std::string describe_met_test(const FigureChange& change) {
    const RunFigureSpec& spec = kRunFigures[change.figure];
    return fmt::format("{} went from {} to {} ({}{})", spec.name,
                       format_amount(change.a, spec.unit), format_amount(change.b, spec.unit),
                       change.change() ? format_change(change.change()) + ", " : "",
                       kChangeVerdictNames[change.verdict]);
}

// Why a test that is not met cannot be said to have passed. Empty if it can.
std::string doubt_about(RunFigure figure, const RunComparison& comparison) {
    const FigureChange* change = comparison.find(figure);
    if (change == nullptr || !change->difference()) {
        return fmt::format("{} is not known of every run, so --fail-if cannot tell",
                           kRunFigures[figure].name);
    }
    const bool has_all_frames = holds_for_all_runs(
        comparison, [](const ComparedRun& run) { return !run.stream || !run.stream->has_gaps; });
    return has_all_frames || figure >= RunFigure::duration
               ? ""
               : fmt::format("gaps hid some of the frames' {}, so --fail-if cannot tell",
                             kRunFigures[figure].name);
}

}  // namespace

Result<ChangeCondition> ChangeCondition::parse(std::string_view text) {
    ChangeCondition condition;
    for (const std::string& alternative : split_at_any(" " + lower_case(text), {" or ", "||"})) {
        auto& tests = condition.alternatives_.emplace_back();
        for (const std::string& part : split_at_any(alternative, {" and ", "&&"})) {
            tests.push_back(TRY(parse_change_test(part)));
        }
    }
    return condition;
}

Result<std::optional<std::string>> ChangeCondition::check(const RunComparison& comparison) const {
    std::string doubt;
    for (const std::vector<ChangeTest>& tests : alternatives_) {
        std::vector<std::string> met;
        for (const ChangeTest& test : tests) {
            const RunFigure figure = run_figure_called(test.figure).value_or(RunFigure::mean);
            const FigureChange* change = comparison.find(figure);
            if (change != nullptr && change->difference() && meets_test(test, *change)) {
                met.push_back(describe_met_test(*change));
            } else if (doubt.empty()) {
                doubt = doubt_about(figure, comparison);
            }
        }
        if (met.size() == tests.size()) {
            met.erase(std::ranges::unique(met).begin(), met.end());
            return list_names(met, std::identity{});
        }
    }
    if (!doubt.empty()) {
        return fail("{}", doubt);
    }
    return std::nullopt;
}

}  // namespace ringside
