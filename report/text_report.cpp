#include <algorithm>
#include <numeric>
#include <span>

#include "base/text.h"
#include "report/report.h"
#include "report/table.h"
#include "timeline/domains.h"

namespace ringside {
namespace {

constexpr std::size_t kRowLimit = 12;
constexpr const char* kUnknown = "-";

using Cells = std::vector<std::string>;

template <class Item>
std::span<const Item> top_of(const std::vector<Item>& items) {
    return std::span{items}.first(std::min(items.size(), kRowLimit));
}

std::string rest_of(std::size_t count) {
    return count > kRowLimit
               ? fmt::format("and {} more; --format json lists all\n", count - kRowLimit)
               : "";
}

std::string percent(std::optional<Duration> part, Duration whole) {
    if (!part || whole <= 0ns) {
        return kUnknown;
    }
    return fmt::format("{:.1f}%", 100 * seconds_of(*part) / seconds_of(whole));
}

std::string time_cell(std::optional<Duration> time) {
    return time ? format_duration(*time) : kUnknown;
}

template <class Id>
std::string id_cell(std::optional<Id> id) {
    return id ? std::to_string(number(*id)) : kUnknown;
}

// Of the time that ran, as percentages of it. Unknown if no sample split it.
void add_split(Cells& cells, const TimeSummary& time) {
    const ModeTimes modes = time.modes.value_or(ModeTimes{});
    const bool is_split = modes[Mode::user] + modes[Mode::kernel] > 0ns;
    for (const Mode mode : {Mode::user, Mode::kernel}) {
        cells.push_back(percent(modes[mode], is_split ? time.run.value_or(0ns) : 0ns));
    }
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
    Table table{headings, 1};
    for (const CpuSummary& cpu : summary.cpus) {
        Cells cells{std::to_string(number(cpu.cpu))};
        for (const Mode mode : modes) {
            cells.push_back(percent(cpu.modes[mode], summary.window.length()));
        }
        table.add(cells);
    }
    return modes.empty() ? "" : table.render();
}

std::string domain_section(const Summary& summary) {
    Table table{{"DOMAIN", "kind", "cpu", "ran", "waited", "user", "kernel"}, 2};
    for (const DomainSummary& domain : top_of(summary.domains)) {
        Cells cells{domain.name, std::string{kDomainKindNames[domain.kind]},
                    percent(domain.time.run, summary.window.length()), time_cell(domain.time.run),
                    time_cell(domain.time.wait)};
        add_split(cells, domain.time);
        table.add(cells);
    }
    return summary.domains.empty() ? "" : table.render() + rest_of(summary.domains.size());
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

std::string count_cell(std::optional<std::int64_t> count) {
    return count ? std::to_string(*count) : kUnknown;
}

std::string describe_gpu(const GpuSummary& gpu) {
    Cells facts;
    if (gpu.state && gpu.state != PowerState::awake) {
        facts.emplace_back(gpu.state == PowerState::asleep ? "asleep" : "passed through");
    }
    for (const Sensor sensor : kEvery<Sensor>) {
        if (const auto value = gpu.sensors[sensor]) {
            facts.push_back(
                fmt::format("{} {}", kSensors[sensor].label, format_sensor(sensor, *value)));
        }
    }
    for (const Throttle reason : gpu.throttles.value_or(std::vector<Throttle>{})) {
        facts.push_back(fmt::format("throttled: {}", kThrottleNames[reason]));
    }
    const GpuFound& found = gpu.identity;
    std::string text = printable(fmt::format("GPU {}  {}", found.device,
                                             found.name.empty() ? found.driver : found.name)) +
                       '\n';
    text += facts.empty() ? "" : "  " + list_names(facts, std::identity{}) + '\n';
    for (const auto users = gpu.processes.value_or(std::vector<MemoryUser>{});
         const MemoryUser& user : top_of(users)) {
        text += fmt::format("  {:>9}  {} ({})\n", format_bytes(static_cast<double>(user.bytes)),
                            printable(user.who.name.value_or(kUnknown)), id_cell(user.who.pid));
    }
    return text;
}

std::string gpu_section(const Summary& summary) {
    std::string text;
    for (const GpuSummary& gpu : summary.gpus) {
        text += describe_gpu(gpu);
    }
    return text;
}

std::string engine_section(const Summary& summary) {
    Table table{
        {"ENGINE", "device", "source", "client", "id", "busy", "time", "jobs", "queued", "on ring"},
        4};
    for (const EngineSummary& engine : summary.engines) {
        const Duration whole = engine.polled.value_or(summary.window.length()) * engine.capacity;
        const auto add = [&](Cells cells, const WorkSummary& work) {
            cells.insert(cells.end(),
                         {percent(work.busy, whole), time_cell(work.busy), count_cell(work.jobs),
                          time_cell(work.queued), time_cell(work.ring_wait)});
            table.add(cells);
        };
        add({engine.name, engine.device.value_or(kUnknown),
             std::string{kQualityNames[engine.quality]}, "", ""},
            engine.work);
        for (const auto& [who, work] : top_of(engine.clients)) {
            add({"", "", "", who.name.value_or(who.domain ? kUnknown : "(no owner)"),
                 who.tid ? id_cell(who.tid) : id_cell(who.pid)},
                work);
        }
    }
    return summary.engines.empty() ? "" : table.render();
}

std::string display_section(const Summary& summary) {
    Table table{{"DISPLAY", "vblanks", "period", "flips"}, 1};
    for (const DisplaySummary& display : summary.displays) {
        table.add({fmt::format("crtc {}", display.crtc), count_cell(display.vblanks),
                   time_cell(display.period), count_cell(display.flips)});
    }
    return summary.displays.empty() ? "" : table.render();
}

std::string mark_section(const Summary& summary) {
    Table table{{"MARK", "at", "length"}, 1};
    for (const MarkSpan& mark : top_of(summary.marks)) {
        table.add(
            {mark.text, format_duration(mark.time - summary.window.start), time_cell(mark.length)});
    }
    return summary.marks.empty() ? "" : table.render() + rest_of(summary.marks.size());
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
    if (summary.threads_folded > 0) {
        text +=
            fmt::format("{} exited threads count only in their domains\n", summary.threads_folded);
    }
    text += describe_gaps(health.gaps);
    for (const std::string& line : explain_sources(health.sources)) {
        text += printable(line) + '\n';
    }
    return text;
}

}  // namespace

std::string text_report(const Summary& summary) {
    const Interval window = summary.window;
    std::string text = fmt::format(
        "{} from {:.6f} to {:.6f}. User and kernel shares are estimates; - is unknown.\n",
        format_duration(window.length()), seconds_of(window.start.time_since_epoch()),
        seconds_of(window.end.time_since_epoch()));
    for (const auto section : {cpu_section, domain_section, thread_section, gpu_section,
                               engine_section, display_section, mark_section, health_section}) {
        if (const std::string lines = section(summary); !lines.empty()) {
            text += '\n' + lines;
        }
    }
    return text;
}

}  // namespace ringside
