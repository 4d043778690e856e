// The few lines with which the text report begins: what matters most, in plain words.
#include <algorithm>
#include <map>

#include "report/text/text_sections.h"

namespace ringside {
namespace {

constexpr std::size_t kStreamsFound = 2;
constexpr std::size_t kDomainsFound = 3;

std::string counted(std::int64_t count, std::string_view thing) {
    return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string describe_pace(const StreamSummary& stream) {
    const FrameFigures& figures = stream.figures;
    const std::string name = stream.who.name.value_or("a program");
    if (stream.step) {
        return fmt::format("{} in {} took {} at the median, and 99% of {} were under {}.",
                           stream.step->name, name, time_cell(figures.p50),
                           counted(stream.count, "call"), time_cell(figures.p99));
    }
    const std::string_view limit = words_for_bottleneck(figures.bound_by.value_or(""));
    return fmt::format("{} ran at {:.0f} fps, and its slowest 1% of frames at {:.0f} or less{}.",
                       name, figures.average_fps.value_or(0), figures.low_fps().value_or(0),
                       limit.empty() ? "" : fmt::format(" ({})", limit));
}

std::string describe_losses(const StreamSummary& stream) {
    std::map<std::string, Duration> by_gist;
    Duration lost{};
    for (const StutterSummary& stutter : stream.stutters) {
        by_gist[stutter.gist] += stutter.excess;
        lost += stutter.excess;
    }
    const auto& [gist, time] =
        *std::ranges::max_element(by_gist, {}, [](const auto& entry) { return entry.second; });
    const bool has_all = stream.stutter_count == std::ssize(stream.stutters);
    return fmt::format("{}{} cost {}, and {} of that was: {}.", has_all ? "" : "Its latest ",
                       counted(std::ssize(stream.stutters), "stutter"), whole_milliseconds(lost),
                       whole_milliseconds(time), gist);
}

void add_stream_findings(Cells& lines, const StreamSummary& stream) {
    lines.push_back(describe_pace(stream));
    if (stream.stutters.size() > 1) {
        lines.push_back(describe_losses(stream));
    }
    if (!stream.stutters.empty()) {
        const auto worst = std::ranges::max_element(
            stream.stutters, {}, [](const auto& stutter) { return stutter.interval.length(); });
        lines.push_back("The worst stutter, " + worst->sentence + ".");
    }
    if (!stream.slowdowns.empty()) {
        const SlowdownSummary& last = stream.slowdowns.back();
        lines.push_back(fmt::format(
            "For {}, frames took {} in place of {}.", format_duration(last.interval.length()),
            whole_milliseconds(last.change.after), whole_milliseconds(last.change.before)));
    }
}

// Of the waits for a CPU, only those behind other domains count: nobody else can mend the rest.
std::pair<Duration, std::string> worst_hold_up_of(const DomainSummary& domain) {
    constexpr auto kWords =
        names_of<OffCpuReason>({"", "held back by its CPU quota", "waiting for a disk",
                                "waiting for memory", "", "stopped"});
    std::pair<Duration, std::string> worst;
    for (const Delay& delay : domain.delayed_by.value_or(std::vector<Delay>{})) {
        if (delay.id && delay.id != domain.id && delay.wait > worst.first) {
            worst = {delay.wait, "waiting for a CPU that " + delay.name + " held"};
        }
    }
    const OffCpuSummary off_cpu = domain.off_cpu.value_or(OffCpuSummary{});
    for (const OffCpuReason reason : kEvery<OffCpuReason>) {
        if (const Duration time = off_cpu.times[reason].value_or(0ns);
            !kWords[reason].empty() && time > worst.first) {
            worst = {time, std::string{kWords[reason]}};
        }
    }
    return worst;
}

void add_domain_findings(Cells& lines, const Summary& summary) {
    std::vector<std::pair<Duration, std::string>> found;
    for (const DomainSummary& domain : summary.domains) {
        const auto [time, words] = worst_hold_up_of(domain);
        if (domain.kind != DomainKind::kernel && 10 * time > summary.window.length()) {
            found.emplace_back(time, fmt::format("The threads of {} spent {} {}.", domain.name,
                                                 format_duration(time), words));
        }
    }
    std::ranges::sort(found, std::greater{});
    found.resize(std::min(found.size(), kDomainsFound));
    for (auto& [time, line] : found) {
        lines.push_back(std::move(line));
    }
}

}  // namespace

std::string findings_section(const Summary& summary) {
    Cells lines;
    for (const StreamSummary& stream :
         std::span{summary.frames}.first(std::min(summary.frames.size(), kStreamsFound))) {
        const bool matters = stream.in_workload || stream.step || !summary.has_workload;
        if (matters && stream.figures.p99 && (stream.step || stream.figures.low_fps())) {
            add_stream_findings(lines, stream);
        }
    }
    if (lines.empty() && !summary.domains.empty()) {
        const DomainSummary& busiest = summary.domains.front();
        if (busiest.time.run > 0ns && busiest.time.known > 0ns) {
            lines.push_back(fmt::format("The busiest was {}, with {} of one CPU.", busiest.name,
                                        percent(busiest.time.run, busiest.time.known)));
        }
    }
    add_domain_findings(lines, summary);
    if (const std::int64_t lost = summary.health.counters[Counter::lost]; lost > 0) {
        lines.push_back(fmt::format("The figures leave out the time in which {} went missing.",
                                    counted(lost, "event")));
    }
    std::string text;
    for (const std::string& line : lines) {
        text += "  " + printable(line) + '\n';
    }
    return text.empty() ? "" : "FINDINGS\n" + text;
}

}  // namespace ringside
