// Frames in the format of MangoHud's logs. A cell whose value is not known is left empty.
#include <algorithm>

#include "base/text.h"
#include "report/export/export.h"
#include "timeline/timeline.h"

namespace ringside {
namespace {

class MangoHudExport final : public Export {
public:
    MangoHudExport(Timeline& timeline, Writer write)
        : model_(timeline.model()),
          write_(std::move(write)),
          subscription_(timeline.on_frame(
              [this](StreamHandle stream, const Frame& frame, const Explanation* /*stutter*/) {
                  add_row(stream, frame);
              })) {}

    // A log is of one window: the workload's, or else the one with the most frames.
    Result<> finish() override;

private:
    struct Log {
        Timestamp start;
        std::string rows{};
        std::pair<bool, std::int64_t> merit{};
    };

    void add_row(StreamHandle stream, const Frame& frame);

    const Model& model_;
    Writer write_;
    std::map<StreamHandle, Log> logs_;
    Subscription subscription_;
};

void MangoHudExport::add_row(StreamHandle stream, const Frame& frame) {
    if (!frame.has_ended) {
        return;  // A row is a present.
    }
    // With several GPUs it is not known whose sensors are meant.
    const auto& gpus = model_.gpus.all();
    const auto sensor = [&](Sensor kind, double scale = 1) {
        return gpus.size() == 1 && gpus[0].sensors.contains(kind)
                   ? fmt::format("{:g}", gpus[0].sensors.at(kind).latest * scale)
                   : "";
    };
    const double seconds = seconds_of(std::max(frame.interval.length(), 1ns));
    const std::string load = frame.gpu
                                 ? fmt::format("{:.0f}", 100 * seconds_of(*frame.gpu) / seconds)
                                 : sensor(Sensor::load);
    Log& log = logs_.try_emplace(stream, Log{frame.interval.start}).first->second;
    log.merit = {model_.streams[stream.index].in_workload,
                 model_.streams[stream.index].totals.presents};
    log.rows +=
        fmt::format("{:.4f},{:.4f},,,{},,{},{},{},{},{},,,,,{}\n", 1 / seconds, 1000 * seconds,
                    load, sensor(Sensor::temperature), sensor(Sensor::clock),
                    sensor(Sensor::memory_clock), sensor(Sensor::memory_used, 1.0 / (1 << 30)),
                    sensor(Sensor::power), (frame.interval.end - log.start).count());
}

Result<> MangoHudExport::finish() {
    if (logs_.empty()) {
        return fail("the recording has no frames; record it beside a program that presents");
    }
    const auto chosen =
        std::ranges::max_element(logs_, {}, [](const auto& log) { return log.second.merit; });
    std::string gpu =
        model_.gpus.all().size() == 1 ? printable(model_.gpus.all()[0].identity.name) : "";
    std::erase_if(gpu, [](char letter) { return std::string_view{",\"=+@"}.contains(letter); });
    write_(fmt::format(
        "os,cpu,gpu,ram,kernel,driver,cpuscheduler\n,,{},,,,\n"
        "fps,frametime,cpu_load,cpu_power,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,"
        "gpu_vram_used,gpu_power,ram_used,swap_used,process_rss,cpu_mhz,elapsed\n{}",
        gpu, chosen->second.rows));
    return {};
}

}  // namespace

std::unique_ptr<Export> start_mangohud_export(Timeline& timeline, ExportRequest request) {
    return std::make_unique<MangoHudExport>(timeline, std::move(request.write));
}

}  // namespace ringside
