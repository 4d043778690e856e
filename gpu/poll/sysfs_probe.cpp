#include "gpu/poll/sysfs_probe.h"

#include <algorithm>
#include <array>
#include <system_error>

#include "base/system/files.h"
#include "base/system/kept_file.h"
#include "gpu/poll/gpu_metrics.h"

namespace ringside {
namespace {

enum class SysfsBase : std::uint8_t { device, card, hwmon, devfreq, count };

struct SensorFile {
    Sensor sensor;
    SysfsBase base;
    std::string_view path;  // In hwmon, "temp:edge" is the temperature with that label.
    double scale = 1;
    bool is_cumulative = false;  // The sensor is its growth in a second.
};

// For each sensor, the first that can be read counts.
constexpr std::array kSensorFiles{
    SensorFile{Sensor::memory_used, SysfsBase::device, "mem_info_vram_used"},
    SensorFile{Sensor::memory_total, SysfsBase::device, "mem_info_vram_total"},
    SensorFile{Sensor::load, SysfsBase::device, "gpu_busy_percent"},
    SensorFile{Sensor::load, SysfsBase::device, "npu_busy_time_us", 1e-4, true},
    SensorFile{Sensor::memory_used, SysfsBase::device, "npu_memory_utilization"},
    SensorFile{Sensor::shared_memory_used, SysfsBase::device, "mem_info_gtt_used"},
    SensorFile{Sensor::shared_memory_total, SysfsBase::device, "mem_info_gtt_total"},
    SensorFile{Sensor::power_limit, SysfsBase::hwmon, "power1_cap", 1e-6},
    SensorFile{Sensor::power_limit, SysfsBase::hwmon, "power1_max", 1e-6},
    SensorFile{Sensor::power, SysfsBase::hwmon, "power1_average", 1e-6},
    SensorFile{Sensor::power, SysfsBase::hwmon, "power1_input", 1e-6},
    SensorFile{Sensor::power, SysfsBase::hwmon, "energy1_input", 1e-6, true},
    SensorFile{Sensor::power, SysfsBase::hwmon, "energy2_input", 1e-6, true},
    SensorFile{Sensor::temperature, SysfsBase::hwmon, "temp1_input", 1e-3},
    SensorFile{Sensor::temperature, SysfsBase::hwmon, "temp:pkg", 1e-3},
    SensorFile{Sensor::temperature, SysfsBase::hwmon, "temp:junction", 1e-3},
    SensorFile{Sensor::hotspot_temperature, SysfsBase::hwmon, "temp:junction", 1e-3},
    SensorFile{Sensor::fan, SysfsBase::hwmon, "fan1_input"},
    SensorFile{Sensor::clock, SysfsBase::hwmon, "freq1_input", 1e-6},
    SensorFile{Sensor::clock, SysfsBase::card, "gt_act_freq_mhz"},
    SensorFile{Sensor::clock, SysfsBase::device, "tile0/gt0/freq0/act_freq"},
    SensorFile{Sensor::clock, SysfsBase::device, "npu_current_frequency_mhz"},
    SensorFile{Sensor::clock, SysfsBase::devfreq, "cur_freq", 1e-6},
    SensorFile{Sensor::requested_clock, SysfsBase::card, "gt_cur_freq_mhz"},
    SensorFile{Sensor::requested_clock, SysfsBase::device, "tile0/gt0/freq0/cur_freq"},
    SensorFile{Sensor::memory_clock, SysfsBase::hwmon, "freq2_input", 1e-6},
    SensorFile{Sensor::idle_residency, SysfsBase::card, "gt/gt0/rc6_residency_ms", 0.1, true},
    SensorFile{Sensor::idle_residency, SysfsBase::card, "power/rc6_residency_ms", 0.1, true},
    SensorFile{Sensor::idle_residency, SysfsBase::device, "tile0/gt0/gtidle/idle_residency_ms", 0.1,
               true},
};

// These change slowly, so a value is used again: for four readings, within these limits.
constexpr int kReadingsOfSteadyValue = 4;
constexpr Duration kShortestSteadyPeriod = 1s;
constexpr Duration kLongestSteadyPeriod = 4s;
constexpr std::array kSteadySensors{Sensor::memory_total,        Sensor::shared_memory_total,
                                    Sensor::power_limit,         Sensor::temperature,
                                    Sensor::hotspot_temperature, Sensor::fan};

// Intel's drivers have a file for each reason, and one that says whether there is any.
struct IntelReason {
    std::string_view name;
    Throttle throttle;
};

constexpr std::array kIntelReasons{
    IntelReason{"pl1", Throttle::power},      IntelReason{"pl2", Throttle::power},
    IntelReason{"pl4", Throttle::power},      IntelReason{"thermal", Throttle::thermal},
    IntelReason{"ratl", Throttle::thermal},   IntelReason{"vr_thermalert", Throttle::thermal},
    IntelReason{"vr_tdc", Throttle::current}, IntelReason{"prochot", Throttle::hardware},
};

std::string first_subfolder(const std::string& folder) {
    const std::vector<std::string> entries = entries_of(folder);
    return entries.empty() ? "" : folder + "/" + entries.front();
}

// Empty if there is no such file.
std::string locate(const std::string& folder, std::string_view path) {
    const auto [kind, label] = split_once(path, ':');
    if (folder.empty() || label.empty()) {
        const std::string whole = fmt::format("{}/{}", folder, path);
        return !folder.empty() && exists(whole) ? whole : "";
    }
    for (const std::string& entry : entries_of(folder, kind)) {
        if (entry.ends_with("_label") && read_line(fmt::format("{}/{}", folder, entry)) == label) {
            return fmt::format("{}/{}_input", folder, split_once(entry, '_').first);
        }
    }
    return "";
}

std::optional<KeptFile> keep_if_there(const std::string& folder, std::string_view path) {
    std::string found = locate(folder, path);
    return found.empty() ? std::nullopt : std::optional{KeptFile{std::move(found)}};
}

class SysfsProbe final : public GpuProbe {
public:
    explicit SysfsProbe(const GpuDevice& gpu);

