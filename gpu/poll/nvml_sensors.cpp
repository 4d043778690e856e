#include "gpu/poll/nvml_sensors.h"

#include <climits>

namespace ringside {
namespace {

// NVML measures PCIe by blocking for 20 ms in each direction, which is 2 % of this.
constexpr Duration kSlowSensorsPeriod = 2s;

Throttles throttles_of_nvml(unsigned long long reasons) {
    // Bit 0 says only that the GPU is idle.
    constexpr unsigned long long kPower = 0x04;
    constexpr unsigned long long kThermal = 0x60;
    constexpr unsigned long long kSlowdownOrBrake = 0x88;
    constexpr unsigned long long kSettings = 0x112;
    Throttles throttles;
    throttles[Throttle::power] = (reasons & kPower) != 0;
    throttles[Throttle::thermal] = (reasons & kThermal) != 0;
    throttles[Throttle::hardware] = (reasons & kSlowdownOrBrake) != 0;
    throttles[Throttle::setting] = (reasons & kSettings) != 0;
    throttles[Throttle::other] = reasons >> 9U != 0;
    return throttles;
}

// Offers what the last call gave, or else why it failed.
template <class Number>
void offer_answer(const NvmlGpu& gpu, SensorValues& values, Sensor sensor,
                  std::optional<Number> answer, double scale = 1) {
    values.offer(sensor, answer, scale);
    if (!answer && gpu.last != NvmlStatus::not_supported &&
        gpu.last != NvmlStatus::function_missing) {
        values.troubles.emplace(sensor, explain(gpu.last));
    }
}

}  // namespace

void NvmlSensors::connect(NvmlGpu& gpu) {
    constexpr unsigned long long kXidError = 8;
    NvmlEventSet events{};
    if (gpu.nvml.call("nvmlEventSetCreate", &events) != NvmlStatus::success) {
        return;
    }
    events_ = events;
    if (!gpu.ask("nvmlDeviceRegisterEvents", kXidError, events)) {
        disconnect(gpu);
    }
}

void NvmlSensors::disconnect(NvmlGpu& gpu) {
    take_xids(gpu);  // One of them may be the reason.
    if (const auto events = std::exchange(events_, std::nullopt)) {
        gpu.nvml.call("nvmlEventSetFree", *events);
    }
    nvlink_.reset();
}

// False if some may have gone unheard.
bool NvmlSensors::take_xids(NvmlGpu& gpu) {
    constexpr int kMostAtOnce = 64;
    for (int taken = 0; events_ && taken < kMostAtOnce; ++taken) {
        NvmlEvent event{};
        const NvmlStatus status = gpu.nvml.call("nvmlEventSetWait_v2", *events_, &event, 0U);
        if (status != NvmlStatus::success) {
            return status == NvmlStatus::timeout;
        }
        ++xids_;
        last_xid_ = event.data;
    }
    return false;
}

void NvmlSensors::read_xids(NvmlGpu& gpu, SensorValues& values) {
    if (take_xids(gpu) || xids_ > 0) {
        values.offer(Sensor::xid_errors, std::optional{xids_});
        values.offer(Sensor::last_xid, last_xid_);
    }
}

void NvmlSensors::read_nvlink(NvmlGpu& gpu, Timestamp now, SensorValues& values) {
    constexpr unsigned kDataSent = 138;
    constexpr unsigned kDataReceived = 139;
    constexpr unsigned kAllLinks = UINT_MAX;
    constexpr std::array kDirections{Sensor::nvlink_sent, Sensor::nvlink_received};
    std::array fields{NvmlField{kDataSent, kAllLinks}, NvmlField{kDataReceived, kAllLinks}};
    if (!gpu.ask("nvmlDeviceGetFieldValues", int{fields.size()}, fields.data()) ||
        fields[0].status != NvmlStatus::success || fields[1].status != NvmlStatus::success) {
        return;
    }
    const LinkCounts counts{now, {fields[0].value, fields[1].value}};
    const LinkCounts before = std::exchange(nvlink_, counts).value_or(counts);
    for (std::size_t way = 0; way < kDirections.size() && before.read < now; ++way) {
        if (counts.kibibytes.at(way) >= before.kibibytes.at(way)) {
            values.offer(kDirections.at(way),
                         std::optional{counts.kibibytes.at(way) - before.kibibytes.at(way)},
                         1024 / seconds_of(now - before.read));
        }
    }
}

void NvmlSensors::read_slow_ones(NvmlGpu& gpu, Timestamp now, SensorValues& values) {
    constexpr int kSinceDriverLoaded = 0;
    offer_answer(gpu, values, Sensor::power_limit, gpu.get("nvmlDeviceGetEnforcedPowerLimit"),
                 1e-3);
    for (const auto& [sensor, type] :
         {std::pair{Sensor::corrected_errors, 0}, {Sensor::uncorrected_errors, 1}}) {
        offer_answer(
            gpu, values, sensor,
            gpu.get<unsigned long long>("nvmlDeviceGetTotalEccErrors", type, kSinceDriverLoaded));
    }
    read_nvlink(gpu, now, values);
    for (const auto& [sensor, counter] :
         {std::pair{Sensor::pcie_sent, 0}, {Sensor::pcie_received, 1}}) {
        offer_answer(gpu, values, sensor, gpu.get("nvmlDeviceGetPcieThroughput", counter), 1024);
    }
}

void NvmlSensors::read(NvmlGpu& gpu, Timestamp now, SensorValues& values) {
    constexpr int kDie = 0;
    constexpr int kGraphicsClock = 0;
    constexpr int kMemoryClock = 2;
    offer_answer(gpu, values, Sensor::power, gpu.get("nvmlDeviceGetPowerUsage"), 1e-3);
    offer_answer(gpu, values, Sensor::temperature, gpu.get("nvmlDeviceGetTemperature", kDie));
    offer_answer(gpu, values, Sensor::clock, gpu.get("nvmlDeviceGetClockInfo", kGraphicsClock));
    offer_answer(gpu, values, Sensor::memory_clock,
                 gpu.get("nvmlDeviceGetClockInfo", kMemoryClock));
    const auto memory = gpu.memory();
    offer_answer(gpu, values, Sensor::memory_used,
                 memory ? std::optional{memory->used} : std::nullopt);
    offer_answer(gpu, values, Sensor::memory_total,
                 memory ? std::optional{memory->total} : std::nullopt);
    unsigned long long reasons = 0;
    if (gpu.ask("nvmlDeviceGetCurrentClocksEventReasons", &reasons) ||
        gpu.ask("nvmlDeviceGetCurrentClocksThrottleReasons", &reasons)) {
        values.throttles = throttles_of_nvml(reasons);
    }
    // The first reading covers no time, so it only takes the counts to compare with.
    if (!slow_ones_due_) {
        slow_ones_due_ = now;
        read_nvlink(gpu, now, values);
    } else if (now >= *slow_ones_due_ && gpu.nvml.take_turn(now)) {
        slow_ones_due_ = now + kSlowSensorsPeriod;
        read_slow_ones(gpu, now, values);
    }
}

}  // namespace ringside
