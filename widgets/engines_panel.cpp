#include "widgets/panels.h"

namespace ringside {
namespace {

Texts legend_of(const GpuView& gpu, const View& view) {
    Texts legend;
    if (gpu.gpu) {
        const std::string& name = gpu.gpu->name.empty() ? gpu.gpu->driver : gpu.gpu->name;
        legend.push_back({name, theme::kText, Face::small});
        if (gpu.gpu->device != name) {
            legend.push_back(
                {gpu.gpu->device, theme::kMuted, Face::small, name.empty() ? 0.0F : 8.0F});
        }
    }
    if (gpu.engines_left_out > 0) {
        legend.push_back(
            {fmt::format("+{} quieter", gpu.engines_left_out), theme::kMuted, Face::small, 14});
    }
    for (const LegendEntry& user :
         gpu.engines.empty() ? std::vector<LegendEntry>{} : view.gpu_users) {
        legend.push_back(legend_entry(user.name, theme::domain_colour(user.slot)));
    }
    return legend;
}

Lane lane_of(const EngineLane& engine, const View& view) {
    Lane lane{.label = engine.name,
              .height = theme::kTallLaneHeight,
              .figure = {format_figure(engine.busy)}};
    for (const EngineLayer& layer : engine.layers) {
        lane.layers.push_back({&layer.busy, theme::domain_colour(layer.slot)});
    }
    show_gaps(lane, view.gaps[ChannelKind::gpu]);
    return lane;
}

void explain_no_engines(Canvas& canvas, const GpuView& gpu, const View& view) {
    if (gpu.gpu && !gpu.gpu->has_job_events) {
        canvas.unknown_lane("engines", "this driver has no gpu_scheduler events");
    } else if (const auto absence = absence_of(ChannelKind::gpu, view)) {
        canvas.unknown_lane("engines", *absence);
    } else if (!view.gpus.back().gpu) {
        canvas.unknown_lane("engines", "this kernel's events do not say which GPU ran a job");
    } else {
        canvas.lane({.label = "engines", .message = "no jobs so far"});
    }
}

}  // namespace

void draw_engines(Canvas& canvas, const View& view) {
    const int key = hotkey_of(Panel::engines);
    if (view.gpus.empty()) {
        canvas.heading({"GPU", key});
        canvas.unknown_lane("engines",
                            absence_of(ChannelKind::gpu, view).value_or("no GPU jobs seen"));
    }
    for (std::size_t index = 0; index < view.gpus.size(); ++index) {
        const GpuView& gpu = view.gpus[index];
        canvas.heading(
            {gpu.gpu ? fmt::format("GPU {}", index) : "GPU", key, legend_of(gpu, view), "busy"});
        for (const EngineLane& engine : gpu.engines) {
            canvas.lane(lane_of(engine, view));
        }
        if (gpu.engines.empty()) {
            explain_no_engines(canvas, gpu, view);
        }
    }
}

}  // namespace ringside
