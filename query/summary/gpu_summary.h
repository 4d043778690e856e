// The report's figures for GPUs, their engines and displays. An empty optional means unknown.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "timeline/events/gpu_events.h"
#include "timeline/store/identity.h"

namespace ringside {

struct Gpu;
struct Model;
struct Snapshot;

struct WorkSummary {
    std::optional<Duration> busy;
    std::optional<std::int64_t> jobs;
    std::optional<Duration> queued;
    std::optional<Duration> ring_wait;
};

struct ClientSummary {
    Identity who;
    WorkSummary work;
};

struct EngineSummary {
    std::optional<std::string> device;
    std::string name;
    Quality quality;
    std::int64_t capacity;
    WorkSummary work;
    std::optional<Duration> polled;  // How much of the window its readings cover.
    std::optional<Duration> event_wait;
    std::optional<Duration> semaphore_wait;
    std::optional<std::int64_t> context_switches;
    std::vector<ClientSummary> clients;
    Duration known{};  // The part of the window that its work is from.
};

struct MemoryUser {
    Identity who;
    std::int64_t bytes;
    std::optional<std::int64_t> shared_bytes{};
};

struct GpuSummary {
    GpuFound identity;
    std::optional<PowerState> state;
    std::optional<Duration> asleep;
    EnumArray<Sensor, std::optional<double>> sensors{};  // Means; of levels, the latest.
    EnumArray<Sensor, std::optional<double>> latest{};   // Unless that is stale.
    std::optional<std::vector<Throttle>> throttles{};
    std::optional<std::vector<MemoryUser>> processes{};
    EnumArray<Sensor, std::string> why_unknown{};  // Empty for each sensor that has a value.
};

struct DisplaySummary {
    std::uint32_t crtc;
    std::optional<std::int64_t> vblanks;
    std::optional<Duration> period;
    std::optional<std::int64_t> flips;
};

// What has been read of it `since` then. Its sensors hold their last readings.
[[nodiscard]] GpuSummary latest_of(const Model& model, const Gpu& gpu, Timestamp since);

[[nodiscard]] std::vector<EngineSummary> summarise_engines(const Snapshot& snapshot);

// Busiest first.
[[nodiscard]] std::vector<GpuSummary> summarise_gpus(const Snapshot& snapshot);

[[nodiscard]] std::vector<DisplaySummary> summarise_displays(const Snapshot& snapshot);

}  // namespace ringside
