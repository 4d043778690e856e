#include "report/metrics/prometheus.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"

namespace ringside {
namespace {

struct SensorMetric {
    Sensor sensor;
    std::string_view name;
    double scale = 1;
};

constexpr std::array kSensorMetrics{
    SensorMetric{Sensor::memory_used, "memory_used_bytes"},
    SensorMetric{Sensor::memory_total, "memory_size_bytes"},
    SensorMetric{Sensor::power, "power_watts"},
    SensorMetric{Sensor::package_power, "package_power_watts"},
    SensorMetric{Sensor::temperature, "temperature_celsius"},
    SensorMetric{Sensor::hotspot_temperature, "hotspot_temperature_celsius"},
    SensorMetric{Sensor::clock, "clock_hertz", 1e6},
    SensorMetric{Sensor::requested_clock, "requested_clock_hertz", 1e6},
    SensorMetric{Sensor::memory_clock, "memory_clock_hertz", 1e6},
    SensorMetric{Sensor::fan, "fan_rpm"},
    SensorMetric{Sensor::load, "load_ratio", 0.01},
    SensorMetric{Sensor::idle_residency, "idle_residency_ratio", 0.01},
    SensorMetric{Sensor::shared_memory_used, "shared_memory_used_bytes"},
    SensorMetric{Sensor::shared_memory_total, "shared_memory_size_bytes"},
    SensorMetric{Sensor::power_limit, "power_limit_watts"},
    SensorMetric{Sensor::pcie_sent, "pcie_sent_bytes_per_second"},
    SensorMetric{Sensor::pcie_received, "pcie_received_bytes_per_second"},
    SensorMetric{Sensor::nvlink_sent, "nvlink_sent_bytes_per_second"},
    SensorMetric{Sensor::nvlink_received, "nvlink_received_bytes_per_second"},
    SensorMetric{Sensor::corrected_errors, "ecc_corrected_errors"},
    SensorMetric{Sensor::uncorrected_errors, "ecc_uncorrected_errors"},
    SensorMetric{Sensor::xid_errors, "xid_errors"},
    SensorMetric{Sensor::last_xid, "last_xid"},
};

std::optional<double> in_seconds(std::optional<Duration> time) {
    return time ? std::optional{seconds_of(*time)} : std::nullopt;
}

std::string label_value(std::string_view text) {
    std::string escaped;
    for (const char byte : text) {
        escaped += byte == '\n' || byte == '"' || byte == '\\' ? "\\" : "";
        escaped += byte == '\n' ? 'n' : byte;
    }
    return escaped;
}

std::string label_set(const auto& labels) {
    std::string set;
    for (const auto& [label, text] : labels) {
        set += fmt::format("{}{}=\"{}\"", set.empty() ? "{" : ",", label, label_value(text));
    }
    return set.empty() ? "" : set + "}";
}

// The name of the histogram that it is a part of. Empty for any other.
std::string_view histogram_of(std::string_view name) {
    const std::size_t last = name.rfind('_');
    return name.contains("_duration_seconds_") ? name.substr(0, last) : "";
}

bool is_counter(std::string_view name) {
    return name.ends_with("_total") || !histogram_of(name).empty();
}

// A histogram's buckets must come in the order of their bounds, which are its last label.
std::vector<std::pair<Labels, double>> in_order_of_bounds(const SeriesValues& series) {
    std::vector<std::pair<Labels, double>> ordered{series.begin(), series.end()};
    std::ranges::sort(ordered, {}, [](const auto& entry) {
        Labels others = entry.first;
        const std::string bound = others.back().second;
        others.pop_back();
        return std::pair{others, bound == "+Inf" ? HUGE_VAL : parse_decimal(bound).value_or(0)};
    });
    return ordered;
}

// Of a histogram's three parts, the buckets come first, and have the heading.
std::string print_family(std::string_view name, std::string_view help, const SeriesValues& series) {
    const std::string_view histogram = histogram_of(name);
    const bool has_bounds = name.ends_with("_bucket");
    std::string text;
    if (!series.empty() && (histogram.empty() || has_bounds)) {
        const char* type = is_counter(name) ? "counter" : "gauge";
        text = fmt::format("# HELP ringside_{0} {1}\n# TYPE ringside_{0} {2}\n",
                           has_bounds ? histogram : name, help, has_bounds ? "histogram" : type);
    }
    const auto print = [&](const auto& all) {
        for (const auto& [labels, value] : all) {
            text += fmt::format("ringside_{}{} {}\n", name, label_set(labels), value);
        }
    };
    if (has_bounds) {
        print(in_order_of_bounds(series));
    } else {
        print(series);
    }
    return text;
}

std::vector<WaitBucket> buckets_of(const StreamSummary& stream) {
    constexpr std::array<Duration, 13> kBounds{100us, 500us, 1ms,   2500us, 5ms, 10ms, 20ms,
                                               50ms,  100ms, 250ms, 500ms,  1s,  10s};
    std::vector<WaitBucket> buckets;
    std::int64_t longer =
        stream.frames_over(0ns) + (stream.lengths.contains(0ns) ? stream.lengths.at(0ns) : 0);
    for (const Duration bound : kBounds) {
        const std::int64_t still_longer = stream.frames_over(bound);
        buckets.push_back({bound, longer - still_longer});
        longer = still_longer;
    }
    buckets.push_back({std::nullopt, longer});
    return buckets;
}

}  // namespace

void PrometheusMetrics::add(const std::string& name, std::string_view help, Labels labels,
                            std::optional<double> value) {
    if (!value) {
        return;
    }
    // Names that differ only in bytes that are no UTF-8 come out the same, and so are one series.
    for (auto& [label, text] : labels) {
        text = valid_utf8(text);
    }
    families_.try_emplace(name, Family{std::string{help}}).first->second.present[labels] += *value;
}

void PrometheusMetrics::add_histogram(const std::string& name, std::string_view help,
                                      const Labels& labels, const std::vector<WaitBucket>& buckets,
                                      Duration sum) {
    std::int64_t count = 0;
    for (const WaitBucket& bucket : buckets) {
        count += bucket.count;
        Labels bounded = labels;
        bounded.emplace_back("le",
                             bucket.up_to ? fmt::format("{}", seconds_of(*bucket.up_to)) : "+Inf");
        add(fmt::format("{}_duration_seconds_bucket", name), help, bounded, count);
    }
    add(fmt::format("{}_duration_seconds_count", name), "", labels, count);
    add(fmt::format("{}_duration_seconds_sum", name), "", labels, seconds_of(sum));
}

std::set<std::string> PrometheusMetrics::folded_since_last(const Summary& summary) const {
    std::set<std::string> folded;
    for (const auto& [id, generation] : domains_) {
        const auto now = summary.domain_generations.find(id);
        if (now == summary.domain_generations.end() || now->second != generation) {
            folded.insert(id);
        }
    }
    return folded;
}

void PrometheusMetrics::add_cpus(const Summary& summary) {
    for (const CpuSummary& cpu : summary.cpus) {
        const std::string id = std::to_string(number(cpu.cpu));
        for (const Mode mode : kEvery<Mode>) {
            add("cpu_seconds_total", "Time in each mode.",
                {{"cpu", id}, {"mode", std::string{kModeNames[mode]}}},
                known_if(cpu.modes[mode] > 0ns, seconds_of(cpu.modes[mode])));
        }
        add("cpu_steal_seconds_total", "Time that the host gave to others.", {{"cpu", id}},
            in_seconds(cpu.steal));
    }
}

void PrometheusMetrics::add_times(const DomainSummary& domain) {
    const std::string& id = domain.id;
    add("domain_cpu_seconds_total", "Time on a CPU.", {{"domain", id}},
        in_seconds(domain.time.run));
    add("domain_wait_seconds_total", "Time runnable but not running.", {{"domain", id}},
        in_seconds(domain.time.wait));
    add("domain_throttled_seconds_total", "The part of that wait which was a CPU quota's.",
        {{"domain", id}},
        domain.time.throttled > 0ns ? in_seconds(domain.time.throttled) : std::nullopt);
    for (const Mode mode : kEvery<Mode>) {
        const Duration time = domain.time.modes.value_or(ModeTimes{})[mode];
        add("domain_mode_seconds_total", "Time on a CPU, by mode.",
            {{"domain", id}, {"mode", std::string{kModeNames[mode]}}},
            known_if(time > 0ns, seconds_of(time)));
    }
}

void PrometheusMetrics::add_off_cpu(const std::string& id, const OffCpuSummary& off_cpu) {
    for (const OffCpuReason reason : kEvery<OffCpuReason>) {
        const Duration time = off_cpu.times[reason].value_or(0ns);
        add("domain_off_cpu_seconds_total", "Time held up off a CPU, by reason, from 0.1 s on.",
            {{"domain", id}, {"reason", std::string{kOffCpuReasonNames[reason]}}},
            known_if(time >= 100ms, seconds_of(time)));
    }
    const auto [read, written] = off_cpu.traffic.value_or(DiskTraffic{});
    for (const auto& [direction, bytes] : {std::pair{"read", read}, {"written", written}}) {
        add("domain_disk_bytes_total", "Traffic to and from disks.",
            {{"domain", id}, {"direction", direction}},
            known_if(bytes > 0, static_cast<double>(bytes)));
    }
    if (labels_.has_label(id)) {
        add("domain_memory_bytes", "Resident memory.", {{"domain", id}}, off_cpu.memory_bytes);
    }
}

void PrometheusMetrics::add_system(const SystemSummary& system) {
    for (const SystemSensor sensor : kEvery<SystemSensor>) {
        const SystemSensorSpec& spec = kSystemSensors[sensor];
        const std::optional<double> latest = system.latest[sensor];
        add(fmt::format("system_{}", spec.metric),
            fmt::format("The latest reading of {}.", spec.label), {},
            known_if(latest.has_value(), latest.value_or(0) * spec.metric_scale));
    }
    for (const Resource resource : kEvery<Resource>) {
        if (const std::optional<Pressure>& pressure = system.pressure[resource]) {
            add("system_pressure_seconds_total", "Time in which some thread lacked the resource.",
                {{"resource", std::string{kResourceNames[resource]}}},
                seconds_of(pressure->stalled));
        }
    }
    for (const Setting setting : kEvery<Setting>) {
        add("system_setting_info", "The governor and the power profile.",
            {{"setting", std::string{kSettingNames[setting]}}, {"value", system.settings[setting]}},
            known_if(!system.settings[setting].empty(), 1.0));
    }
}

void PrometheusMetrics::add_domain(const DomainSummary& domain) {
    const std::string& id = domain.id;
    add("domain_info", "The name and kind of each domain.",
        {{"domain", id},
         {"name", domain.name},
         {"kind", std::string{kDomainKindNames[domain.kind]}}},
        known_if(domain.kind == DomainKind::other || labels_.has_label(id), 1.0));
    const auto& [name_space, pod, image] = domain.origin;
    // Prometheus gives the labels `namespace` and `pod` to ringside's own pod.
    add("container_info", "Where each container belongs, and its image, as far as they are known.",
        {{"domain", id},
         {"container_namespace", name_space},
         {"container_pod", pod},
         {"image", image}},
        known_if(domain.kind == DomainKind::container && labels_.has_label(id), 1.0));
    const OffCpuSummary off_cpu = domain.off_cpu.value_or(OffCpuSummary{});
    add_off_cpu(id, off_cpu);
    if (off_cpu.wait_histogram && domain.time.wait) {
        add_histogram("domain_wait", "The length of each wait for a CPU.", {{"domain", id}},
                      *off_cpu.wait_histogram, *domain.time.wait);
    }
    for (const Delay& delay : domain.delayed_by.value_or(std::vector<Delay>{})) {
        if (delay.wait < 100ms) {
            break;  // The longest come first.
        }
        add("domain_delay_seconds_total", "Time waiting, by what held the CPU, from 0.1 s on.",
            {{"domain", id}, {"by", delay.id.value_or(delay.name)}}, seconds_of(delay.wait));
    }
    for (const CounterValue& counter : domain.counters.value_or(std::vector<CounterValue>{})) {
        add("domain_events_total", "The counters that are on.",
            {{"domain", id}, {"event", counter.name}},
            counter.value && !counter.is_level ? std::optional<double>{*counter.value}
                                               : std::nullopt);
    }
}

void PrometheusMetrics::add_stream(const StreamSummary& stream) {
    const std::string kind = stream.step ? "step" : "frame";
    Labels labels{{"domain", stream.who.domain.value_or("other")}};
    if (stream.step) {
        labels.emplace_back("step", stream.step->name);
    }
    add_histogram(kind, fmt::format("The length of each {}.", kind), labels, buckets_of(stream),
                  stream.figures.known);
    add(fmt::format("{}_stutters_total", kind), "Those that took unusually long.", labels,
        stream.stutter_count);
}

void PrometheusMetrics::add_engines(const Summary& summary) {
    for (const EngineSummary& engine : summary.engines) {
        const Labels labels{{"device", engine.device.value_or("")}, {"engine", engine.name}};
        add("engine_capacity", "How many engines it stands for.", labels, engine.capacity);
        add("engine_busy_seconds_total", "Time executing.", labels, in_seconds(engine.work.busy));
        add("engine_jobs_total", "Jobs that ended.", labels, engine.work.jobs);
        for (const ClientSummary& client : engine.clients) {
            add("engine_domain_busy_seconds_total", "Time executing, by whose work it was.",
                {labels[0], labels[1], {"domain", client.who.domain.value_or("other")}},
                in_seconds(client.work.busy));
        }
    }
}

void PrometheusMetrics::add_gpu(const GpuSummary& gpu) {
    const Labels labels{{"device", gpu.identity.device}};
    add("gpu_info", "The name and driver of each GPU.",
        {labels[0], {"name", gpu.identity.name}, {"driver", gpu.identity.driver}}, 1);
    add("gpu_asleep_seconds_total", "Time switched off.", labels, in_seconds(gpu.asleep));
    for (const auto& [sensor, name, scale] : kSensorMetrics) {
        const auto latest = gpu.latest[sensor];
        add(fmt::format("gpu_{}", name),
            fmt::format("The latest reading of {}.", kSensors[sensor].label), labels,
            known_if(latest.has_value(), latest.value_or(0) * scale));
    }
}

void PrometheusMetrics::add_health(const HealthSummary& health) {
    for (const Counter counter : kEvery<Counter>) {
        add(fmt::format("{}_total", kCounters[counter].key),
            fmt::format("So many {}.", kCounters[counter].meaning), {}, health.counters[counter]);
    }
    add("self_cpu_seconds_total", "CPU time that ringside has used.", {},
        in_seconds(health.self_cpu));
    for (const SourceStatus& source : health.sources) {
        const Labels labels{{"source", source.name}};
        const auto* name = std::ranges::find(kChannelNames.values, source.name);
        const auto channel = static_cast<ChannelKind>(name - kChannelNames.values.begin());
        const bool is_channel = name != kChannelNames.values.end();
        const bool is_in_gap = is_channel && health.is_in_gap[channel];
        add("source_up", "Whether each source is on, and in no gap.", labels,
            source.state == Availability::on && !is_in_gap ? 1 : 0);
        if (is_channel) {
            add("source_in_gap", "Whether records of a channel are going missing now.", labels,
                is_in_gap ? 1 : 0);
            add("source_gap_seconds_total", "Time in gaps, on average over the CPUs.", labels,
                seconds_of(health.missed[channel]));
        }
    }
}

void PrometheusMetrics::add_limits(const LimitsReached& limits) {
    const auto add_limit = [this](std::string_view key, std::int64_t count) {
        add("limit_reached_total", "How often each limit on size has been reached.",
            {{"limit", std::string{key}}}, count);
    };
    for (const Limit limit : kEvery<Limit>) {
        add_limit(kLimits[limit].key, limits[limit]);
    }
    add_limit("metric_labels", labels_.refusals());
    std::int64_t refused_series = 0;
    for (const auto& [name, family] : families_) {
        refused_series += family.counter.refusals();
    }
    add_limit("metric_series", refused_series);
}

std::string PrometheusMetrics::render(const Summary& summary) {
    const std::set<std::string> folded = folded_since_last(summary);
    domains_ = summary.domain_generations;
    labels_.update(summary);

    add("build_info", "The version of ringside, and whether it has the HUD.", build_,
        known_if(!build_.empty(), 1.0));
    add_cpus(summary);
    add_system(summary.system);
    for (const DomainSummary& domain : summary.domains) {
        add_domain(domain);
        if (domain.kind != DomainKind::other) {
            add_times(domain);
        }
    }
    for (const DomainSummary& part : summary.parts_of_other) {
        add_times(part);
    }
    for (const StreamSummary& stream : summary.frames) {
        add_stream(stream);
    }
    add_engines(summary);
    for (const GpuSummary& gpu : summary.gpus) {
        add_gpu(gpu);
    }
    add_health(summary.health);
    add_limits(summary.health.limits);

    const DomainIds ids{domains_, folded, labels_};
    std::string text;
    for (auto& [name, family] : families_) {
        SeriesValues series = std::exchange(family.present, {});
        if (is_counter(name)) {
            family.counter.update(series, ids);
            series = family.counter.visible(ids);
        }
        text += print_family(name, family.help, series);
    }
    return text;
}

}  // namespace ringside
