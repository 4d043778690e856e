#include "report/compare/run_differences.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "base/text.h"
#include "report/compare/run_sides.h"

namespace ringside {
namespace {

using FactValues = std::set<std::string>;

FactValues values_of_fact(const RunSet& runs, const std::string& fact) {
    FactValues values;
    for (const ComparedRun& run : runs) {
        if (const auto found = run.facts.find(fact); found != run.facts.end()) {
            values.insert(found->second);
        }
    }
    return values;
}

std::string bare_model_name(const std::string& name) {
    std::string bare = lower_case(name);
    for (const std::string_view mark : {"(r)", "(tm)"}) {
        for (std::size_t at = 0; (at = bare.find(mark, at)) != std::string::npos;) {
            bare.erase(at, mark.size());
        }
    }
    std::erase_if(bare, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    return bare;
}

bool is_from_log(const ComparedRun& run) {
    return run.kind == RunKind::mangohud_frames || run.kind == RunKind::mangohud_samples;
}

// MangoHud spells the names of hardware and drivers in its own way.
bool are_alike(const FactValues& values, bool has_mixed_tools) {
    return std::ranges::all_of(values, [&](const std::string& value) {
        const std::string one = bare_model_name(value);
        const std::string first = bare_model_name(*values.begin());
        return value == *values.begin() ||
               (has_mixed_tools && (one.contains(first) || first.contains(one)));
    });
}

constexpr std::size_t kLongestFactShown = 100;

// The whole words that can be left out at the start, so that shortening keeps the difference.
std::size_t shared_start_of(const FactValues& values) {
    const std::string& first = *values.begin();
    const auto shared = static_cast<std::size_t>(
        std::ranges::mismatch(first, *values.rbegin()).in1 - first.begin());
    const std::size_t space = first.substr(0, shared).rfind(' ');
    return shared < kLongestFactShown / 2 || space == std::string::npos ? 0 : space;
}

std::string list_fact_values(const FactValues& values, std::size_t skipped) {
    std::string list;
    for (const std::string& value : values) {
        const std::string shown = skipped == 0 ? value : "..." + value.substr(skipped);
        list += (list.empty() ? "" : " or ") + shorten(printable(shown), kLongestFactShown);
    }
    return list.empty() ? "unknown" : list;
}

void warn_of_facts(const RunComparison& comparison, std::vector<std::string>& warnings) {
    const bool has_mixed_tools = !holds_for_all_runs(comparison, is_from_log) &&
                                 !holds_for_all_runs(comparison, std::not_fn(is_from_log));
    std::set<std::string> facts;
    for (const RunSet* runs : {&comparison.a, &comparison.b}) {
        for (const ComparedRun& run : *runs) {
            for (const auto& [fact, value] : run.facts) {
                facts.insert(fact);
            }
        }
    }
    for (const std::string& fact : facts) {
        const FactValues a = values_of_fact(comparison.a, fact);
        const FactValues b = values_of_fact(comparison.b, fact);
        FactValues all = a;
        all.insert(b.begin(), b.end());
        if (!are_alike(
                all, has_mixed_tools && (is_listed(fact, "CPU GPU") || fact.ends_with("driver")))) {
            const std::size_t skipped = shared_start_of(all);
            warnings.push_back(fmt::format("The {} differs: {} in A, and {} in B.", fact,
                                           list_fact_values(a, skipped),
                                           list_fact_values(b, skipped)));
        }
    }
    if (has_mixed_tools) {
        warnings.emplace_back(
            "MangoHud measured some of the runs and ringside the others, and each has its own "
            "cost.");
    }
    const auto names_cpu = [](const ComparedRun& run) { return run.facts.contains("CPU"); };
    if (!holds_for_all_runs(comparison, names_cpu) &&
        !holds_for_all_runs(comparison, std::not_fn(names_cpu))) {
        warnings.emplace_back("Only some of the runs name their machine, so it may differ.");
    }
}

void warn_of_lengths(const RunComparison& comparison, std::vector<std::string>& warnings) {
    const auto mean_in = [&](const RunSet& runs, const auto& value_of) {
        return mean_if_known(values_in(runs, value_of)).value_or(0);
    };
    const auto length = [](const ComparedRun& run) { return run.figures[RunFigure::duration]; };
    const auto work = [&](const ComparedRun& run) {
        return std::optional{work_in(run, comparison.per)};
    };
    const auto differ = [&](const auto& value_of) {
        const double a = mean_in(comparison.a, value_of);
        const double b = mean_in(comparison.b, value_of);
        return std::max(a, b) > 1.25 * std::min(a, b);
    };
    if (differ(length) && differ(work)) {
        warnings.push_back(fmt::format(
            "The runs differ in length: {:.1f} s in A, and {:.1f} s in B. Choose the same stretch "
            "of each with --from and --to.",
            mean_in(comparison.a, length) / 1000, mean_in(comparison.b, length) / 1000));
    }
}

void warn_of_runs(const RunComparison& comparison, std::vector<std::string>& warnings) {
    const bool some_have_frames =
        !holds_for_all_runs(comparison, [](const ComparedRun& run) { return !run.stream; });
    for (const RunSet* runs : {&comparison.a, &comparison.b}) {
        for (const ComparedRun& run : *runs) {
            for (const std::string& warning : run.warnings) {
                warnings.push_back(fmt::format("{}: {}.", run.file, warning));
            }
            if (some_have_frames && !run.stream) {
                warnings.push_back(
                    fmt::format("{}: it has no frames, so none are compared.", run.file));
            }
        }
    }
}

}  // namespace

std::vector<std::string> warnings_about(const RunComparison& comparison) {
    std::vector<std::string> warnings;
    warn_of_facts(comparison, warnings);
    warn_of_lengths(comparison, warnings);
    warn_of_runs(comparison, warnings);
    return warnings;
}

}  // namespace ringside
