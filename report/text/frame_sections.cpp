#include <algorithm>

#include "report/text/text_sections.h"

namespace ringside {
namespace {

constexpr std::size_t kCausesListed = 8;

struct Offender {
    std::int64_t count = 0;
    Duration excess{};
    const StutterSummary* worst = nullptr;
};

// Stutters of one kind are likely to have one fix.
struct StutterKind {
    Cause cause;
    Reason reason;
    std::string culprit;
    std::string function;

    auto operator<=>(const StutterKind&) const = default;
};

StutterKind kind_of(const StutterSummary& stutter) {
    const Activity& activity = stutter.activity;
    return {stutter.cause, stutter.reason, stutter.culprit.value_or(Identity{}).name.value_or(""),
            activity.reason == Reason::none ? activity.function.value_or("") : ""};
}

std::string rate_cell(std::optional<double> rate) {
    return rate ? fmt::format("{:.1f}", *rate) : kUnknown;
}

// The workload's, if it has any. They come first.
std::span<const StreamSummary> streams_of_interest(const Summary& summary) {
    const auto count = std::ranges::count(summary.frames, true, &StreamSummary::in_workload);
    return {summary.frames.begin(),
            count > 0 ? summary.frames.begin() + count : summary.frames.end()};
}

// From the start of the report, which a stutter of an interval's report may precede.
std::string offset_cell(const Summary& summary, Timestamp time) {
    return fmt::format("{:.3f} s", seconds_of(time - summary.window.start));
}

std::string describe_forgotten(const Summary& summary) {
    std::int64_t forgotten = 0;
    for (const StreamSummary& stream : streams_of_interest(summary)) {
        forgotten += stream.stutter_count - std::ssize(stream.stutters);
    }
    return forgotten > 0 ? fmt::format(
                               "{} earlier stutters are only counted; report on a part of "
                               "a recording with --to\n",
                               forgotten)
                         : "";
}

// Those of steps, or those of frames.
std::vector<const StreamSummary*> streams_with(const Summary& summary, bool steps) {
    std::vector<const StreamSummary*> streams;
    for (const StreamSummary& stream : summary.frames) {
        if (stream.step.has_value() == steps) {
            streams.push_back(&stream);
        }
    }
    return streams;
}

std::string describe_frame_gaps(const Summary& summary,
                                const std::vector<const StreamSummary*>& streams) {
    std::string text;
    for (const StreamSummary* shown : top_of(streams)) {
        const StreamSummary& stream = *shown;
        const FrameFigures& figures = stream.figures;
        const std::string name = printable(stream.who.name.value_or(kUnknown));
        if (stream.has_gaps) {
            text += fmt::format("gaps hid some frames of {}; its figures are of the known {}\n",
                                name, format_duration(figures.known));
        }
        if (figures.has_gpu_gaps && figures.gpu) {
            text += fmt::format("gaps hid some GPU work of {}; its GPU time is of the known {}\n",
                                name, format_duration(figures.gpu_known));
        }
        const bool has_missed_switches = summary.health.missed[ChannelKind::sched] > 0ns;
        if (figures.bound_by && has_missed_switches && 10 * figures.cpu_known < 9 * figures.known) {
            text += fmt::format("gaps hid some CPU work of {}; what bounds it is of the known {}\n",
                                name, format_duration(figures.cpu_known));
        }
    }
    return text;
}

}  // namespace

std::string frame_section(const Summary& summary) {
    Table table{{"FRAMES", "source", "bound by", "count", "fps", "1% low", "p99", "longest", "GPU",
                 "stutters"},
                3};
    const std::vector<const StreamSummary*> streams = streams_with(summary, false);
    for (const StreamSummary* shown : top_of(streams)) {
        const StreamSummary& stream = *shown;
        const FrameFigures& figures = stream.figures;
        table.add({stream.who.name.value_or(kUnknown),
                   std::string{kFrameSourceNames[stream.source]},
                   std::string{figures.bound_by.value_or(kUnknown)}, std::to_string(stream.count),
                   rate_cell(figures.average_fps), rate_cell(figures.low_fps()),
                   time_cell(figures.p99), time_cell(figures.longest), time_cell(figures.gpu),
                   std::to_string(stream.stutter_count)});
    }
    const std::string missing =
        summary.missing_frames ? fmt::format("NO FRAMES  {}\n", printable(*summary.missing_frames))
                               : "";
    const char* legend =
        streams.empty() ? ""
                        : "99% of frames were no longer than p99; 1% low is that length as fps\n";
    return missing + table.render_if_filled() + rest_of(streams.size()) + legend +
           describe_frame_gaps(summary, streams);
}

std::string step_section(const Summary& summary) {
    Table table{{"STEP", "process", "calls", "p50", "p95", "p99", "p99.9", "longest", "stutters"},
                2};
    const std::vector<const StreamSummary*> streams = streams_with(summary, true);
    for (const StreamSummary* stream : top_of(streams)) {
        const FrameFigures& figures = stream->figures;
        table.add({stream->step.value_or(StepName{}).name, stream->who.name.value_or(kUnknown),
                   std::to_string(stream->count), time_cell(figures.p50), time_cell(figures.p95),
                   time_cell(figures.p99), time_cell(figures.p999), time_cell(figures.longest),
                   std::to_string(stream->stutter_count)});
    }
    const bool has_gaps = std::ranges::any_of(streams, &StreamSummary::has_gaps);
    return table.render_if_filled() + rest_of(streams.size()) +
           (has_gaps ? "gaps hid some calls; the figures are of the rest\n" : "");
}

// Those of one kind are one line, and the one that cost most comes first.
std::string stutter_section(const Summary& summary) {
    std::map<StutterKind, Offender> by_cause;
    for (const StreamSummary& stream : streams_of_interest(summary)) {
        for (const StutterSummary& stutter : stream.stutters) {
            Offender& offender = by_cause[kind_of(stutter)];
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
    if (ranked.size() > kCausesListed) {
        std::int64_t rest = 0;
        for (const Offender& offender : std::span{ranked}.subspan(kCausesListed)) {
            rest += offender.count;
        }
        text += fmt::format("and {} more of other kinds; --list-stutters lists all\n", rest);
    }
    return text + describe_forgotten(summary);
}

std::string stutter_list_section(const Summary& summary) {
    std::vector<const StutterSummary*> stutters;
    for (const StreamSummary& stream : streams_of_interest(summary)) {
        for (const StutterSummary& stutter : stream.stutters) {
            stutters.push_back(&stutter);
        }
    }
    std::ranges::stable_sort(stutters, {},
                             [](const StutterSummary* stutter) { return stutter->interval.start; });
    std::string text =
        stutters.empty() ? "" : fmt::format("{:<13} {:>10}  what happened\n", "STUTTERS", "at");
    for (const StutterSummary* stutter : stutters) {
        text += fmt::format("{:<13} {:>10}  {}\n", kCauseNames[stutter->cause],
                            offset_cell(summary, stutter->interval.start),
                            printable(stutter->sentence));
    }
    return text + describe_forgotten(summary);
}

// The longest first.
std::string slowdown_section(const Summary& summary) {
    std::vector<SlowdownSummary> slowdowns;
    for (const StreamSummary& stream : streams_of_interest(summary)) {
        std::ranges::copy(stream.slowdowns, std::back_inserter(slowdowns));
    }
    std::ranges::stable_sort(slowdowns, std::greater{}, [](const SlowdownSummary& slowdown) {
        return slowdown.interval.length();
    });
    std::string text = slowdowns.empty() ? ""
                                         : fmt::format("{:<13} {:>10} {:>8}  what changed\n",
                                                       "SLOWDOWNS", "at", "lasted");
    for (const SlowdownSummary& slowdown : top_of(slowdowns)) {
        text +=
            fmt::format("{:<13} {:>10} {:>8}  {}\n", kCauseNames[slowdown.cause],
                        offset_cell(summary, slowdown.interval.start),
                        format_duration(slowdown.interval.length()), printable(slowdown.sentence));
    }
    return text + rest_of(slowdowns.size());
}

}  // namespace ringside
