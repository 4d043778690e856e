#include "timeline/explain/circumstances.h"

#include <optional>

namespace ringside {
namespace {

constexpr Duration kLevelsKept = 8s;
constexpr Duration kTimeBefore = 3s;
constexpr std::size_t kMostSeries = 1024;
constexpr std::size_t kMostLevels = 256;
constexpr double kFallenClock = 0.85;  // Of what it was.
constexpr double kFullMemory = 0.95;

std::optional<double> mean_level(const auto& levels, Interval interval) {
    double sum = 0;
    int count = 0;
    for (const auto& [time, value] : levels) {
        if (time > interval.start && time <= interval.end) {
            sum += value;
            ++count;
        }
    }
    return count == 0 ? std::nullopt : std::optional{sum / count};
}

bool bears_on(Change change, Cause cause) {
    if (change == Change::video_memory_full) {
        return true;
    }
    const bool is_of_gpu = change == Change::gpu_clock || change == Change::gpu_throttled;
    return is_of_gpu ? cause == Cause::gpu_bound || cause == Cause::gpu_contended
                     : cause == Cause::cpu_bound || cause == Cause::blocked;
}

// A GPU under load is often at its power limit all along, so only a change counts.
bool has_changed(Change change, double before, double after) {
    if (change == Change::cpu_clock || change == Change::gpu_clock) {
        return after < kFallenClock * before;
    }
    return change == Change::video_memory_full ? after >= kFullMemory : after - before >= 0.25;
}

}  // namespace

void Circumstances::keep(const Key& key, Level level) {
    if (levels_.size() >= kMostSeries && !levels_.contains(key)) {
        return;
    }
    std::deque<Level>& levels = levels_[key];
    levels.push_back(level);
    while (levels.front().time < level.time - kLevelsKept || levels.size() > kMostLevels) {
        levels.pop_front();
    }
}

void Circumstances::apply(const SystemReading& event) {
    if (event.sensor == SystemSensor::cpu_clock) {
        keep({Change::cpu_clock, ""}, {event.interval.end, event.value});
    } else if (event.sensor == SystemSensor::cpu_throttled) {
        keep({Change::cpu_throttled, ""}, {event.interval.end, event.value / 100});
    }
}

void Circumstances::apply(const SensorReading& event) {
    if (event.sensor == Sensor::clock) {
        keep({Change::gpu_clock, event.device}, {event.interval.end, event.value});
    } else if (event.sensor == Sensor::memory_total && video_memory_sizes_.size() < kMostSeries) {
        video_memory_sizes_[event.device] = event.value;
    } else if (const auto size = video_memory_sizes_.find(event.device);
               event.sensor == Sensor::memory_used && size != video_memory_sizes_.end() &&
               size->second > 0) {
        keep({Change::video_memory_full, event.device},
             {event.interval.end, event.value / size->second});
    }
}

void Circumstances::apply(const ThrottleReading& event) {
    keep({Change::gpu_throttled, event.device},
         {event.interval.end, event.reasons == Throttles{} ? 0.0 : 1.0});
}

std::vector<Circumstance> Circumstances::around(Timestamp start, Cause cause) const {
    std::vector<Circumstance> found;
    for (const auto& [key, levels] : levels_) {
        const auto before = mean_level(levels, {start - kTimeBefore, start});
        const auto after = mean_level(levels, {start, kNever});
        if (before && after && bears_on(key.first, cause) &&
            has_changed(key.first, *before, *after)) {
            found.push_back({key.first, key.second, *before, *after});
        }
    }
    return found;
}

bool has_moved_to_efficiency_cores(const Blame& slow, const std::deque<Blame>& normal) {
    Duration running{};
    Duration efficient{};
    for (const Blame& blame : normal) {
        running += blame.running;
        efficient += blame.on_efficiency_cores;
    }
    return 2 * slow.on_efficiency_cores > slow.running && 4 * efficient < running;
}

}  // namespace ringside
