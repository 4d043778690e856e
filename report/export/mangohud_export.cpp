// Frames in the format of MangoHud's logs. A cell whose value is not known is left empty, where
// MangoHud itself writes a zero.
#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "query/summary/interval_cutter.h"
#include "report/export/export.h"
#include "timeline/timeline.h"

namespace ringside {
namespace {

constexpr Duration kLogLoadPeriod = 500ms;  // MangoHud's own.
constexpr Duration kLogSensorPeriod = 100ms;
constexpr double kGibibytesInByte = 1.0 / (1 << 30);

// Values that each tell of the time up to their own.
class LoggedSeries {
public:
    void add(Timestamp time, std::optional<double> value) { values_.try_emplace(time, value); }

    // From the first reading after `time` or, at the end, from the last before it.
    [[nodiscard]] std::string cell(Timestamp time, double scale = 1) const {
        if (values_.empty()) {
            return "";
        }
        const auto after = values_.lower_bound(time);
        const auto& [read, value] = after == values_.end() ? *values_.rbegin() : *after;
        const bool is_near = std::chrono::abs(read - time) <= kStaleAfter;
        return value && is_near ? fmt::format("{:g}", *value * scale) : "";
    }

    // For a value that is told only when it changes: from the last reading before `time`.
    [[nodiscard]] std::string level(Timestamp time, double scale) const {
        const auto after = values_.upper_bound(time);
        return after == values_.begin() ? "" : cell(std::prev(after)->first, scale);
    }

private:
    std::map<Timestamp, std::optional<double>> values_;
};

// Readers split a line at each comma, and a spreadsheet runs a cell that starts like a formula.
std::string log_cell_of(std::string_view text) {
    std::string cell = printable(text);
    std::erase_if(cell, [](char letter) { return letter == ',' || letter == '"'; });
    return cell.erase(0, cell.find_first_not_of("=+-@ "));
}

class MangoHudExport final : public Export {
public:
    MangoHudExport(Timeline& timeline, Writer write)
        : model_(timeline.model()),
          write_(std::move(write)),
          subscriptions_{timeline.on_frame(
                             [this](StreamHandle stream, const Frame& frame,
                                    const Explanation* /*stutter*/) { add_frame(stream, frame); }),
                         timeline.every(kLogLoadPeriod, [this] { read_load(); }),
                         timeline.every(kLogSensorPeriod, [this] { read_sensors(); })} {}

    // A log is of one window: the workload's, or else the one with the most frames.
    Result<> finish() override;

private:
    struct Row {
        Interval interval;
        std::optional<Duration> gpu;
    };

    struct Log {
        Pid pid = kNoPid;
        std::vector<Row> rows{};
        std::pair<bool, std::int64_t> merit{};
    };

    struct GpuSeries {
        std::string name;
        std::string driver;
        EnumArray<Sensor, LoggedSeries> sensors;
        std::set<Pid> users;
    };

    void add_frame(StreamHandle stream, const Frame& frame);
    void read_load();
    void read_sensors();
    [[nodiscard]] const GpuSeries* gpu_of(Pid pid) const;
    [[nodiscard]] std::string graphics_cell(Pid pid, GraphicsTrait trait,
                                            const std::string& otherwise) const;
    [[nodiscard]] std::string machine_line(Pid pid, const GpuSeries& gpu) const;
    [[nodiscard]] std::string line_of(const Row& row, Timestamp start, const GpuSeries& gpu,
                                      const LoggedSeries& resident) const;

