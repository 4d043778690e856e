// Polls one GPU through its probes. It never touches a GPU that is asleep, and leaves an idle one
// alone for long enough to fall asleep.
#pragma once

#include <memory>
#include <span>

#include "base/pacer.h"
#include "base/system/kept_file.h"
#include "gpu/devices/discovery.h"
#include "gpu/poll/engine_accounts.h"

namespace ringside {

class GpuWatch {
public:
    // Earlier probes go before later ones. A GPU that `is_traced` needs no engine readings.
    GpuWatch(GpuDevice device, std::vector<std::unique_ptr<GpuProbe>> probes, bool is_traced,
             Timestamp start);

    // The last poll reads all that it may, whether or not that is due.
    void poll(Timestamp now, bool is_last, Notes& notes);
    [[nodiscard]] Timestamp due() const;
    // Among many GPUs, each is read less often, so that all together cost what two do.
    void be_one_of(std::size_t count);
    [[nodiscard]] const GpuDevice& device() const { return device_; }

private:
    [[nodiscard]] PowerState read_power_state();
    void tell_power_state(Timestamp now, Notes& notes);
    void tell_troubles(const SensorValues& values, Notes& notes);
    void tell_memory(Timestamp now, const MemoryByProcess& memory, Notes& notes);
    [[nodiscard]] std::optional<Duration> delay_before_sleep() const;
    [[nodiscard]] bool is_spared(const GpuProbe& probe, Timestamp now) const;
    void rest_if_idle(Timestamp now);
    void read_sensors(Timestamp now, std::span<GpuProbe* const> probes, Notes& notes);
    void read_use(Timestamp now, std::span<GpuProbe* const> probes, Notes& notes);
    [[nodiscard]] Duration use_period(Timestamp now) const;
    [[nodiscard]] Duration sensor_period() const;

    enum class SensorState : std::uint8_t { unread, troubled, read };

    GpuDevice device_;
    GpuDriver driver_;
    KeptFile runtime_status_;
    std::vector<std::unique_ptr<GpuProbe>> probes_;
    bool is_traced_;
    std::int64_t slowness_ = 1;
    EngineAccounts accounts_;
    Pacer sensor_pacer_;
    Pacer use_pacer_;
    EnumArray<Sensor, SensorState> sensor_states_{};
    Timestamp state_read_;
    Timestamp sensors_read_;
    Timestamp memory_told_ = kTimeZero;
    Timestamp last_active_;
    Timestamp rests_until_ = kTimeZero;
    PowerState state_ = PowerState::awake;
    bool can_sleep_ = false;
    bool has_totals_ = false;
    bool reads_use_with_sensors_ = false;
};

}  // namespace ringside
