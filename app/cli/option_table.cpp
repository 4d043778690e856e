#include "app/cli/option_table.h"

#include <algorithm>
#include <array>

#include "base/cpu_list.h"
#include "base/system/files.h"
#include "base/system/output_file.h"
#include "base/text.h"
#include "capture/live/channel_plans.h"
#include "sources/binaries/symbol_table.h"

namespace ringside {
namespace {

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
    std::string_view text =
        trim(split_once(value, ':').second.empty() ? split_once(value, ':').first : value);
    FileTime::Origin origin = FileTime::Origin::clock;
    if (text.starts_with('+') || text.starts_with('-')) {
        origin = text.starts_with('+') ? FileTime::Origin::start : FileTime::Origin::end;
        text.remove_prefix(1);
    }
    const auto time = parse_duration(text);
    if (!time) {
        return fail(
            "'{}' is not a time; give seconds on the file's clock, like 1234.5, or +2s from its "
            "start, or -1s from its end",
            value);
    }
    options.*member = {origin, *time};
    return {};
}

Result<> read_history(const std::string& value, Options& options) {
    options.capture.history.span = TRY(parse_duration(value));
    return options.capture.history.span > 0ns ? Result<>{} : fail("it must be more than zero");
}

// "64M", "64 MB" and "64MiB" are all in powers of 1024.
Result<std::size_t> parse_size(const std::string& value) {
    constexpr double kLeast = 64 << 10;
    constexpr double kMost = 1e13;
    const std::string text = lower_case(trim(value));
    const std::size_t digits = std::min(text.find_first_not_of("0123456789.,"), text.size());
    const std::string_view unit = trim(std::string_view{text}.substr(digits));
    double bytes = parse_decimal(text.substr(0, digits)).value_or(0);
    for (const char* spellings : {"b", "k kb kib", "m mb mib", "g gb gib"}) {
        if ((unit.empty() || is_listed(unit, spellings)) && bytes >= kLeast && bytes < kMost) {
            return static_cast<std::size_t>(bytes);
        }
        bytes *= unit.empty() ? 0 : 1024;
    }
    return fail("'{}' is not a size of 64K or more; write it like 64M or 1G", value);
}

Result<> read_history_memory(const std::string& value, Options& options) {
    options.capture.history.bytes = TRY(parse_size(value));
    return {};
}

Result<> read_max_disk(const std::string& value, Options& options) {
    options.max_disk = TRY(parse_size(value));
    return {};
}

Result<> read_refresh(const std::string& value, Options& options) {
    options.terminal_period = TRY(parse_duration(value));
    return options.terminal_period >= 100ms ? Result<>{} : fail("it must be 100ms or more");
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
    for (const std::string_view name : split(value.empty() ? " " : std::string_view{value}, ',')) {
        channels.push_back(TRY(parse_channel(lower_case(trim(name)))));
    }
    return channels.empty() ? fail("it names no channel") : Result<>{};
}

Result<> read_gpu_sources(const std::string& value, Options& options) {
    options.capture.gpu_sources = {};
    for (const std::string_view name :
         split(lower_case(value) == "none" ? "" : std::string_view{value}, ',')) {
        const auto* found = std::ranges::find(kGpuSourceNames.values, lower_case(trim(name)));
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

template <auto member, class Choice, const auto& names>
Result<> read_choice(const std::string& value, Options& options) {
    options.*member = TRY(parse_choice<Choice>(value, names));
    return {};
}

Result<> read_export_format(const std::string& value, Options& options) {
    std::array<std::string_view, kExportFormats.size()> names;
    std::ranges::transform(kExportFormats, names.begin(), &ExportFormat::name);
    options.export_format = kExportFormats.at(TRY(parse_choice<std::size_t>(value, names)));
    return {};
}

Result<> read_event(const std::string& value, Options& options) {
    options.exported_event = trim(value);
    return options.exported_event.empty() ? fail("it names no event") : Result<>{};
}

constexpr std::array kReportFormats{"text", "json", "csv", "html"};
constexpr std::array kGroupings = kGroupingNames.values;

Result<> read_counters(const std::string& value, Options& options) {
    if (!std::exchange(options.names_counters, true)) {
        options.capture.counters = {};
    }
    for (const CounterChosen& step : TRY(CounterChoices::parse(value)).steps()) {
        options.capture.counters.apply(step);
    }
    return {};
}

template <Attention attention>
Result<> read_attention(const std::string& value, Options& options) {
    for (const std::string_view name : split(value, ',')) {
        options.attention[std::string{trim(name)}] = attention;
    }
    return trim(value).empty() ? fail("it names no domain") : Result<>{};
}

Result<> read_call_chains(const std::string& /*value*/, Options& options) {
    options.capture.call_chains = true;
    return {};
}

Result<> read_sampled_counters(const std::string& value, Options& options) {
    std::vector<SampledCounter>& sampled = options.capture.sampled;
    for (const SampledCounter& wanted : TRY(SampledCounter::parse(value))) {
        std::erase_if(sampled, [&](const SampledCounter& earlier) {
            return earlier.counter.name == wanted.counter.name;
        });
        // That one is sampled anyway.
        if (wanted.counter.name != "cpu-clock") {
            sampled.push_back(wanted);
        }
    }
    return {};
}

Result<> read_stack_method(const std::string& value, Options& options) {
    options.capture.stacks = TRY(parse_choice<StackMethod>(value, kStackMethodNames.values));
    return {};
}

Result<> read_guest_kernel(const std::string& value, Options& options) {
    const bool is_named = value.contains('=') && !exists(value);
    const std::string path{is_named ? split_once(value, '=').second : std::string_view{value}};
    if (SymbolTable::from_kallsyms(TRY(open_regular_file(path)).get()).empty()) {
        return fail("{} has no addresses; copy the guest's /proc/kallsyms as root there", path);
    }
    options.capture.guest_kernels[is_named ? std::string{split_once(value, '=').first} : ""] = path;
    return {};
}

Result<> read_cycle_rate(const std::string& value, Options& options) {
    options.cycle_megahertz = parse_decimal(value);
    return options.cycle_megahertz >= 1.0 && options.cycle_megahertz <= 1e5
               ? Result<>{}
               : fail("'{}' is not a number of megahertz; `xl info` has cpu_mhz", value);
}

Result<> read_frame_method(const std::string& value, Options& options) {
    options.capture.frames = TRY(parse_choice<FrameMethod>(value, kFrameMethodNames.values));
    return {};
}

Result<> read_step(const std::string& value, Options& options) {
    constexpr std::size_t kMostSteps = 16;
    StepRequest request = TRY(StepRequest::parse(value));
    std::vector<StepRequest>& requests = options.capture.steps.requests;
    if (std::ranges::count(requests, request.text, &StepRequest::text) == 0) {
        requests.push_back(std::move(request));
    }
    return requests.size() <= kMostSteps ? Result<>{} : fail("{} steps are the most", kMostSteps);
}

Result<> read_step_threshold(const std::string& value, Options& options) {
    options.capture.steps.threshold = TRY(parse_duration(value));
    return options.capture.steps.threshold > 0ns ? Result<>{} : fail("it must be more than zero");
}

Result<> read_condition(const std::string& value, Options& options) {
    options.fail_if.push_back(TRY(Condition::parse(value)));
    return {};
}

Result<> read_change_condition(const std::string& value, Options& options) {
    options.fail_if_changed.push_back(TRY(ChangeCondition::parse(value)));
    return {};
}

Result<> read_trigger(const std::string& value, Options& options) {
    const std::size_t relation = std::min(value.rfind('>'), value.size());
    const std::string_view subject = trim(std::string_view{value}.substr(0, relation));
    const std::string_view limit =
        trim(std::string_view{value}.substr(std::min(relation + 1, value.size())));
    const bool is_wait =
        subject == "wait" || (subject.starts_with("wait[") && subject.ends_with(']'));
    if ((subject != "frame" && !is_wait) || !limit.ends_with('s')) {
        return fail(
            "'{}' is not like 'frame>50ms' or 'wait[DOMAIN]>20ms'; it needs its unit, and quotes "
            "in a shell",
            value);
    }
    const std::string domain{subject.size() > 5 ? subject.substr(5, subject.size() - 6) : ""};
    options.triggers.push_back({known_if(is_wait, domain), TRY(parse_duration(limit))});
    return {};
}

template <auto member>
Result<> read_length(const std::string& value, Options& options) {
    options.*member = TRY(parse_duration(value));
    return {};
}

Result<> read_listen(const std::string& value, Options& options) {
    options.listen = TRY(ListenAddress::parse(value));
    return {};
}

Result<> read_max_dumps(const std::string& value, Options& options) {
    options.max_dumps = parse_number<int>(value).value_or(0);
    return options.max_dumps > 0 ? Result<>{}
                                 : fail("'{}' is not a whole number above zero", value);
}

Result<> read_nothing(const std::string& /*value*/, Options& /*options*/) {
    return {};
}

Result<> read_config(const std::string& value, Options& options) {
    if (value.contains('=') && !exists(value)) {
        options.config_texts.push_back(value);
        return {};
    }
    options.config_path = absolute_path(value);
    options.names_config = true;
    return exists(value)
               ? Result<>{}
               : fail("there is no file '{}', and it is no text like 'window.position=top-left'",
                      value);
}

constexpr std::array kScopeOptions{
    OptionSpec{"--duration", "TIME", "Stop after this long: 5s, 2m, 500ms", kLive | kReplay,
               read_duration},
    OptionSpec{"--pid", "PID", "Follow a running process and its descendants", kLive,
               read_pid<&Options::pid>},
    OptionSpec{"--follow-children", "", "When COMMAND ends, go on until all that it started has",
               kLive, read_flag<&Options::follows_children>, "capture.follow_children"},
    OptionSpec{"--from", "TIME",
               "Start here: seconds on the file's clock, +2s from its start, -5s from its end",
               kReading | kCompare, read_limit<&Options::from>},
    OptionSpec{"--to", "TIME", "End here, in the same way", kReading | kCompare,
               read_limit<&Options::to>},
    OptionSpec{"--warm-up", "TIME", "Leave this much of the start out of the figures",
               kAnalysing | kCompare, read_length<&Options::warm_up>},
    OptionSpec{"--channels", "LIST", "Which kinds of event are traced, from {channels}", kLive,
               read_channels, "capture.channels"},
    OptionSpec{"--cpus", "LIST", "Trace only these CPUs: 0-3,8", kLive, read_cpus, "capture.cpus"},
    OptionSpec{"--gpu-sources", "LIST",
               "How GPUs are polled: none, or from fdinfo,gpu_pmu,sensors,nvml", kLive,
               read_gpu_sources, "capture.gpu_sources"},
    OptionSpec{"--cycle-mhz", "MHZ", "The rate of the clock in a file of xentrace's",
               kReading | kCompare, read_cycle_rate},
};

constexpr std::array kOutputOptions{
    OptionSpec{"-o,--output", "FILE", "Write the report here", kAnalysing,
               read_path<&Options::output>},
    OptionSpec{"-o,--output", "FILE", "Write the comparison here", kCompare,
               read_path<&Options::output>},
    OptionSpec{"-o,--output", "FILE", "Write the export here; - is standard output", kExport,
               read_path<&Options::output>},
    OptionSpec{"-o,--output", "FILE", "Write the recording here; - is standard output", kRecord,
               read_path<&Options::recording>},
    OptionSpec{"--format", "NAME",
               "The report's form: text, json, csv or html; by default, as -o's extension",
               kAnalysing | kCompare, read_choice<&Options::format, ReportFormat, kReportFormats>},
    OptionSpec{"--format", "NAME", "The export's form: {exports}", kExport, read_export_format},
    OptionSpec{"--event", "NAME", "Whose samples are folded, if several events were sampled",
               kExport, read_event},
    OptionSpec{"--interval", "TIME", "A report for each stretch of this length", kReport,
               read_interval},
    OptionSpec{"--list-stutters", "", "The text report lists every stutter, with its time",
               kAnalysing, read_flag<&Options::lists_stutters>},
    OptionSpec{"--anonymise,--anonymize", "",
               "Replace the names and paths of all that is outside the workload",
               kAnalysing | kExport, read_flag<&Options::anonymises>},
    OptionSpec{"--fail-if", "CONDITION", "Exit with 3 if the report meets it: 'p99_ms>20'",
               kAnalysing, read_condition},
    OptionSpec{"--fail-if", "CONDITION",
               "Exit with 3 if B meets it: 'p99_ms>+10%', 'avg_fps<-5%', 'mean_ms=worse'", kCompare,
               read_change_condition},
    OptionSpec{"--screenshot", "FILE", "Save the HUD as a PNG on leaving; needs no display",
               kAnalysing, read_path<&Options::screenshot>},
    OptionSpec{"--output-dir", "DIR", "Where screenshots and dumps go; by default, here",
               kLive | kReplay, read_path<&Options::output_folder>, "files.output_dir"},
    OptionSpec{"--listen", "[HOST:]PORT", "Where metrics are served; by default 127.0.0.1:9464",
               kServe, read_listen, "serve.listen"},
};

constexpr std::array kFrameOptions{
    OptionSpec{"--frames", "HOW", "How presents are seen: auto, layer, shim, uprobe or off", kLive,
               read_frame_method, "capture.frames"},
    OptionSpec{"--frame-fifo", "PATH", "Make a FIFO; each line that is written to it ends a frame",
               kLive, read_path<&Options::frame_fifo>},
    OptionSpec{"--step", "[FILE:]FUNCTION",
               "Time each call, or each usdt:PROVIDER:BEGIN,END; it can be given again", kLive,
               read_step},
    OptionSpec{"--step-threshold", "TIME", "A longer step is a stutter; by default 10ms", kLive,
               read_step_threshold},
};

constexpr std::array kDomainOptions{
    OptionSpec{"--group-by", "HOW", "What a domain is: auto, cgroup or process",
               kLive | kReading | kCompare, read_choice<&Options::grouping, Grouping, kGroupings>,
               "domains.group_by"},
    OptionSpec{"--active", "LIST", "Domains to show in full; those not named are summed as other",
               kLive | kReading, read_attention<Attention::active>, "domains.active"},
    OptionSpec{"--passive", "LIST", "Domains to show by time and mode alone", kLive | kReading,
               read_attention<Attention::passive>, "domains.passive"},
};

constexpr std::array kProfileOptions{
    OptionSpec{"-e,--events", "LIST", "Counters for each domain; `ringside events` lists them",
               kLive, read_counters, "counters.events"},
    OptionSpec{"--sample", "EVENT[/PERIOD]", "Also profile on this counter; it can be given again",
               kLive, read_sampled_counters, "capture.sample"},
    OptionSpec{"--frequency", "HZ", "Samples a second on each CPU; by default 499", kLive,
               read_frequency, "capture.sample_rate"},
    OptionSpec{"--stacks", "HOW", "How the workload's stacks are taken: auto, off, fp or dwarf",
               kLive, read_stack_method, "capture.stacks"},
    OptionSpec{"-g,--call-chains", "", "Sample call chains, by frame pointers", kLive,
               read_call_chains, "capture.call_chains"},
    OptionSpec{"--guest-kallsyms", "[VM=]FILE",
               "A copy of a guest's /proc/kallsyms, or its System.map", kLive | kReading,
               read_guest_kernel},
};

constexpr std::array kRecordingOptions{
    OptionSpec{"--record", "FILE", "Also write a recording of the same run", kHud | kReport,
               read_path<&Options::recording>},
    OptionSpec{"-z,--zstd", "", "Compress the recordings that you name; the others always are",
               kLive, read_flag<&Options::compress>, "files.compress"},
    OptionSpec{"--flight", "",
               "Keep only the newest events, and write them when asked and at the end", kRecord,
               read_flag<&Options::flight>},
    OptionSpec{"--history", "TIME", "How far back a dump reaches; by default 30s", kLive,
               read_history, "capture.history"},
    OptionSpec{"--history-memory", "SIZE", "The most memory that the history takes; by default 48M",
               kLive, read_history_memory, "capture.history_memory"},
};

constexpr std::array kTriggerOptions{
    OptionSpec{"--trigger", "EVENT", "Save a recording around 'frame>50ms' or 'wait[DOMAIN]>20ms'",
               kTriggered, read_trigger, "triggers.trigger"},
    OptionSpec{"--before", "TIME", "How much is saved from before the event; by default 5s",
               kTriggered, read_length<&Options::before>, "triggers.before"},
    OptionSpec{"--after", "TIME", "How much is saved from after it; by default 1s", kTriggered,
               read_length<&Options::after>, "triggers.after"},
    OptionSpec{"--cooldown", "TIME",
               "The least time between two events that are saved; by default 10s", kTriggered,
               read_length<&Options::cooldown>, "triggers.cooldown"},
    OptionSpec{"--max-dumps", "COUNT",
               "The most events that are saved; by default 10, and for serve any number",
               kTriggered, read_max_dumps, "triggers.max_dumps"},
    OptionSpec{"--max-disk", "SIZE",
               "Remove the oldest saved events beyond this size; by default 1G", kServe,
               read_max_disk, "serve.max_disk"},
};

constexpr std::array kTerminalOptions{
    OptionSpec{"--terminal", "", "An interactive view in this terminal, in place of the HUD",
               kWindowed, read_flag<&Options::terminal>},
    OptionSpec{"--refresh", "TIME", "How often it is redrawn; by default 1s", kWindowed,
               read_refresh, "terminal.refresh"},
};

constexpr std::array kGeneralOptions{
    OptionSpec{"-c,--config", "FILE|TEXT",
               "Read this configuration file, or set keys: 'window.scale=2'", kLive | kReading,
               read_config},
    OptionSpec{"--elevate", "", "Get the rights through sudo or pkexec, and keep the environment",
               kPrivileged, read_flag<&Options::elevates>, "capture.elevate"},
    OptionSpec{"--as-root", "", "Under sudo, stay root; Xen and resctrl need that", ~0U,
               read_nothing},
    OptionSpec{"--instance", "PID", "Which ringside, if several are running", set_of(Verb::ctl),
               read_pid<&Options::instance>},
};

}  // namespace

std::span<const OptionGroup> option_groups() {
    static const std::array groups{
        OptionGroup{"What is measured", kScopeOptions},
        OptionGroup{"What is written", kOutputOptions},
        OptionGroup{"Frames and steps", kFrameOptions},
        OptionGroup{"Containers, guests and programs", kDomainOptions},
        OptionGroup{"Counters and profiles", kProfileOptions},
        OptionGroup{"Recordings", kRecordingOptions},
        OptionGroup{"Catching a stall", kTriggerOptions},
        OptionGroup{"In a terminal", kTerminalOptions},
        OptionGroup{"The window", window_options()},
        OptionGroup{"General", kGeneralOptions},
    };
    return groups;
}

std::span<const OptionSpec> option_table() {
    static const std::vector<OptionSpec> all = [] {
        std::vector<OptionSpec> table;
        for (const OptionGroup& group : option_groups()) {
            std::ranges::copy(group.options, std::back_inserter(table));
        }
        return table;
    }();
    return all;
}

}  // namespace ringside
