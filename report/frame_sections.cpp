#include <algorithm>

#include "report/text_sections.h"

namespace ringside {
namespace {

constexpr std::size_t kCausesListed = 6;

struct Offender {
    std::int64_t count = 0;
    Duration excess{};
    const StutterSummary* worst = nullptr;
};

std::string rate_cell(std::optional<double> rate) {
    return rate ? fmt::format("{:.1f}", *rate) : kUnknown;
}

}  // namespace

std::string frame_section(const Summary& summary) {
    Table table{{"FRAMES", "source", "bound by", "count", "fps", "1% low", "p99", "longest", "GPU",
                 "stutters"},
                3};
    for (const StreamSummary& stream : top_of(summary.frames)) {
        const FrameFigures& figures = stream.figures;
        table.add({stream.who.name.value_or(kUnknown),
                   std::string{kFrameSourceNames[stream.source]},
                   std::string{figures.bound_by.value_or(kUnknown)}, std::to_string(stream.count),
                   rate_cell(figures.average_fps), rate_cell(figures.low_fps()),
                   time_cell(figures.p99), time_cell(figures.longest), time_cell(figures.gpu),
                   std::to_string(stream.stutter_count)});
    }
    return table.render_if_filled();
}

// Those of one cause and culprit are one line, and the one that cost most comes first.
std::string stutter_section(const Summary& summary) {
    std::map<std::pair<Cause, std::string>, Offender> by_cause;
    for (const StreamSummary& stream : summary.frames) {
        if (stream.in_workload != summary.frames.front().in_workload) {
            break;
        }
        for (const StutterSummary& stutter : stream.stutters) {
            Offender& offender =
                by_cause[{stutter.cause, stutter.culprit.value_or(Identity{}).name.value_or("")}];
            ++offender.count;
            offender.excess += stutter.excess;
            offender.worst = offender.worst == nullptr || stutter.excess > offender.worst->excess
                                 ? &stutter
                                 : offender.worst;
        }
    }
    std::vector<Offender> ranked;
    ranked.reserve(by_cause.size());
    for (const auto& [cause, offender] : by_cause) {
        ranked.push_back(offender);
    }
    std::ranges::stable_sort(ranked, std::greater{}, &Offender::excess);
    std::string text = ranked.empty() ? ""
                                      : fmt::format("{:<13} {:>5} {:>8}  the worst\n", "STUTTERS",
                                                    "count", "lost");
    for (const auto& [count, excess, worst] :
         std::span{ranked}.first(std::min(ranked.size(), kCausesListed))) {
        text += fmt::format("{:<13} {:>5} {:>8}  {}\n", kCauseNames[worst->cause], count,
                            format_duration(excess), printable(worst->sentence));
    }
    return text;
}

}  // namespace ringside
