#include "query/view/gpu_view_builder.h"

#include <algorithm>
#include <functional>

namespace ringside {
namespace {

Series scaled(Series series, double factor) {
    for (float& value : series) {
        value = static_cast<float>(value * factor);
    }
    return series;
}

Figure scaled(Figure figure, double factor) {
    return figure ? Figure{static_cast<float>(*figure * factor)} : figure;
}

class GpuViewBuilder {
public:
    GpuViewBuilder(View& view, const Model& model, const ColumnReader& reader,
                   const DomainRanking& ranking)
        : view_(view), model_(model), reader_(reader), ranking_(ranking) {}

    void add_gpus();
    void add_engines();
    void add_users();
    void add_displays();

private:
    [[nodiscard]] Figure rate(const History& ticks) const;
    [[nodiscard]] std::vector<MemoryHolder> holders_of(const Gpu& gpu) const;
    [[nodiscard]] std::map<std::size_t, Sums> busy_by_slot(EngineIndex engine) const;
    EngineLane engine_lane(EngineIndex index);
    GpuView& view_of(const std::string& device);

    View& view_;
    const Model& model_;
    const ColumnReader& reader_;
    const DomainRanking& ranking_;
    std::map<std::size_t, Figure> busy_of_slot_;  // kColourSlots stands for all the others.
};

Figure GpuViewBuilder::rate(const History& ticks) const {
    return scaled(reader_.figure(reader_.history(ticks), reader_.known_time(Quantity::gpu_jobs)),
                  1 / seconds_of(kSampleWeight));
}

std::vector<MemoryHolder> GpuViewBuilder::holders_of(const Gpu& gpu) const {
    std::vector<MemoryHolder> holders;
    for (const auto& [pid, process] : gpu.processes) {
        if (process.seen == gpu.processes_read || !view_.follows_present) {
            holders.push_back({process.name.empty() ? std::to_string(number(pid)) : process.name,
                               ranking_.slot_of(model_.domains.heir_of(process.domain)),
                               process.bytes + process.shared_bytes.value_or(0)});
        }
    }
    std::ranges::stable_sort(holders, std::greater{}, &MemoryHolder::bytes);
    return holders;
}

void GpuViewBuilder::add_gpus() {
    const Timestamp of_late = view_.follows_present ? view_.measured.end - kReadingLag : kTimeZero;
    for (const Gpu& gpu : model_.gpus.all()) {
        GpuView& shown = view_.gpus.emplace_back(GpuView{gpu.identity, gpu.state});
        for (const auto& [sensor, track] : gpu.sensors) {
            shown.sensors.emplace(sensor, read_sensor(view_, reader_, track, history_unit(sensor),
                                                      kSensors[sensor].is_level()));
        }
        shown.asleep = reader_.to_series(reader_.history(gpu.asleep_history));
        shown.throttled = reader_.to_series(reader_.history(gpu.throttled_history));
        std::ranges::copy_if(kEvery<Throttle>, std::back_inserter(shown.throttles),
                             [&](Throttle reason) { return gpu.last_throttled[reason] > of_late; });
        shown.holders = holders_of(gpu);
    }
}

std::map<std::size_t, Sums> GpuViewBuilder::busy_by_slot(EngineIndex engine) const {
    std::map<std::size_t, Sums> by_slot{{kColourSlots, reader_.engine(engine, std::nullopt)}};
    for (const DomainIndex index : model_.domains.indices()) {
        const ColourSlot slot = ranking_.slot_of(index);
        if (slot || model_.domains[index].engines.contains(engine)) {
            accumulate(
                by_slot.try_emplace(slot.value_or(kColourSlots), reader_.empty()).first->second,
                reader_.engine(engine, index));
        }
    }
    std::erase_if(by_slot, [](const auto& layer) { return total_of(layer.second) <= 0ns; });
    return by_slot;
}

EngineLane GpuViewBuilder::engine_lane(EngineIndex index) {
    const Engine& engine = model_.engines[index];
    const bool is_polled = engine.quality == Quality::polled;
    const Sums covered =
        is_polled ? reader_.history(engine.polled_history) : reader_.known_time(Quantity::gpu_jobs);
    const double share = 1 / static_cast<double>(engine.capacity);
    EngineLane lane{engine.name, engine.quality, engine.capacity};
    lane.key = engine_key(engine.device, engine.name);
    Sums busy = reader_.empty();
    for (const auto& [slot, sums] : busy_by_slot(index)) {
        accumulate(busy, sums);
        lane.layers.push_back(
            {slot < kColourSlots ? slot : ColourSlot{}, scaled(reader_.to_series(sums), share)});
        busy_of_slot_[slot] =
            busy_of_slot_[slot].value_or(0) + reader_.figure(sums, covered).value_or(0);
    }
    lane.unread = is_polled ? reader_.unread(covered) : Series{};
    lane.busy = engine.quality ? scaled(reader_.figure(busy, covered), share) : Figure{};
    lane.job_rate = engine.jobs_of({}) ? rate(engine.job_history) : Figure{};
    if (engine.has_stalls) {
        lane.event_wait = reader_.figure(reader_.history(engine.event_wait_history), covered);
        lane.semaphore_wait = reader_.figure(reader_.history(engine.semaphore_history), covered);
    }
    lane.average = static_cast<float>(reader_.average(busy) * share);
    return lane;
}

GpuView& GpuViewBuilder::view_of(const std::string& device) {
    const auto found = std::ranges::find_if(view_.gpus, [&](const GpuView& gpu) {
        return gpu.gpu ? gpu.gpu->device == device : device.empty();
    });
    if (found != view_.gpus.end()) {
        return *found;
    }
    return view_.gpus.emplace_back(
        GpuView{device.empty() ? std::nullopt : std::optional{GpuFound{device}}});
}

void GpuViewBuilder::add_engines() {
    for (std::size_t position = 0; position < model_.engines.all().size(); ++position) {
        if (const auto index = static_cast<EngineIndex>(position); model_.engines[index].exists()) {
            view_of(model_.engines[index].device).engines.push_back(engine_lane(index));
        }
    }
    for (GpuView& gpu : view_.gpus) {
        std::ranges::stable_sort(gpu.engines, std::greater{}, &EngineLane::average);
        const std::size_t shown = std::min(gpu.engines.size(), kEngineLaneLimit);
        gpu.average = shown > 0 ? gpu.engines.front().average : 0;
        gpu.engines_left_out = gpu.engines.size() - shown;
        gpu.engines.resize(shown);
        std::ranges::stable_sort(gpu.engines, {}, &EngineLane::name);
    }
}

void GpuViewBuilder::add_users() {
    const Sums covered = reader_.known_time(Quantity::gpu_waits);
    for (const DomainIndex index : ranking_.rows()) {
        const Domain& domain = model_.domains[index];
        const ColourSlot slot = ranking_.slot_of(index);
        const auto busy = busy_of_slot_.find(slot.value_or(kColourSlots));
        const Sums blocked = reader_.domain_time(index, Charge::gpu_wait);
        const bool has_jobs = total_of(reader_.history(domain.gpu_jobs)) > 0ns;
        if (busy != busy_of_slot_.end() || has_jobs || total_of(blocked) > 0ns) {
            view_.gpu_users.push_back(
                {domain.name, slot, busy == busy_of_slot_.end() ? Figure{} : busy->second,
                 has_jobs ? rate(domain.gpu_jobs) : Figure{}, reader_.figure(blocked, covered)});
        }
    }
    if (const auto others = busy_of_slot_.find(kColourSlots); others != busy_of_slot_.end()) {
        view_.gpu_users.push_back({"(the rest)", {}, others->second});
    }
}

void GpuViewBuilder::add_displays() {
    for (const DisplayTrack& display : model_.displays.all()) {
        const DisplayTotals& totals = display.totals;
        const bool knows_flips = model_.displays.evidence().flips_of(totals).has_value();
        view_.displays.push_back(
            {display.crtc,
             totals.periods > 0 ? std::optional{totals.spanned / totals.periods} : std::nullopt,
             scaled(reader_.to_series(reader_.history(display.flip_history)),
                    1 / seconds_of(kSampleWeight)),
             knows_flips ? rate(display.flip_history) : Figure{}});
    }
    std::ranges::stable_sort(view_.displays, {}, &DisplayLane::crtc);
}

void put_busiest_first(std::vector<GpuView>& gpus, std::vector<std::string>& order) {
    const auto device_of = [](const GpuView& gpu) { return gpu.gpu ? gpu.gpu->device : ""; };
    std::ranges::stable_sort(
        gpus, {}, [&](const GpuView& gpu) { return std::ranges::find(order, device_of(gpu)); });
    keep_busiest_first(gpus, &GpuView::average);
    order.resize(gpus.size());
    std::ranges::transform(gpus, order.begin(), device_of);
}

}  // namespace

void add_gpu_views(View& view, const Model& model, const ColumnReader& reader,
                   const DomainRanking& ranking, std::vector<std::string>& order) {
    GpuViewBuilder builder{view, model, reader, ranking};
    builder.add_gpus();
    builder.add_engines();
    builder.add_users();
    builder.add_displays();
    put_busiest_first(view.gpus, order);
}

}  // namespace ringside
