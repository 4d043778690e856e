#include "report/data/condition.h"

#include <algorithm>

#include "base/text.h"

namespace ringside {
namespace {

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

// The figures that keep a condition that is not met from passing.
struct Doubts {
    const NamedFigure* unknown = nullptr;
    const NamedFigure* incomplete = nullptr;

    void note(const NamedFigure& figure, const FigureReading& reading) {
        unknown = reading.value ? unknown : &figure;
        incomplete = reading.has_gaps ? &figure : incomplete;
    }

    [[nodiscard]] Result<std::optional<std::string>> verdict() const {
        if (unknown != nullptr) {
            return fail("{} is not known, so --fail-if cannot tell; {}", unknown->name,
                        unknown->advice);
        }
        if (incomplete != nullptr) {
            return fail("gaps hid some of {}, so --fail-if cannot tell; see `health` in the report",
                        incomplete->name);
        }
        return std::nullopt;
    }
};

// A time may have a unit of its own, as in cpu_ns>2s.
std::optional<double> parse_figure_limit(std::string_view text, std::optional<Duration> unit) {
    if (const auto number = parse_decimal(text); number || !unit) {
        return number;
    }
    const auto time = parse_duration(text);
    if (!time) {
        return std::nullopt;
    }
    return static_cast<double>(time->count()) / static_cast<double>(unit->count());
}

bool holds(double value, std::string_view relation, double limit) {
    if (relation == "!=") {
        return value != limit;
    }
    return (relation.contains('>') && value > limit) || (relation.contains('<') && value < limit) ||
           (relation.contains('=') && value == limit);
}

}  // namespace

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

Result<Condition::Comparison> Condition::parse_comparison(std::string_view text) {
    // The last relation counts, since a counter's name can have an equals sign.
    const std::size_t end = text.find_last_of("<>=!") + 1;
    const std::size_t start = text.substr(0, end).find_last_not_of("<>=!") + 1;
    const std::string_view name = trim(text.substr(0, start));
    const std::string_view relation = text.substr(start, end - start);
    const auto malformed =
        fail("'{}' is not a comparison like p99_ms>20; in a shell, put it in quotes", trim(text));
    if (!is_listed(relation, "> >= < <= = == !=") ||
        name.find_first_of("<>!") != std::string::npos) {
        return malformed;
    }
    NamedFigure figure = TRY(figure_named(name));
    const auto limit = parse_figure_limit(trim(text.substr(end)), figure.unit);
    if (!limit) {
        return malformed;
    }
    return Comparison{std::move(figure), std::string{relation}, *limit};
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
            for (const auto& [figure, relation, limit] : comparisons) {
                const FigureReading reading = figure.read(summary, stream);
                doubts.note(figure, reading);
                if (reading.value && holds(*reading.value, relation, limit)) {
                    met.push_back(fmt::format("{} is {:g}", figure.name, *reading.value));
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