    [[nodiscard]] bool has_files() const { return !files_.empty() || metrics_; }
    [[nodiscard]] Footprint footprint() const override { return Footprint::delays_sleep; }
    void read_sensors(Timestamp now, SensorValues& values) override;

private:
    struct File {
        const SensorFile* kind;
        KeptFile file;
        std::optional<long> last_value{};
        Timestamp last_read{};
    };

    void read(File& file, Timestamp now, SensorValues& values) const;
    [[nodiscard]] std::optional<Throttles> read_intel_throttles();
    void read_metrics(SensorValues& values);

    std::vector<File> files_;
    Timestamp last_read_ = kTimeZero;
    Duration steady_period_ = kShortestSteadyPeriod;
    std::optional<KeptFile> metrics_;
    std::optional<ThrottleCounts> throttle_counts_;
    std::optional<KeptFile> throttle_status_;
    std::string throttle_stem_;
};

SysfsProbe::SysfsProbe(const GpuDevice& gpu) : metrics_(keep_if_there(gpu.folder, "gpu_metrics")) {
    const EnumArray<SysfsBase, std::string> bases{{gpu.folder, gpu.card_folder,
                                                   first_subfolder(gpu.folder + "/hwmon"),
                                                   first_subfolder(gpu.folder + "/devfreq")}};
    for (const SensorFile& kind : kSensorFiles) {
        if (auto file = keep_if_there(bases[kind.base], kind.path)) {
            files_.push_back({&kind, std::move(*file)});
        }
    }
    throttle_status_ = keep_if_there(gpu.card_folder, "gt/gt0/throttle_reason_status");
    throttle_stem_ = gpu.card_folder + "/gt/gt0/throttle_reason_";
    if (!throttle_status_) {
        throttle_status_ = keep_if_there(gpu.folder, "tile0/gt0/freq0/throttle/status");
        throttle_stem_ = gpu.folder + "/tile0/gt0/freq0/throttle/reason_";
    }
}

void SysfsProbe::read(File& file, Timestamp now, SensorValues& values) const {
    const SensorFile& kind = *file.kind;
    const bool is_fresh = file.last_value && now - file.last_read < steady_period_ &&
                          std::ranges::count(kSteadySensors, kind.sensor) != 0;
    const auto value = is_fresh ? file.last_value : file.file.number();
    const auto before = std::exchange(file.last_value, value);
    const Duration passed = now - file.last_read;
    file.last_read = is_fresh ? file.last_read : now;
    // amdgpu has files for sensors that the chip lacks.
    if (const int error = file.file.error(); !value && error != EOPNOTSUPP) {
        values.troubles.emplace(
            kind.sensor,
            fmt::format("cannot read {}: {}", file.file.path(),
                        error != 0 ? std::generic_category().message(error) : "it is no number"));
    }
    // A limit of zero is one that is switched off.
    if (!kind.is_cumulative && (value != 0 || kind.sensor != Sensor::power_limit)) {
        values.offer(kind.sensor, value, kind.scale);
    } else if (kind.is_cumulative && value && before && *value >= *before && passed > 0ns) {
        const double growth = static_cast<double>(*value) - static_cast<double>(*before);
        values.offer(kind.sensor, std::optional{growth / seconds_of(passed)}, kind.scale);
    }
}

std::optional<Throttles> SysfsProbe::read_intel_throttles() {
    const auto status = throttle_status_ ? throttle_status_->number() : std::nullopt;
    if (status.value_or(0) == 0) {
        return status ? std::optional{Throttles{}} : std::nullopt;
    }
    Throttles throttles;
    for (const auto& [name, throttle] : kIntelReasons) {
        throttles[throttle] |= read_number(throttle_stem_ + std::string{name}).value_or(0) != 0;
    }
    throttles[Throttle::other] = throttles == Throttles{};
    return throttles;
}

void SysfsProbe::read_metrics(SensorValues& values) {
    KeptFile::Page page;
    const auto metrics =
        metrics_ ? parse_gpu_metrics(bytes_of(metrics_->read(page))) : std::nullopt;
    if (!metrics) {
        return;
    }
    for (const Sensor sensor : kEvery<Sensor>) {
        values.offer(sensor, metrics->values[sensor]);
    }
    values.throttles = metrics->throttles;
    const auto& counts = metrics->throttle_counts;
    if (const auto before = std::exchange(throttle_counts_, counts); before && counts) {
        Throttles& throttles = values.throttles.emplace();
        for (const Throttle reason : kEvery<Throttle>) {
            throttles[reason] = (*counts)[reason] > (*before)[reason];
        }
    }
}

void SysfsProbe::read_sensors(Timestamp now, SensorValues& values) {
    const Duration period = now - std::exchange(last_read_, now);
    steady_period_ =
        std::clamp(kReadingsOfSteadyValue * period, kShortestSteadyPeriod, kLongestSteadyPeriod);
    for (File& file : files_) {
        if (!values.values[file.kind->sensor]) {
            read(file, now, values);
        }
    }
    values.throttles = read_intel_throttles();
    read_metrics(values);
}

}  // namespace

std::unique_ptr<GpuProbe> make_sysfs_probe(const GpuDevice& gpu) {
    auto probe = std::make_unique<SysfsProbe>(gpu);
    return !gpu.folder.empty() && probe->has_files() ? std::move(probe) : nullptr;
}

}  // namespace ringside
