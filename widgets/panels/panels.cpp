#include "widgets/panels/panels.h"

#include <algorithm>

namespace ringside {

bool has_any(const Series& series) {
    return std::ranges::any_of(series, [](float value) { return value > 0; });
}

Layer domain_layer(const Series& values, ColourSlot slot, const View& view) {
    const auto domain = std::ranges::find(view.domains, slot, &DomainLane::slot);
    return {&values, theme::domain_colour(slot), false,
            domain == view.domains.end() ? "others" : domain->name};
}

Lane lane_of_readings(std::string_view label, const SensorLane& readings, std::string_view unit,
                      float full) {
    return {.label = std::string{label},
            .height = theme::kThinLaneHeight,
            .layers = {{&readings.values, theme::kSensor}},
            .full = full,
            .second_figure = {readings.latest ? format_with_unit(*readings.latest, unit)
                                              : format_figure({}),
                              theme::kText, Face::small},
            .describe = [unit](float value) { return format_with_unit(value, unit); }};
}

void show_gaps(Lane& lane, const GapView& gaps) {
    constexpr auto kReasons =
        names_of<GapReason>({"lost", "paused", "not recorded", "shed: too many events", "offline"});
    if (!has_any(gaps.share)) {
        return;
    }
    lane.hatched.resize(gaps.share.size());
    for (std::size_t column = 0; column < gaps.share.size(); ++column) {
        lane.hatched[column] = lane.hatched[column] || gaps.share[column] > 0;
    }
    lane.message = kReasons[gaps.latest_reason];
}

void hatch_where(Lane& lane, const Series& share, std::string_view reason) {
    if (has_any(share)) {
        show_gaps(lane, {share});
        lane.message = reason;
    }
}

Figure mean_load_of_cpus(const View& view) {
    Figure mean;
    for (const CpuLane& cpu : view.cpus) {
        if (cpu.busy) {
            mean = mean.value_or(0) + *cpu.busy / static_cast<float>(view.cpus.size());
        }
    }
    return mean;
}

Figure busiest_engine_of(const GpuView& gpu) {
    Figure most;
    for (const EngineLane& engine : gpu.engines) {
        most = std::max(most, engine.busy);
    }
    const auto load = gpu.sensors.find(Sensor::load);
    if (most || load == gpu.sensors.end()) {
        return most;
    }
    const std::optional<double> percent = load->second.latest;
    return percent ? Figure{*percent / 100} : std::nullopt;
}

std::optional<std::string> absence_of(ChannelKind channel, const View& view) {
    const auto& sources = view.health.sources;
    const auto source = std::ranges::find(sources, kChannelNames[channel], &SourceStatus::name);
    if (source == sources.end() || source->state == Availability::on) {
        return std::nullopt;
    }
    return source->reason;
}

}  // namespace ringside
