#include "report/data/condition.h"

#include <algorithm>

#include "base/text.h"

namespace ringside {
namespace {

using Measure = std::optional<double>;

Measure in_milliseconds(std::optional<Duration> time) {
    return time ? Measure{1000 * seconds_of(*time)} : std::nullopt;
}

// Other tools' files may tell of a loss and not of its size. Each is at least one record.
Measure lost_records(const Summary& summary) {
    const std::int64_t losses = std::ranges::count_if(summary.health.gaps, [](const Gap& gap) {
        return gap.reason == GapReason::lost && !gap.channel;
    });
    return Measure{std::max(summary.health.counters[Counter::lost], losses)};
}

struct Metric {
    std::string_view name;
    Measure (*of_frames)(const StreamSummary&);  // Null for one of the whole report.
    Measure (*of_report)(const Summary&) = nullptr;
};

constexpr std::array kMetrics{
    Metric{"p99_ms",
           [](const StreamSummary& frames) { return in_milliseconds(frames.figures.p99); }},
    Metric{"max_ms",
           [](const StreamSummary& frames) { return in_milliseconds(frames.figures.longest); }},
    Metric{"gpu_ms",
           [](const StreamSummary& frames) { return in_milliseconds(frames.figures.gpu); }},
    Metric{"avg_fps", [](const StreamSummary& frames) { return frames.figures.average_fps; }},
    Metric{"low_1_fps", [](const StreamSummary& frames) { return frames.figures.low_fps(); }},
    Metric{"count", [](const StreamSummary& frames) { return Measure{frames.count}; }},
    Metric{"stutters", [](const StreamSummary& frames) { return Measure{frames.stutter_count}; }},
    Metric{"slowdowns",
           [](const StreamSummary& frames) { return Measure{frames.slowdowns.size()}; }},
    Metric{"lost", nullptr, lost_records},
};

std::vector<std::string> split_at_any(std::string text,
                                      std::initializer_list<std::string_view> separators) {
    for (const std::string_view separator : separators) {
        for (std::size_t at = 0; (at = text.find(separator, at)) != std::string::npos;) {
            text.replace(at, separator.size(), " \n ");
        }
    }
    const auto parts = split(text, '\n');
    return {parts.begin(), parts.end()};
}

// The workload's windows if there is a workload, else everyone's. Null stands for frames that are
// not known.
std::vector<const StreamSummary*> judged_streams(const Summary& summary) {
    std::vector<const StreamSummary*> streams;
    for (const StreamSummary& stream : summary.frames) {
        if ((stream.in_workload || !summary.has_workload) &&
            (stream.count > 1 || stream.stutter_count > 0)) {
            streams.push_back(&stream);
        }
    }
    const bool some_are_folded =
        summary.has_workload ? summary.has_folded_workload : summary.folded_frames.presents > 0;
    if (streams.empty() || some_are_folded) {
        streams.push_back(nullptr);
    }
    return streams;
}

Measure measure(const Metric& metric, const Summary& summary, const StreamSummary* stream) {
    if (metric.of_report != nullptr) {
        return metric.of_report(summary);
    }
    return stream != nullptr ? metric.of_frames(*stream) : std::nullopt;
}

// What was not seen could have met the condition.
bool has_gaps(const Metric& metric, const StreamSummary* stream) {
    return metric.of_frames != nullptr && stream != nullptr &&
           (stream->has_gaps || (metric.name == "gpu_ms" && stream->figures.has_gpu_gaps));
}

// The figures that keep a condition that is not met from passing.
struct Doubts {
    std::string_view unknown;
    std::string_view incomplete;

    void note(const Metric& metric, Measure value, const StreamSummary* stream) {
        unknown = value ? unknown : metric.name;
        incomplete = has_gaps(metric, stream) ? metric.name : incomplete;
    }

    [[nodiscard]] Result<std::optional<std::string>> verdict() const {
        if (!unknown.empty()) {
            return fail(
                "{} is not known, so --fail-if cannot tell; see `frames` and `health` in the "
                "report",
                unknown);
        }
        if (!incomplete.empty()) {
            return fail(
                "gaps hid some of the frames' {}, so --fail-if cannot tell; see `health` in the "
                "report",
                incomplete);
        }
        return std::nullopt;
    }
};

bool holds(double value, std::string_view relation, double limit) {
    if (relation == "!=") {
        return value != limit;
    }
    return (relation.contains('>') && value > limit) || (relation.contains('<') && value < limit) ||
           (relation.contains('=') && value == limit);
}

}  // namespace

Result<Condition::Comparison> Condition::parse_comparison(std::string_view text) {
    const std::size_t start = std::min(text.find_first_of("<>=!"), text.size());
    const std::size_t end = std::min(text.find_first_not_of("<>=!", start), text.size());
    const std::string_view name = trim(text.substr(0, start));
    const std::string_view relation = text.substr(start, end - start);
    std::string_view number = trim(text.substr(end));
    number.remove_suffix(name.ends_with("_ms") && number.ends_with("ms") ? 2 : 0);
    const auto limit = parse_decimal(number);
    if (!is_listed(relation, "> >= < <= = == !=") || !limit) {
        return fail("'{}' is not a comparison like p99_ms>20; in a shell, put it in quotes",
                    trim(text));
    }
    const auto* metric = std::ranges::find(kMetrics, name, &Metric::name);
    if (metric == kMetrics.end()) {
        return fail("there is no figure '{}'; the figures are {}", name,
                    list_names(kMetrics, [](const Metric& known) { return known.name; }));
    }
    return Comparison{static_cast<std::size_t>(metric - kMetrics.begin()), std::string{relation},
                      *limit};
}

Result<Condition> Condition::parse(std::string_view text) {
    Condition condition;
    for (const std::string& alternative :
         split_at_any(fmt::format(" {}", lower_case(text)), {" or ", "||"})) {
        auto& comparisons = condition.alternatives_.emplace_back();
        for (const std::string& part : split_at_any(alternative, {" and ", "&&"})) {
            comparisons.push_back(TRY(parse_comparison(part)));
        }
    }
    return condition;
}

Result<std::optional<std::string>> Condition::check(const Summary& summary) const {
    Doubts doubts;
    for (const StreamSummary* stream : judged_streams(summary)) {
        for (const auto& comparisons : alternatives_) {
            std::vector<std::string> met;
            for (const auto& [position, relation, limit] : comparisons) {
                const Metric& metric = kMetrics.at(position);
                const Measure value = measure(metric, summary, stream);
                doubts.note(metric, value, stream);
                if (value && holds(*value, relation, limit)) {
                    met.push_back(fmt::format("{} is {:g}", metric.name, *value));
                }
            }
            if (met.size() == comparisons.size()) {
                return list_names(met, std::identity{});
            }
        }
    }
    return doubts.verdict();
}

}  // namespace ringside
