#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>

#include "base/text.h"
#include "report/report.h"
#include "report/text/table.h"
#include "report/text/text_sections.h"
#include "timeline/store/domains.h"

namespace ringside {
namespace {

// Of the time that ran, as percentages of it. Unknown if samples split too little of it.
void add_split(Cells& cells, const TimeSummary& time) {
    const ModeTimes modes = time.modes.value_or(ModeTimes{});
    const bool is_split = modes[Mode::user] + modes[Mode::kernel] > modes[Mode::unsplit];
    for (const Mode mode : {Mode::user, Mode::kernel}) {
        cells.push_back(percent(modes[mode], is_split ? time.run.value_or(0ns) : 0ns));
    }
}

std::string system_section(const Summary& summary) {
    const SystemSummary& system = summary.system;
    Cells parts;
    for (const SystemSensor sensor : kEvery<SystemSensor>) {
        if (const std::optional<double> value = system.sensors[sensor]) {
            parts.push_back(
                fmt::format("{} {}", kSystemSensors[sensor].label, format_sensor(sensor, *value)));
        }
    }
    for (const Setting setting : kEvery<Setting>) {
        if (!system.settings[setting].empty()) {
            parts.push_back(
                fmt::format("{} {}", kSettingNames[setting], printable(system.settings[setting])));
        }
    }
    return parts.empty() ? "" : fmt::format("MACHINE  {}\n", list_names(parts, std::identity{}));
}

std::string cpu_section(const Summary& summary) {
    std::vector<Mode> modes;
    Cells headings{"CPU"};
    for (const Mode mode : kEvery<Mode>) {
        if (std::ranges::any_of(summary.cpus,
                                [=](const auto& cpu) { return cpu.modes[mode] > 0ns; })) {
            modes.push_back(mode);
            headings.emplace_back(kModeNames[mode]);
        }
    }
    const bool has_steal =
        std::ranges::any_of(summary.cpus, [](const auto& cpu) { return cpu.steal > 0ns; });
    if (has_steal) {
        headings.emplace_back("(steal)");
    }
    Table table{headings, 1};
    for (const CpuSummary& cpu : summary.cpus) {
        Cells cells{std::to_string(number(cpu.cpu))};
        for (const Mode mode : modes) {
            cells.push_back(percent(cpu.modes[mode], summary.window.length()));
        }
        if (has_steal) {
            cells.push_back(percent(cpu.steal, summary.window.length()));
        }
        table.add(cells);
    }
    return modes.empty() ? "" : table.render();
}

std::string domain_section(const Summary& summary) {
    const auto shown = top_of(summary.domains);
    const bool has_gaps = std::ranges::any_of(shown, [&](const DomainSummary& domain) {
        return domain.time.run && is_partial(domain.time.known, summary.window.length());
    });
    Cells headings{"DOMAIN", "kind", "cpu", "ran", "waited", "user", "kernel"};
    if (has_gaps) {
        headings.emplace_back("known");
    }
    Table table{headings, 2};
    for (const DomainSummary& domain : shown) {
        Cells cells{domain.name, std::string{kDomainKindNames[domain.kind]},
                    percent(domain.time.run, domain.time.known), time_cell(domain.time.run),
                    time_cell(domain.time.wait)};
        add_split(cells, domain.time);
        if (has_gaps) {
            cells.push_back(format_duration(domain.time.known));
        }
        table.add(cells);
    }
    const char* legend =
        shown.empty() ? ""
                      : "100% is one CPU; waited is the time that its threads queued for one\n";
    return table.render_if_filled() + rest_of(summary.domains.size()) + legend +
           (has_gaps ? "gaps hid some of the time; cpu is a share of the known time\n" : "");
}

std::string domain_name(const Summary& summary, const Identity& who) {
    const auto domain = std::ranges::find(summary.domains, who.domain, &DomainSummary::id);
    return domain == summary.domains.end() ? kUnknown : domain->name;
}

std::string thread_section(const Summary& summary) {
    Table table{{"THREAD", "domain", "tid", "ran", "waited", "user", "kernel", "switches"}, 2};
    for (const ThreadSummary& thread : top_of(summary.threads)) {
        Cells cells{thread.who.name.value_or(kUnknown), domain_name(summary, thread.who),
                    id_cell(thread.who.tid), time_cell(thread.time.run),
                    time_cell(thread.time.wait)};
        add_split(cells, thread.time);
        cells.push_back(thread.switches ? std::to_string(*thread.switches) : kUnknown);
        table.add(cells);
    }
    return summary.threads.empty() ? "" : table.render() + rest_of(summary.threads.size());
}

std::string mark_section(const Summary& summary) {
    Table table{{"MARK", "at", "length"}, 1};
    for (const MarkSpan& mark : top_of(summary.marks)) {
        table.add(
            {mark.text, format_duration(mark.time - summary.window.start), time_cell(mark.length)});
    }
    return summary.marks.empty() ? "" : table.render() + rest_of(summary.marks.size());
}

std::string zone_section(const Summary& summary) {
    Table table{{"ZONE", "count", "total", "mean", "longest"}, 1};
    for (const ZoneFigures& zone : top_of(summary.zones)) {
        table.add({*zone.name, std::to_string(zone.count), format_duration(zone.total),
                   format_duration(zone.total / zone.count), format_duration(zone.longest)});
    }
    return table.render_if_filled() + rest_of(summary.zones.size());
}

std::string plot_section(const Summary& summary) {
    const auto cell = [](double value) { return fmt::format("{:.10g}", value); };
    Table table{{"PLOT", "values", "min", "mean", "max"}, 1};
    for (const PlotFigures& plot : top_of(summary.plots)) {
        table.add({plot.name, std::to_string(plot.count), cell(plot.min),
                   cell(std::round(plot.mean() * 1000) / 1000), cell(plot.max)});
    }
    return table.render_if_filled() + rest_of(summary.plots.size());
}

std::string describe_gaps(const std::vector<Gap>& gaps) {
    std::string text;
    for (const GapReason reason : kEvery<GapReason>) {
        if (const auto count = std::ranges::count(gaps, reason, &Gap::reason); count > 0) {
            text += fmt::format("{} gaps: {}\n", count, kGapReasonNames[reason]);
        }
    }
    return text;
}

std::string health_section(const Summary& summary) {
    const HealthSummary& health = summary.health;
    const auto& samples = summary.samples.values;
    std::string text =
        fmt::format("HEALTH  {} records, {} lost, {} samples", health.counters[Counter::records],
                    health.counters[Counter::lost], std::reduce(samples.begin(), samples.end()));
    if (health.self_cpu) {
        text += fmt::format("; ringside used {} of a CPU",
                            percent(health.self_cpu, summary.window.length()));
    }
    text += '\n';
    for (const Counter counter : kEvery<Counter>) {
        if (counter != Counter::records && health.counters[counter] > 0) {
            text += fmt::format("{} {}\n", health.counters[counter], kCounters[counter].meaning);
        }
    }
    for (const Limit limit : health.limits.list()) {
        text += fmt::format("{} {}\n", health.limits[limit], kLimits[limit].effect);
    }
    if (summary.folded_frames.presents > 0) {
        text += fmt::format("the windows that are not listed had {} frames and {} stutters\n",
                            summary.folded_frames.presents, summary.folded_frames.stutters);
    }
    text += describe_gaps(health.gaps);
    std::vector<SourceStatus> sources = health.sources;
    std::erase_if(sources, [&](const SourceStatus& source) {
        return source.reason == summary.missing_frames;  // It stands at the top.
    });
    for (const std::string& line : explain_sources(sources)) {
        text += printable(line) + '\n';
    }
    return text;
}

std::string describe_end(const CommandEnded& end) {
    const char* signal = end.signal != 0 ? sigabbrev_np(end.signal) : nullptr;
    std::string text = end.signal == 0
                           ? fmt::format("The command exited with status {}.", end.exit_status)
                           : fmt::format("The command was killed by signal {}{}.", end.signal,
                                         signal != nullptr ? fmt::format(" (SIG{})", signal) : "");
    if (end.left_running > 0) {
        text += fmt::format(
            " It left {} running; --follow-children measures until all have ended.",
            end.left_running == 1 ? "a process" : fmt::format("{} processes", end.left_running));
    }
    return text + '\n';
}

}  // namespace

std::string text_report(const Summary& summary, bool lists_stutters) {
    const Interval window = summary.window;
    std::string text = fmt::format(
        "{} from {:.6f} to {:.6f}. User and kernel shares are estimates; - is unknown.\n",
        format_duration(window.length()), seconds_of(window.start.time_since_epoch()),
        seconds_of(window.end.time_since_epoch()));
    if (summary.run.warm_up > 0ns) {
        text += fmt::format("A warm-up of {} is left out.\n", format_duration(summary.run.warm_up));
    }
    if (summary.command_end) {
        text += describe_end(*summary.command_end);
    } else if (summary.has_workload) {
        text += "The workload was not seen to end.\n";
    }
    for (const auto section : {findings_section,
                               frame_section,
                               frame_time_section,
                               step_section,
                               lists_stutters ? stutter_list_section : stutter_section,
                               slowdown_section,
                               run_section,
                               system_section,
                               cpu_section,
                               domain_section,
                               delay_section,
                               off_cpu_section,
                               guest_section,
                               counter_section,
                               thread_section,
                               function_section,
                               gpu_section,
                               engine_section,
                               display_section,
                               mark_section,
                               zone_section,
                               plot_section,
                               health_section}) {
        if (const std::string lines = section(summary); !lines.empty()) {
            text += '\n' + lines;
        }
    }
    return text;
}

}  // namespace ringside
