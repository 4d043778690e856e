#include "timeline/gpu/gpus.h"

#include <algorithm>

#include "timeline/store/identity.h"

namespace ringside {

Gpu* Gpus::find(std::string_view device) {
    const auto found = std::ranges::find_if(
        gpus_, [device](const Gpu& gpu) { return gpu.identity.device == device; });
    return found == gpus_.end() ? nullptr : &*found;
}

void Gpus::apply(const GpuFound& event) {
    if (Gpu* known = find(event.device)) {
        known->identity = event;
    } else if (parts_.limits.request_room(Limit::gpus, gpus_.size())) {
        gpus_.push_back({.identity = event,
                         .asleep_history = History{shape_},
                         .throttled_history = History{shape_}});
    }
}

void Gpus::apply(const SensorReading& event) {
    Gpu* gpu = find(event.device);
    const Interval inside = event.interval.within(parts_.window.bounds());
    if (gpu == nullptr || inside.empty()) {
        return;
    }
    if (!gpu->sensors.contains(event.sensor)) {
        gpu->sensors[event.sensor] = {.history = History{shape_}, .covered = History{shape_}};
    }
    gpu->sensors[event.sensor].add(inside, event.value, history_unit(event.sensor));
}

void Gpus::apply(const ThrottleReading& event) {
    Gpu* gpu = find(event.device);
    const Interval inside = event.interval.within(parts_.window.bounds());
    if (gpu == nullptr || inside.empty()) {
        return;
    }
    gpu->throttles_read = inside.end;
    for (const Throttle reason : kEvery<Throttle>) {
        if (event.reasons[reason]) {
            gpu->last_throttled[reason] = inside.end;
        }
    }
    if (event.reasons != Throttles{}) {
        gpu->throttled_history.add(Spread::solid(inside));
    }
}

void Gpus::apply(const PowerReading& event) {
    Gpu* gpu = find(event.device);
    if (gpu == nullptr || event.interval.start > parts_.window.bounds().end) {
        return;
    }
    gpu->state = event.state;
    if (const Interval inside = event.interval.within(parts_.window.bounds());
        event.state == PowerState::asleep && !inside.empty()) {
        gpu->asleep += inside.length();
        gpu->asleep_history.add(Spread::solid(inside));
    }
}

void Gpus::apply(const MemoryReading& event) {
    Gpu* gpu = find(event.device);
    if (gpu == nullptr || !parts_.window.contains(event.time)) {
        return;
    }
    gpu->processes_read = event.time;
    const ThreadIndex index = parts_.census.main_thread(event.pid);
    if (index == kNoThread) {
        return;
    }
    gpu->processes[event.pid] = {
        parts_.threads[index].name, parts_.domains.handle_of(parts_.threads[index].domain),
        event.bytes, known_if(event.has_shared, event.shared_bytes), event.time};
    if (gpu->processes.size() > kLimits[Limit::gpu_processes].size) {
        ++parts_.limits[Limit::gpu_processes];
        gpu->processes.erase(std::ranges::min_element(
            gpu->processes, {}, [](const auto& process) { return process.second.seen; }));
    }
}

Gpus::Match Gpus::match(EngineName name) const {
    Match match{name.device};
    int candidates = 0;
    for (const Gpu& gpu : gpus_) {
        const GpuFound& found = gpu.identity;
        const bool fits_driver =
            name.driver.empty() ? found.may_own_rings : found.driver == name.driver;
        if (name.device.empty() ? fits_driver
                                : found.card == name.device || found.device == name.device) {
            match = {++candidates == 1 ? std::string_view{found.device} : "", candidates > 1,
                     found.is_polled && (candidates == 1 || match.is_polled)};
        }
    }
    return match;
}

}  // namespace ringside
