#include "report/data/document.h"

#include <chrono>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "report/report.h"
#include "timeline/store/domains.h"

namespace ringside {
namespace {

constexpr int kSchema = 1;

Document value_of(Duration duration) {
    return duration.count();
}

Document value_of(Timestamp time) {
    return nanoseconds_of(time);
}

Document value_of(std::int64_t count) {
    return count;
}

// Sensors are not more exact than this, and a mean would have sixteen digits.
Document value_of(double measure) {
    return std::round(measure * 1000) / 1000;
}

Document value_of(PowerState state) {
    return kPowerStateNames[state];
}

Document value_of(const std::string& text) {
    return text.empty() ? Document{} : Document(valid_utf8(text));
}

template <class Id>
    requires std::is_enum_v<Id>
Document value_of(Id id) {
    return number(id) < 0 ? Document{} : Document(number(id));
}

// A mode with nothing in it is left out.
template <class Amount>
Document value_of(const EnumArray<Mode, Amount>& amounts) {
    Document modes = Document::object();
    for (const Mode mode : kEvery<Mode>) {
        if (amounts[mode] != Amount{}) {
            modes[std::string{kModeNames[mode]}] = value_of(amounts[mode]);
        }
    }
    return modes;
}

template <class Value>
Document value_of(const std::optional<Value>& value) {
    return value ? value_of(*value) : Document{};
}

template <class Item>
Document list_of(const std::vector<Item>& items, Document (*describe)(const Item&)) {
    Document list = Document::array();
    for (const Item& item : items) {
        list.push_back(describe(item));
    }
    return list;
}

template <class Item>
Document list_of(const std::optional<std::vector<Item>>& items, Document (*describe)(const Item&)) {
    return items ? list_of(*items, describe) : Document{};
}

Document describe_interrupt(const NamedTally& interrupt) {
    return {{"name", value_of(interrupt.name)},
            {"count", interrupt.tally.count},
            {"ns", value_of(interrupt.tally.time)}};
}

Document describe_exit(const NamedTally& exit) {
    return {{"reason", value_of(exit.name)},
            {"count", exit.tally.count},
            {"ns", value_of(exit.tally.time)}};
}

Document describe(const CpuSummary& cpu) {
    return {{"cpu", value_of(cpu.cpu)},
            {"modes_ns", value_of(cpu.modes)},
            {"trimmed_ns", value_of(cpu.trimmed)},
            {"steal_ns", value_of(cpu.steal)},
            {"irqs", list_of(cpu.interrupts, describe_interrupt)},
            {"core_kind", cpu.place ? Document(kCoreKindNames[cpu.place->kind]) : Document{}},
            {"cache", cpu.place ? value_of(cpu.place->cache) : Document{}},
            {"node", cpu.place ? value_of(cpu.place->node) : Document{}}};
}

Document describe(const Delay& delay) {
    return {{"name", value_of(delay.name)},
            {"id", value_of(delay.id)},
            {"wait_ns", value_of(delay.wait)}};
}

Document describe(const HotFunction& function) {
    return {{"name", value_of(function.name)},
            {"mode", kModeNames[function.mode]},
            {"samples", function.samples},
            {"weight", function.weight}};
}

Document describe_profiles(const std::vector<EventProfile>& profiles) {
    Document by_event = Document::object();
    for (const EventProfile& profile : profiles) {
        by_event[valid_utf8(profile.event)] = list_of(profile.functions, describe);
    }
    return by_event;
}

void add_counters(Document& item, const std::optional<std::vector<CounterValue>>& counters) {
    item["counters"] = counters ? Document::object() : Document{};
    item["derived"] = item["counters"];
    for (const CounterValue& counter : counters.value_or(std::vector<CounterValue>{})) {
        item["counters"][valid_utf8(counter.name)] = {
            {"value", value_of(counter.value)},
            {"unit", value_of(counter.unit)},
            {"running_fraction", value_of(counter.running_fraction)},
            {"open_ns", value_of(counter.open)}};
    }
    for (const auto& [name, value] : derive(counters.value_or(std::vector<CounterValue>{}))) {
        item["derived"][valid_utf8(name)] = value;
    }
}

Document describe(const WaitBucket& bucket) {
    return {{"up_to_ns", value_of(bucket.up_to)}, {"count", bucket.count}};
}

Document describe_pressure(const Pressures& pressures) {
    Document shares;
    for (const Resource resource : kEvery<Resource>) {
        const std::optional<Pressure>& pressure = pressures[resource];
        shares[std::string{kResourceNames[resource]}] =
            pressure ? value_of(pressure->share()) : Document{};
    }
    return shares;
}

void add_off_cpu(Document& item, const OffCpuSummary& off_cpu) {
    Document& times = item["off_cpu_ns"];
    for (const OffCpuReason reason : kEvery<OffCpuReason>) {
        if (off_cpu.times[reason]) {
            times[std::string{kOffCpuReasonNames[reason]}] = value_of(off_cpu.times[reason]);
        }
    }
    item["wait_histogram"] = list_of(off_cpu.wait_histogram, describe);
    item["reclaim_ns"] = value_of(off_cpu.making_room);
    item["memory_bytes"] = value_of(off_cpu.memory_bytes);
    item["peak_memory_bytes"] = value_of(off_cpu.peak_memory_bytes);
    item["io"] = off_cpu.traffic ? Document{{"read_bytes", off_cpu.traffic->read_bytes},
                                            {"written_bytes", off_cpu.traffic->written_bytes}}
                                 : Document{};
    item["pressure"] = describe_pressure(off_cpu.pressure);
}

Document describe_system(const SystemSummary& system) {
    Document item;
    Document missing = Document::object();
    for (const SystemSensor sensor : kEvery<SystemSensor>) {
        const std::string key{kSystemSensors[sensor].key};
        const std::optional<double> value = system.sensors[sensor];
        item[key] = value && kSystemSensors[sensor].is_bytes() ? Document(std::llround(*value))
                                                               : value_of(value);
        if (!value) {
            missing[key] = value_of(system.missing[sensor]);
        }
    }
    for (const Setting setting : kEvery<Setting>) {
        item[std::string{kSettingNames[setting]}] = value_of(system.settings[setting]);
    }
    item["pressure"] = describe_pressure(system.pressure);
    item["missing"] = missing;
    return item;
}

Document describe(const DomainSummary& domain) {
    Document item{{"id", value_of(domain.id)},
                  {"name", value_of(domain.name)},
                  {"kind", kDomainKindNames[domain.kind]},
                  {"attention", kAttentionNames[domain.attention]},
                  {"cpu_ns", value_of(domain.time.run)},
                  {"wait_ns", value_of(domain.time.wait)},
                  {"known_ns", value_of(domain.time.known)},
                  {"modes_ns", value_of(domain.time.modes)},
                  {"gpu_wait_ns", value_of(domain.time.gpu_wait)},
                  {"throttled_ns", value_of(domain.time.throttled)},
                  {"halt_poll_ns", value_of(domain.time.halt_poll)},
                  {"delayed_by", list_of(domain.delayed_by, describe)},
                  {"exits", list_of(domain.exits, describe_exit)},
                  {"functions", list_of(domain.functions(), describe)},
                  {"profiles", domain.profiles ? describe_profiles(*domain.profiles) : Document{}}};
    const auto& [name_space, pod, image] = domain.origin;
    for (const auto& [key, text] :
         {std::pair{"namespace", name_space}, {"pod", pod}, {"image", image}}) {
        item[key] = value_of(known_if(!text.empty(), text));
    }
    add_counters(item, domain.counters);
    add_off_cpu(item, domain.off_cpu.value_or(OffCpuSummary{}));
    return item;
}

Document describe(const ThreadSummary& thread) {
    return {{"tid", value_of(thread.who.tid)},
            {"pid", value_of(thread.who.pid)},
            {"name", value_of(thread.who.name)},
            {"domain", value_of(thread.who.domain)},
            {"cpu_ns", value_of(thread.time.run)},
            {"wait_ns", value_of(thread.time.wait)},
            {"known_ns", value_of(thread.time.known)},
            {"switches", value_of(thread.switches)},
            {"modes_ns", value_of(thread.time.modes)},
            {"gpu_wait_ns", value_of(thread.time.gpu_wait)},
            {"vcpu", value_of(thread.vcpu)}};
}

Document describe(const MemoryUser& user) {
    return {{"pid", value_of(user.who.pid)},
            {"name", value_of(user.who.name)},
            {"domain", value_of(user.who.domain)},
            {"memory_bytes", user.bytes},
            {"shared_memory_bytes", value_of(user.shared_bytes)}};
}

Document describe(const Throttle& reason) {
    return kThrottleNames[reason];
}

Document describe(const GpuSummary& gpu) {
    Document item{{"device", value_of(gpu.identity.device)},
                  {"name", value_of(gpu.identity.name)},
                  {"driver", value_of(gpu.identity.driver)},
                  {"state", value_of(gpu.state)},
                  {"asleep_ns", value_of(gpu.asleep)}};
    for (const Sensor sensor : kEvery<Sensor>) {
        const std::optional<double> value = gpu.sensors[sensor];
        item[std::string{kSensors[sensor].key}] =
            value && kSensors[sensor].is_level() ? Document(std::llround(*value)) : value_of(value);
    }
    item["throttle_reasons"] = list_of(gpu.throttles, describe);
    item["processes"] = list_of(gpu.processes, describe);
    return item;
}

void add_work(Document& item, const WorkSummary& work) {
    item["busy_ns"] = value_of(work.busy);
    item["jobs"] = value_of(work.jobs);
    item["queued_ns"] = value_of(work.queued);
    item["ring_wait_ns"] = value_of(work.ring_wait);
}

Document describe(const ClientSummary& client) {
    Document item{{"pid", value_of(client.who.pid)},
                  {"tid", value_of(client.who.tid)},
                  {"name", value_of(client.who.name)},
                  {"domain", value_of(client.who.domain)}};
    add_work(item, client.work);
    return item;
}

Document describe(const EngineSummary& engine) {
    Document item{{"device", value_of(engine.device)},
                  {"name", value_of(engine.name)},
                  {"quality", kQualityNames[engine.quality]},
                  {"capacity", engine.capacity}};
    add_work(item, engine.work);
    item["polled_ns"] = value_of(engine.polled);
    item["known_ns"] = value_of(engine.known);
    item["event_wait_ns"] = value_of(engine.event_wait);
    item["semaphore_wait_ns"] = value_of(engine.semaphore_wait);
    item["context_switches"] = value_of(engine.context_switches);
    item["clients"] = list_of(engine.clients, describe);
    return item;
}

Document describe(const DisplaySummary& display) {
    return {{"crtc", display.crtc},
            {"vblanks", value_of(display.vblanks)},
            {"period_ns", value_of(display.period)},
            {"flips", value_of(display.flips)}};
}

Document describe(const Identity& who) {
    return {{"pid", value_of(who.pid)},
            {"tid", value_of(who.tid)},
            {"name", value_of(who.name)},
            {"domain", value_of(who.domain)}};
}

Document describe(const CompetitorSummary& competitor) {
    return {{"pid", value_of(competitor.who.pid)},
            {"name", value_of(competitor.who.name)},
            {"domain", value_of(competitor.who.domain)},
            {"share", value_of(competitor.share)}};
}

Document describe(const Portion& portion) {
    return {{"name", value_of(portion.name)}, {"share", value_of(portion.share)}};
}

Document describe_causes(const EnumArray<Cause, Duration>& times) {
    Document by_cause;
    for (const Cause cause : kEvery<Cause>) {
        by_cause[std::string{kCauseNames[cause]}] = value_of(times[cause]);
    }
    return by_cause;
}

Document describe(const StutterSummary& stutter) {
    const std::optional<MemoryLimit>& limit = stutter.memory_limit;
    return {{"start_ns", value_of(stutter.interval.start)},
            {"duration_ns", value_of(stutter.interval.length())},
            {"ended", stutter.has_ended},
            {"cause", kCauseNames[stutter.cause]},
            {"reason", value_of(std::string{kReasonNames[stutter.reason]})},
            {"excess_ns", value_of(stutter.excess)},
            {"breakdown_ns", describe_causes(stutter.breakdown)},
            {"culprit", stutter.culprit ? describe(*stutter.culprit) : Document{}},
            {"chain", list_of(stutter.chain, describe)},
            {"competitors", list_of(stutter.competitors, describe)},
            {"function", value_of(stutter.activity.function)},
            {"stack", list_of(stutter.activity.stack, value_of)},
            {"hot", list_of(stutter.activity.hot, describe)},
            {"file", value_of(stutter.activity.file)},
            {"wait_stack", list_of(stutter.wait_stack, value_of)},
            {"zone", value_of(stutter.zone)},
            {"engine", value_of(stutter.engine)},
            {"device", value_of(stutter.disk)},
            {"interrupt", value_of(stutter.interrupt)},
            {"memory_limit", limit ? value_of(limit->cgroup) : Document{}},
            {"memory_limit_bytes", limit ? value_of(limit->bytes) : Document{}},
            {"pipelines", value_of(stutter.pipelines)},
            {"page_faults", value_of(stutter.page_faults)},
            {"explanation", value_of(stutter.sentence)}};
}

Document milliseconds(std::optional<Duration> time) {
    return time ? value_of(1000 * seconds_of(*time)) : Document{};
}

Document describe(const Circumstance& circumstance) {
    return kChangeNames[circumstance.change];
}

Document describe(const SlowdownSummary& slowdown) {
    return {{"start_ns", value_of(slowdown.interval.start)},
            {"duration_ns", value_of(slowdown.interval.length())},
            {"before_ms", milliseconds(slowdown.change.before)},
            {"after_ms", milliseconds(slowdown.change.after)},
            {"cause", kCauseNames[slowdown.cause]},
            {"changes", list_of(slowdown.circumstances, describe)},
            {"explanation", value_of(slowdown.sentence)}};
}

Document describe(const FrameBucket& bucket) {
    return {{"up_to_ms", std::chrono::duration<double, std::milli>{bucket.up_to}.count()},
            {"count", bucket.count}};
}

Document describe(const StreamSummary& stream) {
    const FrameFigures& figures = stream.figures;
    return {{"pid", value_of(stream.who.pid)},
            {"name", value_of(stream.who.name)},
            {"domain", value_of(stream.who.domain)},
            {"source", kFrameSourceNames[stream.source]},
            {"step", stream.step ? value_of(stream.step->name) : Document{}},
            {"threshold_ms", stream.step ? milliseconds(stream.step->threshold) : Document{}},
            {"count", stream.count},
            {"avg_fps", value_of(figures.average_fps)},
            {"low_1_fps", value_of(figures.low_fps())},
            {"low_01_fps", value_of(figures.low_01_fps())},
            {"p50_ms", milliseconds(figures.p50)},
            {"p95_ms", milliseconds(figures.p95)},
            {"p99_ms", milliseconds(figures.p99)},
            {"p999_ms", milliseconds(figures.p999)},
            {"max_ms", milliseconds(figures.longest)},
            {"gpu_ms", milliseconds(figures.gpu)},
            {"bound_by", figures.bound_by ? Document(*figures.bound_by) : Document{}},
            {"known_ns", value_of(figures.known)},
            {"cpu_known_ns", value_of(figures.cpu_known)},
            {"gpu_known_ns", value_of(figures.gpu_known)},
            {"has_gaps", stream.has_gaps},
            {"histogram", list_of(stream.histogram(), describe)},
            {"lost_ns", stream.lengths.empty() && stream.stutter_count == 0
                            ? Document{}
                            : describe_causes(stream.lost)},
            {"stutter_count", stream.stutter_count},
            {"stutters", list_of(stream.stutters, describe)},
            {"slowdowns", list_of(stream.slowdowns, describe)}};
}

Document describe(const MarkSpan& mark) {
    return {{"time_ns", value_of(mark.time)},
            {"duration_ns", value_of(mark.length)},
            {"tid", value_of(mark.tid)},
            {"text", value_of(mark.text)}};
}

Document describe(const PlotFigures& plot) {
    return {{"name", value_of(plot.name)},
            {"count", plot.count},
            {"min", plot.min},
            {"mean", plot.mean()},
            {"max", plot.max}};
}

Document describe(const ZoneFigures& zone) {
    return {{"name", value_of(*zone.name)},
            {"count", zone.count},
            {"total_ns", value_of(zone.total)},
            {"max_ns", value_of(zone.longest)}};
}

Document describe(const Gap& gap) {
    return {{"start_ns", value_of(gap.interval.start)},
            {"end_ns", value_of(gap.interval.end)},
            {"cpu", value_of(gap.cpu)},
            {"channel", gap.channel ? Document(kChannelNames[*gap.channel]) : Document{}},
            {"reason", kGapReasonNames[gap.reason]}};
}

Document describe(const SourceStatus& source) {
    return {{"name", value_of(source.name)},
            {"state", kAvailabilityNames[source.state]},
            {"reason", value_of(source.reason)}};
}

// Unlike a name, a word of a command can be empty.
Document describe_word(const std::string& word) {
    return valid_utf8(word);
}

Document describe_model(const GpuSummary& gpu) {
    return {{"name", value_of(gpu.identity.name)}, {"driver", value_of(gpu.identity.driver)}};
}

Document describe_machine(const Summary& summary) {
    const RunDescribed& run = summary.run.described;
    // A recording that does not tell of its machine may just have left the GPUs out.
    const bool knows_gpus = !summary.gpus.empty() || run.started > 0;
    return {{"cpu", value_of(run.cpu)},
            {"gpus", knows_gpus ? list_of(summary.gpus, describe_model) : Document{}},
            {"driver", value_of(summary.run.graphics[GraphicsTrait::driver])},
            {"kernel", value_of(run.kernel)},
            {"memory_bytes", run.memory_bytes > 0 ? Document(run.memory_bytes) : Document{}},
            {"governor", value_of(summary.system.settings[Setting::governor])}};
}

Document describe_run(const Summary& summary) {
    const RunSummary& run = summary.run;
    const std::vector<std::string>& command = run.described.command;
    const std::optional<CommandEnded>& end = summary.command_end;
    return {{"command", command.empty() ? Document{} : list_of(command, describe_word)},
            {"exit_status", end ? Document(end->exit_status) : Document{}},
            {"signal", end && end->signal != 0 ? Document(end->signal) : Document{}},
            {"left_running", end ? Document(end->left_running) : Document{}},
            {"started", value_of(run.started)},
            {"warm_up_ns", value_of(run.warm_up)},
            {"present_mode", value_of(run.graphics[GraphicsTrait::present_mode])},
            {"renderer", value_of(run.graphics[GraphicsTrait::renderer])},
            {"machine", describe_machine(summary)}};
}

Document describe_limits(const LimitsReached& limits) {
    Document list = Document::array();
    for (const Limit limit : limits.list()) {
        list.push_back({{"name", kLimits[limit].key},
                        {"size", kLimits[limit].size},
                        {"count", limits[limit]},
                        {"effect", kLimits[limit].effect}});
    }
    return list;
}

Document describe_health(const Summary& summary) {
    Document health;
    for (const Counter counter : kEvery<Counter>) {
        health[std::string{kCounters[counter].key}] = summary.health.counters[counter];
    }
    health["threads_folded"] = summary.health.limits[Limit::exited_threads];
    health["marks_dropped"] = summary.health.limits[Limit::marks];
    health["frames_folded"] = summary.folded_frames.presents;
    health["stutters_folded"] = summary.folded_frames.stutters;
    health["limits"] = describe_limits(summary.health.limits);
    health["self_cpu_ns"] = value_of(summary.health.self_cpu);
    health["gaps"] = list_of(summary.health.gaps, describe);
    health["sources"] = list_of(summary.health.sources, describe);
    return health;
}

}  // namespace

Document to_document(const Summary& summary) {
    const auto& samples = summary.samples.values;
    return {
        {"schema", kSchema},
        {"window",
         {{"start_ns", value_of(summary.window.start)}, {"end_ns", value_of(summary.window.end)}}},
        {"run", describe_run(summary)},
        {"system", describe_system(summary.system)},
        {"cpus", list_of(summary.cpus, describe)},
        {"domains", list_of(summary.domains, describe)},
        {"threads", list_of(summary.threads, describe)},
        {"gpus", list_of(summary.gpus, describe)},
        {"engines", list_of(summary.engines, describe)},
        {"displays", list_of(summary.displays, describe)},
        {"samples",
         {{"total", std::reduce(samples.begin(), samples.end())},
          {"by_mode", value_of(summary.samples)},
          {"unmapped", summary.unmapped_samples},
          {"main_event", value_of(summary.main_event)}}},
        {"frames", list_of(summary.frames, describe)},
        {"marks", list_of(summary.marks, describe)},
        {"zones", list_of(summary.zones, describe)},
        {"plots", list_of(summary.plots, describe)},
        {"health", describe_health(summary)}};
}

std::string json_report(const Summary& summary, bool one_line) {
    // In ASCII, because a terminal would act on a C1 control that JSON allows unescaped.
    return to_document(summary).dump(one_line ? -1 : 2, ' ', true) + "\n";
}

}  // namespace ringside