    const Model& model_;
    Writer write_;
    IntervalCutter cutter_{Detail::totals};
    std::map<StreamHandle, Log> logs_;
    LoggedSeries cpu_load_;
    EnumArray<SystemSensor, LoggedSeries> system_;
    std::map<std::string, GpuSeries> gpus_;  // By their devices.
    std::map<Pid, LoggedSeries> resident_;
    std::vector<Subscription> subscriptions_;
};

void MangoHudExport::add_frame(StreamHandle stream, const Frame& frame) {
    if (!frame.has_ended) {
        return;  // A row is a present.
    }
    const FrameStream& source = model_.streams[stream.index];
    Log& log = logs_[stream];
    log.pid = source.pid;
    log.merit = {source.in_workload, source.totals.presents};
    log.rows.push_back({frame.interval, frame.gpu});
}

// The share of all CPUs' time that was not idle. It is unknown if a gap hid half of that time.
void MangoHudExport::read_load() {
    const auto snapshots = cutter_.next(model_);
    if (!snapshots) {
        return;
    }
    const Summary summary = snapshots->summary();
    const Duration whole = summary.window.length() * std::ssize(summary.cpus);
    Duration known = whole;
    Duration idle{};
    for (const CpuSummary& cpu : summary.cpus) {
        known -= cpu.modes[Mode::unknown];
        idle += cpu.modes[Mode::idle];
    }
    std::optional<double> load;
    if (2 * known > whole) {
        load = 100 * seconds_of(known - idle) / seconds_of(known);
    }
    cpu_load_.add(summary.window.end, load);
}

void MangoHudExport::read_sensors() {
    for (const auto& [sensor, track] : model_.system.sensors()) {
        system_[sensor].add(track.read, track.latest);
    }
    for (const Gpu& gpu : model_.gpus.all()) {
        GpuSeries& series = gpus_[gpu.identity.device];
        series.name = gpu.identity.name;
        series.driver = gpu.identity.driver;
        for (const auto& [sensor, track] : gpu.sensors) {
            series.sensors[sensor].add(track.read, track.latest);
        }
        for (const auto& [pid, memory] : gpu.processes) {
            series.users.insert(pid);
        }
    }
    for (const ResidentReading& reading : model_.memory.latest_readings()) {
        const auto is_its = [&](StreamIndex index) {
            return model_.streams[index].pid == reading.pid;
        };
        if (std::ranges::any_of(model_.streams.indices(), is_its)) {
            resident_[reading.pid].add(reading.time, static_cast<double>(reading.resident_bytes));
        }
    }
}

// The only one, or the only one on which the process had memory. Otherwise null.
const MangoHudExport::GpuSeries* MangoHudExport::gpu_of(Pid pid) const {
    std::vector<const GpuSeries*> candidates;
    for (const auto& [device, gpu] : gpus_) {
        if (gpus_.size() == 1 || gpu.users.contains(pid)) {
            candidates.push_back(&gpu);
        }
    }
    return candidates.size() == 1 ? candidates.front() : nullptr;
}

// What the program's own graphics library has said, or else `otherwise`.
std::string MangoHudExport::graphics_cell(Pid pid, GraphicsTrait trait,
                                          const std::string& otherwise) const {
    for (const GraphicsDescribed& told : model_.run.graphics()) {
        if (told.pid == pid && told.trait == trait) {
            return log_cell_of(told.value);
        }
    }
    return log_cell_of(otherwise);
}

// The name of the distribution is not recorded.
std::string MangoHudExport::machine_line(Pid pid, const GpuSeries& gpu) const {
    const RunDescribed& run = model_.run.described();
    return fmt::format(",{},{},{},{},{},{}\n", log_cell_of(run.cpu),
                       graphics_cell(pid, GraphicsTrait::renderer, gpu.name),
                       run.memory_bytes > 0 ? std::to_string(run.memory_bytes / 1024) : "",
                       log_cell_of(run.kernel),
                       graphics_cell(pid, GraphicsTrait::driver, gpu.driver),
                       log_cell_of(model_.system.settings()[Setting::governor]));
}

std::string MangoHudExport::line_of(const Row& row, Timestamp start, const GpuSeries& gpu,
                                    const LoggedSeries& resident) const {
    const Timestamp end = row.interval.end;
    const double seconds = seconds_of(std::max(row.interval.length(), 1ns));
    const std::string gpu_load = row.gpu
                                     ? fmt::format("{:.0f}", 100 * seconds_of(*row.gpu) / seconds)
                                     : gpu.sensors[Sensor::load].cell(end);
    std::string line = fmt::format("{:.4f},{:.4f},", 1 / seconds, 1000 * seconds);
    for (const std::string& cell : {
             cpu_load_.cell(end),
             system_[SystemSensor::cpu_power].cell(end),
             gpu_load,
             system_[SystemSensor::cpu_temperature].cell(end),
             gpu.sensors[Sensor::temperature].cell(end),
             gpu.sensors[Sensor::clock].cell(end),
             gpu.sensors[Sensor::memory_clock].cell(end),
             gpu.sensors[Sensor::memory_used].cell(end, kGibibytesInByte),
             gpu.sensors[Sensor::power].cell(end),
             system_[SystemSensor::memory_used].cell(end, kGibibytesInByte),
             system_[SystemSensor::swap_used].cell(end, kGibibytesInByte),
             resident.level(end, kGibibytesInByte),
             system_[SystemSensor::cpu_clock].cell(end),
         }) {
        line += cell + ',';
    }
    return line + fmt::format("{}\n", (end - start).count());
}

Result<> MangoHudExport::finish() {
    if (logs_.empty()) {
        return fail("the recording has no frames; record it beside a program that presents");
    }
    read_load();
    read_sensors();
    const Log& log = std::ranges::max_element(logs_, {}, [](const auto& entry) {
                         return entry.second.merit;
                     })->second;
    const GpuSeries none{};
    const GpuSeries* found = gpu_of(log.pid);
    const GpuSeries& gpu = found != nullptr ? *found : none;
    write_("os,cpu,gpu,ram,kernel,driver,cpuscheduler\n" + machine_line(log.pid, gpu));
    write_(
        "fps,frametime,cpu_load,cpu_power,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,"
        "gpu_vram_used,gpu_power,ram_used,swap_used,process_rss,cpu_mhz,elapsed\n");
    for (const Row& row : log.rows) {
        write_(line_of(row, log.rows.front().interval.start, gpu, resident_[log.pid]));
    }
    return {};
}

}  // namespace

std::unique_ptr<Export> start_mangohud_export(Timeline& timeline, ExportRequest request) {
    return std::make_unique<MangoHudExport>(timeline, std::move(request.write));
}

}  // namespace ringside
