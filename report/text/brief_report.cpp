#include <algorithm>

#include "base/text.h"
#include "report/report.h"
#include "report/text/table.h"

namespace ringside {
namespace {

std::string time_or_dash(std::optional<Duration> time) {
    return time ? format_duration(*time) : "–";
}

std::string brief_name(std::string_view name) {
    return pad(shorten(printable(name), 18), 19);
}

auto first_few(const auto& items, std::size_t count) {
    return std::span{items}.first(std::min(items.size(), count));
}

}  // namespace

std::vector<std::string> brief_report(const Summary& summary) {
    std::vector<std::string> lines;
    for (const StreamSummary& frames : first_few(summary.frames, 1)) {
        lines.push_back(
            fmt::format("{}{} {}, the longest {}, {} stutters",
                        brief_name(frames.step ? frames.step->name : frames.who.name.value_or("?")),
                        frames.count, frames.step ? "calls" : "frames",
                        time_or_dash(frames.figures.longest), frames.stutter_count));
    }
    for (const DomainSummary& domain : first_few(summary.domains, 4)) {
        const bool was_delayed = domain.delayed_by && !domain.delayed_by->empty();
        lines.push_back(
            fmt::format("{}ran {}, waited {}{}", brief_name(domain.name),
                        time_or_dash(domain.time.run), time_or_dash(domain.time.wait),
                        was_delayed ? ", most for " + domain.delayed_by->front().name : ""));
    }
    for (const EngineSummary& engine : first_few(summary.engines, 2)) {
        lines.push_back(
            fmt::format("{}busy {}", brief_name(engine.name), time_or_dash(engine.work.busy)));
    }
    return lines;
}

}  // namespace ringside
