#include "gpu/poll/nvml_mig.h"

#include <fmt/core.h>

#include <memory>

namespace ringside {
namespace {

void free_sample(const Nvml& nvml, std::optional<NvmlGpmSample> sample) {
    if (sample) {
        nvml.call("nvmlGpmSampleFree", *sample);
    }
}

std::optional<NvmlGpmSample> take_sample(NvmlGpu& gpu, unsigned instance) {
    NvmlGpmSample sample{};
    if (gpu.nvml.call("nvmlGpmSampleAlloc", &sample) != NvmlStatus::success) {
        return std::nullopt;
    }
    if (gpu.ask("nvmlGpmMigSampleGet", instance, sample)) {
        return sample;
    }
    free_sample(gpu.nvml, sample);
    return std::nullopt;
}

// In percent.
std::optional<double> load_between(const Nvml& nvml, NvmlGpmSample earlier, NvmlGpmSample later) {
    constexpr unsigned kGraphicsUse = 1;
    const auto query = std::make_unique<NvmlGpmQuery>();
    query->earlier = earlier;
    query->later = later;
    NvmlGpmMetric& metric = query->metrics.front();
    metric.id = kGraphicsUse;
    const bool is_known = nvml.call("nvmlGpmMetricsGet", query.get()) == NvmlStatus::success &&
                          metric.status == NvmlStatus::success && metric.value >= 0;
    return is_known ? std::optional{std::min(metric.value, 100.0)} : std::nullopt;
}

}  // namespace

// Instances come and go, and their handles with them.
std::map<unsigned, MigInstances::Handles> MigInstances::list(NvmlGpu& gpu) {
    constexpr unsigned kMost = 64;
    std::map<unsigned, Handles> found;
    const unsigned slots = std::min(gpu.get("nvmlDeviceGetMaxMigDeviceCount").value_or(0), kMost);
    for (unsigned slot = 0; slot < slots; ++slot) {
        if (const auto handle = gpu.get<NvmlDevice>("nvmlDeviceGetMigDeviceHandleByIndex", slot)) {
            if (const auto id = NvmlGpu{gpu.nvml, *handle}.get("nvmlDeviceGetGpuInstanceId")) {
                found[*id].push_back(*handle);
            }
        }
    }
    return found;
}

void MigInstances::read_memory(Nvml& nvml, const Handles& handles, const Instance& instance,
                               Timestamp now, Notes& notes) const {
    const std::string& device = instance.identity.device;
    const Interval interval{instance.read, now};
    if (const auto memory = NvmlGpu{nvml, handles.front()}.memory(); memory && !interval.empty()) {
        notes.emplace_back(SensorReading{interval, device, Sensor::memory_used,
                                         static_cast<double>(memory->used)});
        notes.emplace_back(SensorReading{interval, device, Sensor::memory_total,
                                         static_cast<double>(memory->total)});
    }
    for (const NvmlDevice handle : handles) {
        const auto processes =
            knows_pids_ ? NvmlGpu{nvml, handle}.memory_of_processes() : std::nullopt;
        if (processes) {
            notes.emplace_back(MemoryReading{now, device});
            for (const auto& [pid, held] : *processes) {
                notes.emplace_back(MemoryReading{now, device, pid, held.own});
            }
        }
    }
}

void MigInstances::read_load(NvmlGpu& gpu, unsigned id, Instance& instance, Timestamp now,
                             Notes& notes) {
    const std::string& device = instance.identity.device;
    const auto later = take_sample(gpu, id);
    const auto earlier = std::exchange(instance.sample, later);
    const Interval interval{instance.read, now};
    if (const auto load =
            earlier && later ? load_between(gpu.nvml, *earlier, *later) : std::nullopt) {
        notes.emplace_back(
            EngineReading{interval, device, "graphics", 1,
                          std::chrono::round<Duration>(interval.length() * (*load / 100))});
    }
    free_sample(gpu.nvml, earlier);
    if (instance.has_load != later.has_value()) {
        instance.has_load = later.has_value();
        notes.emplace_back(
            SourceStatus{"nvml:" + device, later ? Availability::on : Availability::unavailable,
                         later ? "" : "NVML tells a MIG instance's load only from Hopper on"});
    }
}

void MigInstances::read(NvmlGpu& gpu, Timestamp now, Notes& notes) {
    std::map<unsigned, Instance> present;
    for (const auto& [id, handles] : list(gpu)) {
        const GpuFound found{.device = fmt::format("{}/mig{}", parent_, id),
                             .name = NvmlGpu{gpu.nvml, handles.front()}.name().value_or(""),
                             .driver = "nvidia",
                             .is_polled = true};
        Instance instance{found, now};
        if (const auto known = instances_.find(id);
            known != instances_.end() && known->second.identity.name == found.name) {
            instance = known->second;
            instances_.erase(known);
        } else {
            notes.emplace_back(found);
        }
        read_memory(gpu.nvml, handles, instance, now, notes);
        read_load(gpu, id, instance, now, notes);
        instance.read = now;
        present.emplace(id, std::move(instance));
    }
    disconnect(gpu);
    instances_ = std::move(present);
}

void MigInstances::disconnect(NvmlGpu& gpu) {
    for (const auto& [id, instance] : std::exchange(instances_, {})) {
        free_sample(gpu.nvml, instance.sample);
    }
}

}  // namespace ringside
