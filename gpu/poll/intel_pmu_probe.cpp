#include "gpu/poll/intel_pmu_probe.h"

#include <array>
#include <cerrno>

#include "gpu/trace/job_decoder.h"
#include "perf/records/pmu.h"

namespace ringside {
namespace {

constexpr std::string_view kIntegratedAddress = "0000:00:02.0";

// By the number of the class.
constexpr std::array kI915FdinfoNames{"render", "copy", "video", "video-enhance", "compute"};

struct PmuSensor {
    Sensor sensor;
    std::string_view event;
    double scale = 1;
    bool is_rate = true;  // Otherwise each read adds the present value.
};

// On a GPU with several tiles, i915's names end in that of the tile.
constexpr std::array kPmuSensors{
    PmuSensor{Sensor::clock, "actual-frequency"},
    PmuSensor{Sensor::clock, "actual-frequency-gt0"},
    PmuSensor{Sensor::clock, "gt-actual-frequency", 1, false},
    PmuSensor{Sensor::requested_clock, "requested-frequency"},
    PmuSensor{Sensor::requested_clock, "requested-frequency-gt0"},
    PmuSensor{Sensor::requested_clock, "gt-requested-frequency", 1, false},
    PmuSensor{Sensor::idle_residency, "rc6-residency", 1e-7},
    PmuSensor{Sensor::idle_residency, "rc6-residency-gt0", 1e-7},
    PmuSensor{Sensor::idle_residency, "gt-c6-residency", 0.1},
    PmuSensor{Sensor::interrupts, "interrupts"},
};

constexpr std::array kRaplSensors{PmuSensor{Sensor::power, "energy-gpu"},
                                  PmuSensor{Sensor::package_power, "energy-pkg"}};

std::optional<std::int64_t> advance_of(std::optional<PmuCounter>& counter) {
    return counter ? counter->advance() : std::nullopt;
}

std::optional<Duration> as_time(std::optional<std::int64_t> nanoseconds) {
    return nanoseconds ? std::optional{Duration{*nanoseconds}} : std::nullopt;
}

class IntelPmuProbe final : public GpuProbe {
public:
    IntelPmuProbe(std::optional<Pmu> pmu, std::optional<Pmu> rapl, bool is_xe, Rights& rights)
        : pmu_(std::move(pmu)), rapl_(std::move(rapl)), is_xe_(is_xe), rights_(rights) {}

    [[nodiscard]] Footprint footprint() const override {
        return is_xe_ && pmu_ ? Footprint::keeps_awake : Footprint::none;
    }
    void acquire(Timestamp now, Notes& notes) override;
    void release() override;
    void read_sensors(Timestamp now, SensorValues& values) override;
    std::optional<std::vector<EngineSpan>> read_engines(Timestamp now) override;

private:
    struct OpenSensor {
        PmuSensor kind;
        std::optional<PmuCounter> counter;
    };

    struct OpenEngine {
        std::string name;
        std::string client_name;
        std::optional<PmuCounter> busy;
        std::optional<PmuCounter> total_ticks{};
        std::optional<PmuCounter> event_wait{};
        std::optional<PmuCounter> semaphore_wait{};
    };

    std::optional<PmuCounter> open(const Pmu& pmu, std::string_view terms);
    void open_sensors(const Pmu& pmu, std::span<const PmuSensor> kinds);
    void open_i915_engines(const Pmu& pmu);
    void open_xe_engines(const Pmu& pmu);

