#include <algorithm>

#include "base/text.h"
#include "widgets/canvas/hud_state.h"
#include "widgets/panels/panels.h"

namespace ringside {
namespace {

// Of more GPUs than this, the quieter ones get one lane each.
constexpr std::size_t kDetailedGpus = 2;
constexpr std::size_t kHoldersShown = 3;
constexpr std::array kDrawnSensors{Sensor::clock, Sensor::power, Sensor::temperature,
                                   Sensor::memory_used, Sensor::shared_memory_used};
constexpr std::array kListedSensors{Sensor::requested_clock,
                                    Sensor::idle_residency,
                                    Sensor::interrupts,
                                    Sensor::package_power,
                                    Sensor::power_limit,
                                    Sensor::hotspot_temperature,
                                    Sensor::fan,
                                    Sensor::pcie_sent,
                                    Sensor::pcie_received,
                                    Sensor::nvlink_sent,
                                    Sensor::nvlink_received};
constexpr std::array kErrorSensors{Sensor::corrected_errors, Sensor::uncorrected_errors,
                                   Sensor::xid_errors, Sensor::last_xid};

std::string format_rate(Figure rate) {
    return rate ? fmt::format("{:.0f}/s", *rate) : "";
}

std::string corner_of(const EngineLane& engine) {
    std::string corner;
    if (engine.quality && engine.quality != Quality::traced) {
        corner = engine.quality == Quality::polled ? "polled" : "in flight";
    }
    corner += engine.capacity > 1 ? fmt::format(" ×{}", engine.capacity) : "";
    if (engine.event_wait > 0.005F || engine.semaphore_wait > 0.005F) {
        corner += fmt::format(", wait {}, sema {}", format_figure(engine.event_wait),
                              format_figure(engine.semaphore_wait));
    }
    return corner;
}

Lane engine_lane(const EngineLane& engine, const View& view) {
    Lane lane{.label = engine.name,
              .corner = corner_of(engine),
              .figure = {format_figure(engine.busy)},
              .second_figure = {engine.job_rate ? fmt::format("{:.0f}", *engine.job_rate) : "",
                                theme::kFaint, Face::small},
              .key = engine.key};
    for (const EngineLayer& layer : engine.layers) {
        lane.layers.push_back(domain_layer(layer.busy, layer.slot, view));
    }
    if (!engine.quality) {
        hatch_where(lane, Series(view.grid.columns, 1),
                    "these events count jobs, and do not time them");
    } else if (engine.quality == Quality::polled) {
        hatch_where(lane, engine.unread, "not read");
    } else {
        show_gaps(lane, view.gaps[ChannelKind::gpu]);
    }
    return lane;
}

// The sensor whose highest value fills this one's lane.
Sensor scale_of(Sensor sensor) {
    if (sensor == Sensor::shared_memory_used) {
        return Sensor::shared_memory_total;
    }
    return sensor == Sensor::memory_used ? Sensor::memory_total : sensor;
}

Lane sensor_lane(Sensor sensor, const SensorLane& readings, const GpuView& gpu) {
    const auto size = gpu.sensors.find(scale_of(sensor));
    const Series& tallest = size == gpu.sensors.end() ? readings.values : size->second.values;
    Lane lane = lane_of_readings(kSensors[sensor].label, readings, kSensors[sensor].unit,
                                 std::max(std::ranges::max(tallest), 1.0F));
    hatch_where(lane, readings.unread, has_any(gpu.asleep) ? "asleep" : "not read");
    return lane;
}

// A count of zero is left out.
void list_sensors(Canvas& canvas, const GpuView& gpu, std::span<const Sensor> sensors,
                  Colour colour) {
    std::vector<std::string> facts;
    for (const Sensor sensor : sensors) {
        const auto found = gpu.sensors.find(sensor);
        const auto latest = found == gpu.sensors.end() ? std::nullopt : found->second.latest;
        if (latest && (*latest != 0 || kSensors[sensor].kind != SensorKind::count)) {
            facts.push_back(
                fmt::format("{} {}", kSensors[sensor].label, format_sensor(sensor, *latest)));
        }
    }
    if (!facts.empty()) {
        canvas.paragraph(list_names(facts, std::identity{}), colour);
    }
}

void draw_sensors(Canvas& canvas, const GpuView& gpu) {
    for (const Sensor sensor : kDrawnSensors) {
        if (const auto found = gpu.sensors.find(sensor); found != gpu.sensors.end()) {
            canvas.lane(sensor_lane(sensor, found->second, gpu));
        }
    }
    if (has_any(gpu.throttled)) {
        const auto name = [](Throttle reason) { return kThrottleNames[reason]; };
        canvas.lane({.label = "throttled",
                     .height = theme::kThinLaneHeight,
                     .layers = {{&gpu.throttled, theme::kAlert, true}},
                     .second_figure = {shorten(list_names(gpu.throttles, name), 12), theme::kAlert,
                                       Face::small}});
    }
    list_sensors(canvas, gpu, kListedSensors, theme::kMuted);
}

void draw_holders(Canvas& canvas, const GpuView& gpu) {
    Texts texts;
    for (const MemoryHolder& holder :
         std::span{gpu.holders}.first(std::min(gpu.holders.size(), kHoldersShown))) {
        texts.push_back(legend_entry(fmt::format("{} {}", shorten(printable(holder.name), 12),
                                                 format_bytes(static_cast<double>(holder.bytes))),
                                     theme::domain_colour(holder.slot)));
    }
    if (!texts.empty()) {
        canvas.row("memory of", texts);
    }
}

std::string why_no_engines(const GpuView& gpu, const View& view) {
    if (gpu.state.value_or(PowerState::awake) != PowerState::awake) {
        return describe_sensors(gpu);
    }
    const std::string device = gpu.gpu ? gpu.gpu->device : "";
    for (const SourceStatus& source : view.health.sources) {
        if (source.state == Availability::unavailable && source.name.ends_with(":" + device)) {
            return source.reason;
        }
    }
    if (gpu.gpu && gpu.gpu->is_polled) {
        return "no client has told of any so far";
    }
    return absence_of(ChannelKind::gpu, view).value_or("no jobs so far");
}

void draw_gpu(Canvas& canvas, const GpuView& gpu, std::size_t rank, const View& view) {
    Texts legend;
    if (gpu.gpu) {
        const std::string name = name_of(*gpu.gpu);
        legend = {{name, theme::kText, Face::small},
                  {gpu.gpu->device == name ? "" : gpu.gpu->device, theme::kMuted, Face::small, 8}};
    }
    if (gpu.engines_left_out > 0) {
        legend.push_back(
            {fmt::format("+{} quieter", gpu.engines_left_out), theme::kMuted, Face::small, 14});
    }
    if (gpu.state == PowerState::asleep) {
        legend.push_back({"asleep", theme::kNotice, Face::small, 14});
    }
    const bool counts_jobs = std::ranges::any_of(
        gpu.engines, [](const EngineLane& engine) { return engine.job_rate.has_value(); });
    canvas.heading({"GPU", hotkey_of(Panel::engines), legend, "busy", counts_jobs ? "job/s" : ""});
    for (const EngineLane& engine : gpu.engines) {
        canvas.lane(engine_lane(engine, view));
        for (const JobLane& jobs : engine.jobs) {
            canvas.lane({.label = " " + jobs.label,
                         .height = theme::kThinLaneHeight,
                         .second_figure = {fmt::format("{} jobs", jobs.jobs.size()), theme::kFaint,
                                           Face::small},
                         .key = "jobs " + jobs.label,
                         .jobs = &jobs});
        }
    }
    if (gpu.engines.empty()) {
        canvas.unknown_lane("engines", why_no_engines(gpu, view));
    }
    if (rank == 0) {
        draw_sensors(canvas, gpu);
    } else if (!gpu.sensors.empty()) {
        canvas.row("sensors", {{describe_sensors(gpu), theme::kMuted, Face::small}});
    }
    list_sensors(canvas, gpu, kErrorSensors, theme::kAlert);
    draw_holders(canvas, gpu);
}

void draw_gpu_briefly(Canvas& canvas, const GpuView& gpu, const View& view) {
    const std::string label = gpu.gpu ? gpu.gpu->device : "GPU";
    if (gpu.engines.empty()) {
        canvas.unknown_lane(label, why_no_engines(gpu, view));
        return;
    }
    Lane lane = engine_lane(*std::ranges::max_element(gpu.engines, {}, &EngineLane::average), view);
    lane.corner = std::exchange(lane.label, label) + "  " + describe_sensors(gpu);
    canvas.lane(lane);
    list_sensors(canvas, gpu, kErrorSensors, theme::kAlert);
}

void draw_users(Canvas& canvas, const View& view) {
    for (const GpuUser& user : view.gpu_users) {
        Texts texts{legend_entry(fmt::format("{:<20}", shorten(printable(user.name), 20)),
                                 theme::domain_colour(user.slot))};
        const auto add = [&](Figure figure, const std::string& text) {
            if (figure) {
                texts.push_back({text, theme::kMuted, Face::small, 14});
            }
        };
        add(user.busy, fmt::format("busy {:>4}", format_figure(user.busy)));
        add(user.job_rate, fmt::format("jobs {:>6}", format_rate(user.job_rate)));
        add(user.blocked, fmt::format("blocked {:>4}", format_figure(user.blocked)));
        canvas.row(&user == &view.gpu_users.front() ? "used by" : "", texts);
    }
}

void draw_display(Canvas& canvas, const DisplayLane& display) {
    const std::string label = fmt::format("display {}", display.crtc);
    const std::string refresh =
        display.period ? fmt::format("{:.1f} Hz", 1 / seconds_of(*display.period)) : "";
    if (!display.flips) {
        canvas.row(label, {{refresh, theme::kMuted, Face::small}});
        return;
    }
    canvas.lane(
        {.label = label,
         .height = theme::kThinLaneHeight,
         .layers = {{&display.flip_rate, theme::kSensor}},
         .full = std::max(std::ranges::max(display.flip_rate), 1.0F),
         .corner = refresh,
         .second_figure = {"flips " + format_rate(display.flips), theme::kText, Face::small},
         .describe = format_rate});
}

// The first two engines of the busiest GPU, and its sensors in the heading.
void draw_busiest_gpu_alone(Canvas& canvas, const View& view) {
    constexpr std::size_t kEnginesShown = 2;
    const GpuView& gpu = view.gpus.front();
    Texts legend{{describe_sensors(gpu), theme::kText, Face::small},
                 {gpu.gpu ? name_of(*gpu.gpu) : "", theme::kMuted, Face::small, 14}};
    if (!gpu.throttles.empty()) {
        legend.insert(legend.begin() + 1, {"throttled", theme::kAlert, Face::small, 14});
    }
    std::erase_if(legend, [](const Text& text) { return text.text.empty(); });
    canvas.heading({"GPU", hotkey_of(Panel::engines), legend, "busy"});
    for (const EngineLane& engine :
         std::span{gpu.engines}.first(std::min(gpu.engines.size(), kEnginesShown))) {
        Lane lane = engine_lane(engine, view);
        lane.height = theme::kThinLaneHeight;
        lane.second_figure = {};
        canvas.lane(lane);
    }
    if (gpu.engines.empty()) {
        canvas.unknown_lane("engines", shorten(why_no_engines(gpu, view), 60));
    }
}

}  // namespace

void draw_engines(Canvas& canvas, const View& view) {
    const HudState& state = canvas.state();
    if (state.is_brief && !view.gpus.empty()) {
        draw_busiest_gpu_alone(canvas, view);
        return;
    }
    if (view.gpus.empty() && (!state.is_brief || state.is_new)) {
        canvas.heading({"GPU", hotkey_of(Panel::engines)});
        canvas.unknown_lane("engines",
                            absence_of(ChannelKind::gpu, view).value_or("no GPU jobs seen"));
    }
    for (std::size_t rank = 0; rank < view.gpus.size(); ++rank) {
        if (rank < kDetailedGpus) {
            draw_gpu(canvas, view.gpus[rank], rank, view);
        } else {
            canvas.skip(rank == kDetailedGpus ? theme::kSectionGap : 0);
            draw_gpu_briefly(canvas, view.gpus[rank], view);
        }
    }
    for (const DisplayLane& display : view.displays) {
        draw_display(canvas, display);
    }
    draw_users(canvas, view);
}

}  // namespace ringside
