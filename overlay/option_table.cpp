#include "overlay/option_table.h"

#include <algorithm>
#include <array>

#include "base/cpu_list.h"
#include "base/text.h"
#include "capture/channel_plans.h"

namespace ringside {
namespace {

constexpr VerbSet kHud = set_of(Verb::hud);
constexpr VerbSet kReplay = set_of(Verb::replay);
constexpr VerbSet kReport = set_of(Verb::report);
constexpr VerbSet kRecord = set_of(Verb::record);
constexpr VerbSet kExport = set_of(Verb::export_file);
constexpr VerbSet kLive = kHud | kReport | kRecord;
constexpr VerbSet kAnalysing = kHud | kReplay | kReport;
constexpr VerbSet kReading = kReplay | kReport | kExport;

// The timer behind cpu-clock has a floor of 10 microseconds.
constexpr int kHighestFrequency = 100000;
constexpr Duration kShortestInterval = 10ms;

template <auto member>
Result<> read_path(const std::string& value, Options& options) {
    if (value.empty()) {
        return fail("the path is empty");
    }
    options.*member = value;
    return {};
}

template <auto member>
Result<> read_flag(const std::string& /*value*/, Options& options) {
    options.*member = true;
    return {};
}

template <auto member>
Result<> read_pid(const std::string& value, Options& options) {
    const auto pid = parse_number<int>(value);
    if (!pid || *pid <= 0) {
        return fail("'{}' is not a process id; pgrep finds one", value);
    }
    options.*member = Pid{*pid};
    return {};
}

template <auto member>
Result<> read_limit(const std::string& value, Options& options) {
    // perf script ends its timestamps with a colon, which is easily copied along.
    const auto time = parse_duration(
        split_once(value, ':').second.empty() ? split_once(value, ':').first : value);
    if (!time) {
        return fail("'{}' is not a time; give seconds on the file's clock, like 1234.5", value);
    }
    options.limits.*member = Timestamp{*time};
    return {};
}

Result<> read_duration(const std::string& value, Options& options) {
    options.duration = TRY(parse_duration(value));
    return options.duration > 0ns ? Result<>{} : fail("it must be more than zero");
}

Result<> read_interval(const std::string& value, Options& options) {
    options.interval = TRY(parse_duration(value));
    return options.interval >= kShortestInterval ? Result<>{} : fail("it must be 10ms or more");
}

Result<> read_cpus(const std::string& value, Options& options) {
    options.capture.cpus = TRY(parse_cpu_list(value));
    return {};
}

Result<> read_channels(const std::string& value, Options& options) {
    auto& channels = options.capture.channels.emplace();
    for (const std::string_view name : split(value.empty() ? " " : value, ',')) {
        channels.push_back(TRY(parse_channel(trim(name))));
    }
    return channels.empty() ? fail("it names no channel") : Result<>{};
}

Result<> read_gpu_sources(const std::string& value, Options& options) {
    options.capture.gpu_sources = {};
    for (const std::string_view name : split(value == "none" ? "" : value, ',')) {
        const auto* found = std::ranges::find(kGpuSourceNames.values, trim(name));
        if (found == kGpuSourceNames.values.end()) {
            return fail("there is no source '{}'; give none, or some of {}", name,
                        list_names(kGpuSourceNames.values, std::identity{}));
        }
        options.capture
            .gpu_sources[static_cast<GpuSource>(found - kGpuSourceNames.values.begin())] = true;
    }
    return {};
}

Result<> read_frequency(const std::string& value, Options& options) {
    const auto frequency = parse_number<int>(value);
    if (!frequency || *frequency < 1 || *frequency > kHighestFrequency) {
        return fail("'{}' is not a whole number from 1 to {}", value, kHighestFrequency);
    }
    options.capture.frequency = *frequency;
    return {};
}

Result<> read_panels(const std::string& value, Options& options) {
    options.panels = {};
    for (const std::string_view name : split(value, ',')) {
        options.panels[TRY(parse_panel(trim(name)))] = true;
    }
    return {};
}

Result<> read_report_format(const std::string& value, Options& options) {
    constexpr std::array kNames{"text", "json", "csv"};
    const auto* name = std::ranges::find(kNames, value);
    if (name == kNames.end()) {
        return fail("there is no format '{}'; the formats are text, json, csv", value);
    }
    options.format = static_cast<ReportFormat>(name - kNames.begin());
    return {};
}

Result<> read_export_format(const std::string& value, Options& /*options*/) {
    return value == "perfetto" ? Result<>{}
                               : fail("there is no format '{}'; the only one is perfetto", value);
}

constexpr std::array kOptions{
    OptionSpec{"--duration", "TIME", "Stop after this long: 5s, 2m, 500ms", kLive | kReplay,
               read_duration},
    OptionSpec{"--pid", "PID", "Follow a running process and its descendants", kLive,
               read_pid<&Options::pid>},
    OptionSpec{"--from", "SECONDS", "Start here, on the file's own clock", kReading,
               read_limit<&Interval::start>},
    OptionSpec{"--to", "SECONDS", "End here, on the file's own clock", kReading,
               read_limit<&Interval::end>},
    OptionSpec{"--format", "NAME", "The report's form: text, json or csv", kAnalysing,
               read_report_format},
    OptionSpec{"--format", "NAME", "The export's form: perfetto", kExport, read_export_format},
    OptionSpec{"-o,--output", "FILE", "Write the report here", kAnalysing,
               read_path<&Options::output>},
    OptionSpec{"-o,--output", "FILE", "Write the export here; - is standard output", kExport,
               read_path<&Options::output>},
    OptionSpec{"-o,--output", "FILE", "Write the recording here; - is standard output", kRecord,
               read_path<&Options::recording>},
    OptionSpec{"--interval", "TIME", "A report for each stretch of this length", kReport,
               read_interval},
    OptionSpec{"--record", "FILE", "Also write a recording of the same run", kHud | kReport,
               read_path<&Options::recording>},
    OptionSpec{"-z,--zstd", "", "Compress recordings", kLive, read_flag<&Options::compress>},
    OptionSpec{"--flight", "",
               "Keep only the newest events, and write them when asked and at the end", kRecord,
               read_flag<&Options::flight>},
    OptionSpec{"--screenshot", "FILE", "Save the HUD as a PNG on leaving; needs no display",
               kAnalysing, read_path<&Options::screenshot>},
    OptionSpec{"--output-dir", "DIR", "Where screenshots and dumps go; by default, here",
               kLive | kReplay, read_path<&Options::output_folder>},
    OptionSpec{"--panels", "LIST", "What is drawn; by default modes,domains,engines,health",
               kAnalysing, read_panels},
    OptionSpec{"--channels", "LIST", "What is opened, from sched,irq,gpu,samples", kLive,
               read_channels},
    OptionSpec{"--gpu-sources", "LIST",
               "How GPUs are polled: none, or from fdinfo,gpu_pmu,sensors,nvml", kLive,
               read_gpu_sources},
    OptionSpec{"--cpus", "LIST", "Where it is opened: 0-3,8", kLive, read_cpus},
    OptionSpec{"--frequency", "HZ", "Samples a second on each CPU; by default 499", kLive,
               read_frequency},
    OptionSpec{"--instance", "PID", "Which ringside, if several are running", set_of(Verb::ctl),
               read_pid<&Options::instance>},
};

}  // namespace

std::span<const OptionSpec> option_table() {
    return kOptions;
}

}  // namespace ringside