    std::optional<Pmu> pmu_;
    std::optional<Pmu> rapl_;
    bool is_xe_;
    Rights& rights_;
    bool is_open_ = false;
    std::optional<Error> refusal_;
    std::vector<OpenSensor> sensors_;
    std::vector<OpenEngine> engines_;
    Timestamp sensors_read_;
    Timestamp engines_read_;
};

std::optional<PmuCounter> IntelPmuProbe::open(const Pmu& pmu, std::string_view terms) {
    if (refusal_) {
        return std::nullopt;
    }
    auto counter = PmuCounter::open(pmu, terms, rights_);
    if (!counter && (counter.error().code == EACCES || counter.error().code == EPERM)) {
        refusal_ = counter.error();
    }
    return counter ? std::optional{std::move(*counter)} : std::nullopt;
}

void IntelPmuProbe::open_sensors(const Pmu& pmu, std::span<const PmuSensor> kinds) {
    for (PmuSensor kind : kinds) {
        if (auto counter = open(pmu, kind.event)) {
            kind.scale *= pmu.scale_of(kind.event);
            sensors_.push_back({kind, std::move(counter)});
        }
    }
}

void IntelPmuProbe::open_i915_engines(const Pmu& pmu) {
    constexpr unsigned kClassShift = 12;
    for (const std::string& event : pmu.events()) {
        const auto attributes = pmu.encode(event);
        auto busy = event.ends_with("-busy") && attributes ? open(pmu, event) : std::nullopt;
        if (busy) {
            const std::string name = event.substr(0, event.rfind('-'));
            const std::size_t engine_class = attributes->config >> kClassShift;
            engines_.push_back(
                {name,
                 engine_class < kI915FdinfoNames.size() ? kI915FdinfoNames.at(engine_class) : name,
                 std::move(busy), std::nullopt, open(pmu, name + "-wait"),
                 open(pmu, name + "-sema")});
        }
    }
}

// sysfs does not list the engines. One that is not there cannot be opened, and fuses leave holes.
void IntelPmuProbe::open_xe_engines(const Pmu& pmu) {
    constexpr unsigned kUnitLimit = 4;
    constexpr unsigned kInstanceLimit = 9;
    for (unsigned unit = 0; unit < kUnitLimit; ++unit) {
        for (unsigned engine_class = 0; engine_class < kI915FdinfoNames.size(); ++engine_class) {
            for (unsigned instance = 0; instance < kInstanceLimit; ++instance) {
                const std::string where = fmt::format(",gt={},engine_class={},engine_instance={}",
                                                      unit, engine_class, instance);
                if (auto busy = open(pmu, "engine-active-ticks" + where)) {
                    const std::string name = intel_class_name(engine_class);
                    engines_.push_back(
                        {name, name, std::move(busy), open(pmu, "engine-total-ticks" + where)});
                }
            }
        }
    }
}

void IntelPmuProbe::acquire(Timestamp /*now*/, Notes& notes) {
    if (std::exchange(is_open_, true)) {
        return;
    }
    if (const std::optional<Pmu>& pmu = pmu_) {
        open_sensors(*pmu, kPmuSensors);
        if (is_xe_) {
            open_xe_engines(*pmu);
        } else {
            open_i915_engines(*pmu);
        }
    }
    if (rapl_) {
        open_sensors(*rapl_, kRaplSensors);
    }
    const bool is_on = !engines_.empty() || !sensors_.empty();
    const char* reason = refusal_ ? "Intel's GPU counters need root, or kernel.perf_event_paranoid "
                                    "at 0 or less"
                                  : "the driver offers no counter that can be opened";
    const char* remark =
        footprint() == Footprint::keeps_awake ? "xe's counters keep the GPU from idling" : "";
    notes.emplace_back(SourceStatus{std::string{kGpuPmuSource},
                                    is_on ? Availability::on : Availability::unavailable,
                                    is_on ? remark : reason});
}

void IntelPmuProbe::release() {
    sensors_.clear();
    engines_.clear();
    is_open_ = refusal_.has_value();
}

void IntelPmuProbe::read_sensors(Timestamp now, SensorValues& values) {
    const double seconds = seconds_of(now - std::exchange(sensors_read_, now));
    for (auto& [kind, counter] : sensors_) {
        if (const auto advance = advance_of(counter); seconds > 0) {
            values.offer(kind.sensor, advance, kind.is_rate ? kind.scale / seconds : kind.scale);
        }
    }
}

std::optional<std::vector<EngineSpan>> IntelPmuProbe::read_engines(Timestamp now) {
    const Interval interval{std::exchange(engines_read_, now), now};
    std::vector<EngineSpan> spans;
    for (OpenEngine& engine : engines_) {
        auto busy = advance_of(engine.busy);
        if (const auto ticks = advance_of(engine.total_ticks); is_xe_ && busy) {
            busy = ticks && *ticks > 0 ? std::optional{share_of(interval.length().count(),
                                                                std::min(*busy, *ticks), *ticks)}
                                       : std::nullopt;
        }
        EngineSpan span{engine.name,
                        engine.client_name,
                        1,
                        interval,
                        Duration{busy.value_or(0)},
                        as_time(advance_of(engine.event_wait)),
                        as_time(advance_of(engine.semaphore_wait))};
        // xe's job events and fdinfo speak of classes, so its engines are those.
        const auto same = std::ranges::find(spans, engine.name, &EngineSpan::engine);
        if (busy && same == spans.end()) {
            spans.push_back(std::move(span));
        } else if (busy) {
            ++same->capacity;
            same->busy += span.busy;
        }
    }
    return spans.empty() ? std::nullopt : std::optional{std::move(spans)};
}

}  // namespace

std::unique_ptr<GpuProbe> make_intel_pmu_probe(const GpuDevice& gpu, const std::string& root,
                                               bool has_fdinfo, Rights& rights) {
    const std::string& driver = gpu.identity.driver;
    const bool is_integrated = gpu.identity.device == kIntegratedAddress;
    std::string address = gpu.identity.device;
    std::ranges::replace(address, ':', '_');
    if (!is_listed(driver, "i915 xe")) {
        return nullptr;
    }
    const bool is_xe = driver == "xe";
    auto pmu = Pmu::find(root, !is_xe && is_integrated ? driver : driver + "_" + address);
    auto rapl = is_integrated ? Pmu::find(root, "power") : std::nullopt;
    if (is_xe && has_fdinfo) {
        pmu.reset();
    }
    if (!pmu && !(is_xe && rapl)) {
        return nullptr;
    }
    return std::make_unique<IntelPmuProbe>(std::move(pmu), std::move(rapl), is_xe, rights);
}

}  // namespace ringside
