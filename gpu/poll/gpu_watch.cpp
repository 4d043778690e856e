#include "gpu/poll/gpu_watch.h"

#include <algorithm>

#include "base/system/files.h"

namespace ringside {
namespace {

constexpr Duration kSensorPeriod = 250ms;
constexpr Duration kMemoryPeriod = 500ms;
constexpr Duration kTotalsPeriod = 100ms;
// A client's counters vanish with it, so what it did since the last poll is lost. This bounds that.
constexpr Duration kBusyClientsPeriod = 20ms;

constexpr Duration kIdleBeforeRest = 1s;
constexpr Duration kUsualSleepDelay = 5s;
constexpr Duration kLongestSleepDelay = 60s;
constexpr Duration kTimeToFallAsleep = 2s;

// What a lock of the workload's may cost it: one part in so many of the time.
constexpr std::int64_t kLockingCostDivisor = 200;

GpuDriver driver_of(const GpuDevice& device) {
    const GpuDriver* known = find_driver(device.identity.driver);
    return known != nullptr ? *known : GpuDriver{"", device.jobs};
}

}  // namespace

GpuWatch::GpuWatch(GpuDevice device, std::vector<std::unique_ptr<GpuProbe>> probes, bool is_traced,
                   Timestamp start)
    : device_(std::move(device)),
      driver_(driver_of(device_)),
      runtime_status_(device_.folder + "/power/runtime_status"),
      probes_(std::move(probes)),
      is_traced_(is_traced),
      accounts_(device_.identity.device, start),
      use_pacer_(driver_.poll_period > 0ns ? Pacer{kLockingCostDivisor} : Pacer{}),
      state_read_(start),
      sensors_read_(start),
      last_active_(start) {}

PowerState GpuWatch::read_power_state() {
    if (device_.is_passed_through) {
        return PowerState::passed_through;
    }
    const std::string status = device_.folder.empty() || driver_.naps ? "" : runtime_status_.line();
    return is_listed(status, "suspended suspending resuming") ? PowerState::asleep
                                                              : PowerState::awake;
}

// Nothing if it would not sleep in any case, as while it drives a display.
std::optional<Duration> GpuWatch::delay_before_sleep() const {
    const std::string power = device_.folder + "/power/";
    const auto is_lit = [this](const std::string& output) {
        return read_line(fmt::format("{}/{}/enabled", device_.card_folder, output)) == "enabled";
    };
    if (device_.folder.empty() || driver_.naps || read_line(power + "runtime_status") != "active" ||
        read_line(power + "control") == "on" ||
        std::ranges::any_of(entries_of(device_.card_folder, "card"), is_lit)) {
        return std::nullopt;
    }
    const long milliseconds =
        read_number(power + "autosuspend_delay_ms").value_or(kUsualSleepDelay / 1ms);
    return milliseconds < 0 ? std::nullopt
                            : std::optional<Duration>{
                                  std::min<long>(milliseconds, kLongestSleepDelay / 1ms) * 1ms};
}

void GpuWatch::rest_if_idle(Timestamp now) {
    if (now - std::max(last_active_, rests_until_) >= kIdleBeforeRest) {
        const auto delay = delay_before_sleep();
        can_sleep_ = delay.has_value();
        rests_until_ = now + delay.value_or(kUsualSleepDelay) + kTimeToFallAsleep;
    }
}

bool GpuWatch::is_spared(const GpuProbe& probe, Timestamp now) const {
    const bool rests = now < rests_until_ && now - last_active_ >= kIdleBeforeRest;
    return rests && (probe.footprint() == Footprint::keeps_awake ||
                     (probe.footprint() == Footprint::delays_sleep && can_sleep_));
}

// One that has been read before fails only for a moment, as while the GPU falls asleep.
void GpuWatch::tell_troubles(const SensorValues& values, Notes& notes) {
    const std::string& device = device_.identity.device;
    for (const Sensor sensor : kEvery<Sensor>) {
        SensorState& state = sensor_states_[sensor];
        if (values.values[sensor]) {
            if (state == SensorState::troubled) {
                notes.emplace_back(
                    SourceStatus{source_of_sensor(device, sensor), Availability::on, ""});
            }
            state = SensorState::read;
        } else if (state == SensorState::unread && values.troubles.contains(sensor)) {
            notes.emplace_back(SourceStatus{source_of_sensor(device, sensor),
                                            Availability::unavailable, values.troubles.at(sensor)});
            state = SensorState::troubled;
        }
    }
}

void GpuWatch::read_sensors(Timestamp now, std::span<GpuProbe* const> probes, Notes& notes) {
    SensorValues values;
    for (GpuProbe* probe : probes) {
        probe->read_sensors(now, values);
    }
    tell_troubles(values, notes);
    const Interval interval{std::exchange(sensors_read_, now), now};
    const std::string& device = device_.identity.device;
    for (const Sensor sensor : kEvery<Sensor>) {
        if (const auto value = values.values[sensor]; value && !interval.empty()) {
            const bool is_percent = kSensors[sensor].unit == "%";
            notes.emplace_back(SensorReading{interval, device, sensor,
                                             is_percent ? std::min(*value, 100.0) : *value});
        }
    }
    if (values.throttles && !interval.empty()) {
        notes.emplace_back(ThrottleReading{interval, device, *values.throttles});
    }
    last_active_ = values.values[Sensor::load] > 0.0 ? now : last_active_;
}

void GpuWatch::tell_memory(Timestamp now, const MemoryByProcess& memory, Notes& notes) {
    if (now - memory_told_ < kMemoryPeriod / 2) {
        return;
    }
    memory_told_ = memory.empty() ? memory_told_ : now;
    const std::string& device = device_.identity.device;
    notes.emplace_back(MemoryReading{now, device});
    for (const auto& [pid, held] : memory) {
        if (held.own > 0 || held.shared > 0) {
            notes.emplace_back(MemoryReading{now, device, pid, held.own, held.shared.has_value(),
                                             held.shared.value_or(0)});
        }
    }
}

void GpuWatch::read_use(Timestamp now, std::span<GpuProbe* const> probes, Notes& notes) {
    std::optional<std::vector<EngineSpan>> spans;
    std::optional<ClientUse> use;
    for (GpuProbe* probe : probes) {
        spans = spans ? spans : probe->read_engines(now);
        use = use ? use : probe->read_clients(now);
    }
    ClientUse clients = std::move(use).value_or(ClientUse{});
    for (GpuProbe* probe : probes) {
        probe->amend_clients(now, clients);
    }
    has_totals_ = spans.has_value();
    const auto is_busy = [](const EngineSpan& span) { return span.busy > 0ns; };
    if ((spans && std::ranges::any_of(*spans, is_busy)) || !clients.times.empty() ||
        clients.holds_awake) {
        last_active_ = now;
    }
    if (!is_traced_) {
        accounts_.add(spans, clients, now, notes);
    }
    if (clients.memory) {
        tell_memory(now, *clients.memory, notes);
    }
}

void GpuWatch::be_one_of(std::size_t count) {
    constexpr std::int64_t kMostSlowness = 4;
    slowness_ = std::clamp<std::int64_t>(static_cast<std::int64_t>(count) / 2, 1, kMostSlowness);
}

Duration GpuWatch::use_period(Timestamp now) const {
    if (is_traced_) {
        return kMemoryPeriod * slowness_;
    }
    const bool is_urgent = !has_totals_ && now - last_active_ < kIdleBeforeRest;
    return std::max(is_urgent ? kBusyClientsPeriod : kTotalsPeriod,
                    driver_.poll_period * slowness_);
}

Duration GpuWatch::sensor_period() const {
    return std::max(kSensorPeriod, driver_.poll_period) * slowness_;
}

void GpuWatch::tell_power_state(Timestamp now, Notes& notes) {
    if (!driver_.naps) {
        notes.emplace_back(PowerReading{{state_read_, now}, device_.identity.device, state_});
    }
    state_read_ = now;
}

void GpuWatch::poll(Timestamp now, bool is_last, Notes& notes) {
    if (is_last) {
        sensor_pacer_.make_due();
        use_pacer_.make_due();
    } else if (now < due()) {
        return;
    }
    const PowerState before = std::exchange(state_, read_power_state());
    const Interval interval{state_read_, now};
    if (state_ != PowerState::awake || state_ != before || sensor_pacer_.is_due(now)) {
        tell_power_state(now, notes);
    }
    std::vector<GpuProbe*> probes;
    for (const auto& probe : probes_) {
        const bool may_use = state_ == PowerState::awake && !is_spared(*probe, now);
        if (may_use) {
            probe->acquire(now, notes);
            probes.push_back(probe.get());
        } else if (probe->footprint() != Footprint::none) {
            probe->release();
        }
    }
    if (state_ != PowerState::awake) {
        // It may have fallen asleep at any moment since it was last seen awake.
        accounts_.add_idle({before == state_ ? interval.start : now, now}, notes);
        sensors_read_ = last_active_ = now;
        return;
    }
    // The engines come first, so that the load can be compared with their time up to now.
    reads_use_with_sensors_ = use_period(now) >= sensor_period();
    use_pacer_.run_if_due(now, use_period(now), [&] { read_use(now, probes, notes); });
    sensor_pacer_.run_if_due(now, sensor_period(), [&] { read_sensors(now, probes, notes); });
    rest_if_idle(now);
    if (is_last) {
        accounts_.flush(notes);
        // What the last calls found out about a probe's state.
        std::ranges::for_each(probes, [&](GpuProbe* probe) { probe->acquire(now, notes); });
    }
}

Timestamp GpuWatch::due() const {
    if (state_ != PowerState::awake) {
        return state_read_ + kSensorPeriod * slowness_;
    }
    return std::min(sensor_pacer_.due(), reads_use_with_sensors_ ? kNever : use_pacer_.due());
}

}  // namespace ringside
