// The comparison for people: findings, warnings, the figures, and the parts that changed most.
#include <algorithm>
#include <cctype>
#include <span>

#include "base/text.h"
#include "report/compare/comparison_output.h"
#include "report/compare/comparison_words.h"
#include "report/text/table.h"

namespace ringside {
namespace {

constexpr std::size_t kPartsShown = 6;

std::string describe_side(std::string_view letter, const RunSet& runs) {
    const std::string files =
        list_names(runs, [](const ComparedRun& run) { return printable(run.file); });
    const ComparedRun& run = runs.front();
    if (runs.size() > 1) {
        return fmt::format("{}  {} runs: {}\n", letter, runs.size(), files);
    }
    return fmt::format("{}  {}: {}{}\n", letter, files,
                       format_amount(run.figures[RunFigure::duration], "ms"),
                       run.name.empty() ? "" : " of " + printable(run.name));
}

std::string as_lines(const std::vector<std::string>& sentences, std::string_view prefix) {
    std::string text;
    for (const std::string& sentence : sentences) {
        text += fmt::format("{}{}\n", prefix, printable(sentence));
    }
    return text;
}

std::string table_of_figures(const RunComparison& comparison) {
    Table table{{"FIGURE", "", "A", "B", "change", "noise", "verdict"}, 2};
    for (const FigureChange& change : comparison.figures) {
        const RunFigureSpec& spec = kRunFigures[change.figure];
        table.add({std::string{spec.name}, label_of(change.figure, comparison.per),
                   format_amount(change.a, spec.unit), format_amount(change.b, spec.unit),
                   format_change(change.change()),
                   change.noise ? fmt::format("{:.1f}%", 100 * *change.noise) : "-",
                   std::string{kChangeVerdictNames[change.verdict]}});
    }
    return table.render();
}

std::string table_of_parts(const RunComparison& comparison, Split split) {
    const auto& [unit, parts] = comparison.splits[split];
    std::string heading{kSplits[split].noun};
    std::ranges::transform(heading, heading.begin(), [](unsigned char letter) {
        return static_cast<char>(std::toupper(letter));
    });
    heading += fmt::format(", for each {}", kWorkUnitNames[comparison.per]);
    Table table{{heading, "A", "B", "difference", "verdict"}, 1};
    for (const PartChange& part : std::span{parts}.first(std::min(parts.size(), kPartsShown))) {
        table.add({split == Split::functions ? brief_function_name(part.name) : part.name,
                   (part.a_is_bound ? "<" : "") + format_amount(part.a, unit),
                   (part.b_is_bound ? "<" : "") + format_amount(part.b, unit),
                   (part.difference() > 0.0 ? "+" : "") + format_amount(part.difference(), unit),
                   std::string{kChangeVerdictNames[part.verdict]}});
    }
    return table.render_if_filled();
}

}  // namespace

std::string text_comparison(const RunComparison& comparison) {
    std::vector<std::string> sections{as_lines(findings_of(comparison), ""),
                                      as_lines(comparison.warnings, "Warning: "),
                                      table_of_figures(comparison)};
    for (const Split split : kEvery<Split>) {
        sections.push_back(table_of_parts(comparison, split));
    }
    sections.push_back(fmt::format("METHOD  {}\n", describe_method(comparison)));
    std::string text = describe_side("A", comparison.a) + describe_side("B", comparison.b);
    for (const std::string& section : sections) {
        text += section.empty() ? "" : '\n' + section;
    }
    return text;
}

}  // namespace ringside
