#include "report/compare/comparison_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "report/compare/frame_blocks.h"

namespace ringside {
namespace {

constexpr std::size_t kReasonsFound = 4;

using Sentences = std::vector<std::string>;

std::string for_each_unit(WorkUnit per) {
    return per == WorkUnit::run ? "" : fmt::format(" a {}", kWorkUnitNames[per]);
}

std::string describe_move(const FigureChange& change, WorkUnit per) {
    const std::string_view unit = kRunFigures[change.figure].unit;
    return fmt::format("{} went from {} to {}{}", label_of(change.figure, per),
                       format_amount(change.a, unit), format_amount(change.b, unit),
                       change.change() ? fmt::format(" ({})", format_change(change.change())) : "");
}

void add_headline(Sentences& lines, const RunComparison& comparison) {
    constexpr auto kOpenings = names_of<ChangeVerdict>(
        {"B is better", "B is worse", "A and B are the same", "It is unclear whether B differs"});
    const FigureChange& main = comparison.figures.front();
    if (!main.difference() ||
        (comparison.per == WorkUnit::second && main.figure == RunFigure::duration)) {
        lines.emplace_back("The runs have neither frames nor CPU time in common to compare.");
        return;
    }
    if (const auto& equal = comparison.at_equal_speed; equal && !is_change(main.verdict)) {
        lines.push_back(fmt::format("{} at equal speed, by about {}.", kOpenings[equal->verdict],
                                    format_change(equal->change)));
        lines.push_back(fmt::format(
            "As measured, the {}, because all other functions changed by {} alike. A machine's "
            "speed can drift that much; to be sure, repeat both in turn.",
            describe_move(main, comparison.per), format_change(equal->rest_change)));
        return;
    }
    const bool others_changed = std::ranges::any_of(
        comparison.figures, [](const FigureChange& other) { return is_change(other.verdict); });
    lines.push_back(fmt::format("{}{}: the {}.", kOpenings[main.verdict],
                                others_changed && !is_change(main.verdict) ? " on the whole" : "",
                                describe_move(main, comparison.per)));
    if (main.verdict != ChangeVerdict::unclear) {
        return;
    }
    if (main.may_be_drift) {
        lines.push_back(
            fmt::format("{} machine's speed can drift that much between two runs.",
                        comparison.scales_alike ? "Every function scaled alike, and a" : "A"));
    }
    lines.emplace_back(comparison.noise_source == NoiseSource::runs
                           ? "The runs of each side differ too much among themselves; add more."
                           : "To tell, repeat both in turn, and compare A1 A2 A3 --vs B1 B2 B3.");
}

// Those that do not just go along with the first.
void add_other_figures(Sentences& lines, const RunComparison& comparison) {
    for (const RunFigure figure : {RunFigure::p99, RunFigure::stutters, RunFigure::gpu,
                                   RunFigure::cpu, RunFigure::peak_memory}) {
        const FigureChange* change = comparison.find(figure);
        const bool is_news = change != nullptr && is_change(change->verdict) &&
                             (change->verdict != comparison.figures.front().verdict ||
                              figure == RunFigure::stutters || figure == RunFigure::gpu);
        if (is_news) {
            lines.push_back(fmt::format("The {}, which is {}.",
                                        describe_move(*change, comparison.per),
                                        kChangeVerdictNames[change->verdict]));
        }
    }
}

std::string subject_of_part(Split split, const std::string& name) {
    if (split == Split::causes) {
        return fmt::format("The time lost to stutters with the cause {}", name);
    }
    if (split == Split::waits) {
        return fmt::format("The time that threads were held up ({})", name);
    }
    if (split == Split::domains) {
        return fmt::format("The CPU time of {}", name);
    }
    return fmt::format("The {} {}", kSplits[split].noun,
                       split == Split::functions ? brief_function_name(name) : name);
}

void add_reasons(Sentences& lines, const RunComparison& comparison) {
    std::vector<std::pair<double, std::string>> reasons;
    for (const Split split : kEvery<Split>) {
        const auto& [unit, parts] = comparison.splits[split];
        for (const PartChange& part : parts) {
            const double difference = part.difference().value_or(0);
            if (is_change(part.verdict)) {
                reasons.emplace_back(
                    split == Split::counters ? 0 : std::abs(difference),
                    fmt::format("{} {} by {}{}.", subject_of_part(split, part.name),
                                difference > 0 ? "grew" : "shrank",
                                format_amount(std::abs(difference), unit),
                                for_each_unit(comparison.per)));
            }
        }
    }
    std::ranges::stable_sort(reasons, std::greater{}, [](const auto& one) { return one.first; });
    reasons.resize(std::min(reasons.size(), kReasonsFound));
    for (auto& [size, line] : reasons) {
        lines.push_back(std::move(line));
    }
    if (!reasons.empty() || !is_change(comparison.figures.front().verdict)) {
        return;
    }
    lines.emplace_back(comparison.splits[Split::functions].parts.empty()
                           ? "To see why, compare two recordings of ringside's that have samples."
                           : "No one function, wait or domain stands out as the reason.");
}

}  // namespace

std::string label_of(RunFigure figure, WorkUnit per) {
    if (figure == RunFigure::mean) {
        return fmt::format("mean {} time", kWorkUnitNames[per]);
    }
    const bool is_total =
        figure == RunFigure::cpu || figure == RunFigure::wait || figure == RunFigure::gpu;
    return fmt::format("{}{}", kRunFigures[figure].label, is_total ? for_each_unit(per) : "");
}

std::string format_amount(std::optional<double> amount, std::string_view unit) {
    if (!amount) {
        return "-";
    }
    if (unit == "bytes") {
        return format_bytes(*amount);
    }
    const bool is_long = unit == "ms" && std::abs(*amount) >= 1000;
    const double value = is_long ? *amount / 1000 : *amount;
    const double size = std::abs(value);
    int decimals = size >= 100 ? 1 : 2;
    if (unit.empty() && value == std::round(value)) {
        decimals = 0;
    } else if (size < 1 && size > 0) {
        decimals = 3;
    }
    return fmt::format("{:.{}f}{}{}", value, decimals, unit.empty() ? "" : " ",
                       is_long ? "s" : unit);
}

std::string format_change(std::optional<double> share) {
    return share ? fmt::format("{:+.1f}%", 100 * *share) : "-";
}

std::vector<std::string> findings_of(const RunComparison& comparison) {
    Sentences lines;
    add_headline(lines, comparison);
    add_other_figures(lines, comparison);
    add_reasons(lines, comparison);
    return lines;
}

std::string describe_method(const RunComparison& comparison) {
    const std::string_view by_function =
        comparison.splits[Split::functions].parts.empty()
            ? ""
            : " A smaller change counts if a function outgrew the rest of the profile with it.";
    if (comparison.noise_source == NoiseSource::runs) {
        return fmt::format(
            "Each run is one sample: {} of A and {} of B. The noise is the 99% interval of "
            "Student's t-test on them, and at least 1%.{}",
            comparison.a.size(), comparison.b.size(), by_function);
    }
    if (comparison.noise_source == NoiseSource::blocks) {
        return fmt::format(
            "Each run is cut into {} blocks. The noise is the 99% interval of a paired t-test on "
            "them, and at least 3 to 15% for drift of the machine's speed between runs.{}",
            kBlocksInRun, by_function);
    }
    return fmt::format(
        "One run of each side, with no blocks of frames, cannot show its noise. Up to 15% is "
        "assumed for a mean, and more for the slowest frames and for waits.{}",
        by_function);
}

}  // namespace ringside
