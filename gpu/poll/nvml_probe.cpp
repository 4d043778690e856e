#include "gpu/poll/nvml_probe.h"

#include <algorithm>

#include "base/pacer.h"
#include "gpu/poll/nvml_load.h"
#include "gpu/poll/nvml_mig.h"
#include "gpu/poll/nvml_sensors.h"

namespace ringside {
namespace {

constexpr Duration kRetryPeriod = 10s;
constexpr Duration kProcessPeriod = 500ms;
constexpr Duration kMigPeriod = 1s;

class NvmlProbe final : public GpuProbe {
public:
    NvmlProbe(const GpuDevice& device, Nvml& nvml, bool knows_pids)
        : identity_(device.identity),
          index_(device.nvml_index),
          gpu_{nvml},
          knows_pids_(knows_pids),
          instances_(identity_.device, knows_pids) {}
    NvmlProbe(const NvmlProbe&) = delete;
    NvmlProbe& operator=(const NvmlProbe&) = delete;
    ~NvmlProbe() override { disconnect(); }

    [[nodiscard]] Footprint footprint() const override { return Footprint::delays_sleep; }
    void acquire(Timestamp now, Notes& notes) override;
    void release() override { disconnect(); }
    void read_sensors(Timestamp now, SensorValues& values) override;
    std::optional<std::vector<EngineSpan>> read_engines(Timestamp now) override;
    std::optional<ClientUse> read_clients(Timestamp now) override;

private:
    NvmlStatus connect(Notes& notes);
    void tell(std::string trouble, Notes& notes);
    void disconnect();

    GpuFound identity_;
    std::optional<unsigned> index_;
    NvmlGpu gpu_;
    bool knows_pids_;
    std::optional<NvmlSession> session_;
    Timestamp retry_ = kTimeZero;
    std::optional<std::string> trouble_;
    bool is_partitioned_ = false;
    NvmlLoad load_;
    NvmlSensors sensors_;
    MigInstances instances_;
    // These calls hold a lock that the workload's own submissions need.
    Pacer process_pacer_{200};
    Pacer mig_pacer_{200};
};

NvmlStatus NvmlProbe::connect(Notes& notes) {
    NvmlStatus status = session_.emplace(gpu_.nvml).status();
    if (status == NvmlStatus::success) {
        status = index_ ? gpu_.nvml.call("nvmlDeviceGetHandleByIndex_v2", *index_, &gpu_.device)
                        : gpu_.nvml.call("nvmlDeviceGetHandleByPciBusId_v2",
                                         identity_.device.c_str(), &gpu_.device);
    }
    if (status != NvmlStatus::success) {
        return status;
    }
    if (const auto name = gpu_.name()) {
        identity_.name = *name;
        notes.emplace_back(identity_);
    }
    unsigned mode = 0;
    unsigned pending = 0;
    is_partitioned_ = gpu_.ask("nvmlDeviceGetMigMode", &mode, &pending) && mode != 0;
    sensors_.connect(gpu_);
    return status;
}

void NvmlProbe::disconnect() {
    sensors_.disconnect(gpu_);
    instances_.disconnect(gpu_);
    session_.reset();
}

void NvmlProbe::tell(std::string trouble, Notes& notes) {
    if (trouble_ != trouble) {
        notes.emplace_back(SourceStatus{
            fmt::format("{}:{}", kNvmlSource, identity_.device),
            trouble.empty() ? Availability::on : Availability::unavailable,
            trouble.empty() && !knows_pids_ ? "in a pid namespace, it names no processes"
                                            : trouble});
        trouble_ = std::move(trouble);
    }
}

void NvmlProbe::acquire(Timestamp now, Notes& notes) {
    NvmlStatus status = std::exchange(gpu_.fault, NvmlStatus::success);
    if (status == NvmlStatus::success && !session_ && now >= retry_) {
        status = connect(notes);
    }
    if (status != NvmlStatus::success) {
        disconnect();
        retry_ = now + kRetryPeriod;
        tell(explain(status), notes);
    } else if (session_ && is_partitioned_) {
        tell("MIG is on, and NVML then tells no load of the whole GPU", notes);
        mig_pacer_.run_if_due(now, kMigPeriod, [&] { instances_.read(gpu_, now, notes); });
    } else if (session_) {
        const auto refusal = load_.refusal();
        tell(refusal ? "no load: " + explain(*refusal) : "", notes);
    }
}

void NvmlProbe::read_sensors(Timestamp now, SensorValues& values) {
    sensors_.read_xids(gpu_, values);
    if (session_) {
        sensors_.read(gpu_, now, values);
    }
}

std::optional<std::vector<EngineSpan>> NvmlProbe::read_engines(Timestamp now) {
    return session_ && !is_partitioned_ ? load_.read_engines(gpu_, now) : std::vector<EngineSpan>{};
}

std::optional<ClientUse> NvmlProbe::read_clients(Timestamp now) {
    ClientUse use;
    if (session_ && knows_pids_) {
        process_pacer_.run_if_due(now, kProcessPeriod, [&] {
            use.memory = gpu_.memory_of_processes();
            use.times = is_partitioned_ ? use.times : load_.read_processes(gpu_, now);
        });
    }
    return use;
}

}  // namespace

Result<std::vector<GpuDevice>> list_nvml_devices(Nvml& nvml) {
    constexpr unsigned kMost = 256;
    const NvmlSession session{nvml};
    unsigned count = 0;
    const NvmlStatus status = session.status() == NvmlStatus::success
                                  ? nvml.call("nvmlDeviceGetCount_v2", &count)
                                  : session.status();
    if (status != NvmlStatus::success) {
        return fail("{}", explain(status));
    }
    std::vector<GpuDevice> gpus;
    for (unsigned index = 0; index < std::min(count, kMost); ++index) {
        NvmlGpu gpu{nvml};
        NvmlPciInfo pci{};
        const bool has_address =
            nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &gpu.device) == NvmlStatus::success &&
            gpu.ask("nvmlDeviceGetPciInfo_v3", &pci);
        gpus.push_back(
            {{has_address ? fmt::format("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device)
                          : fmt::format("nvidia{}", index),
              "", "nvidia"}});
        gpus.back().nvml_index = index;
    }
    return gpus;
}

std::unique_ptr<GpuProbe> make_nvml_probe(const GpuDevice& gpu, Nvml& nvml, bool knows_pids) {
    return std::make_unique<NvmlProbe>(gpu, nvml, knows_pids);
}

}  // namespace ringside
