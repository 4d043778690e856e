// Each window's frames as figures, with its stutters, for the report and the HUD.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "query/stutters/stutter_summary.h"

namespace ringside {

struct Snapshot;

struct FrameFigures {
    std::optional<double> average_fps{};
    std::optional<Duration> p99{};
    std::optional<Duration> longest{};
    std::optional<Duration> gpu{};               // Of an average frame.
    std::optional<std::string_view> bound_by{};  // One of kBottleneckNames.
    // The lengths of the frames that were seen, and of those whose CPU and GPU time were too.
    Duration known{};
    Duration cpu_known{};
    Duration gpu_known{};
    bool has_gpu_gaps = false;
    std::optional<Duration> p50{};
    std::optional<Duration> p95{};
    std::optional<Duration> p999{};

    // The 1 % low, and the 0.1 % low.
    [[nodiscard]] std::optional<double> low_fps() const { return as_fps(p99); }
    [[nodiscard]] std::optional<double> low_01_fps() const { return as_fps(p999); }

    [[nodiscard]] std::optional<double> as_fps(std::optional<Duration> length) const {
        return average_fps && length && *length > 0ns ? std::optional{1 / seconds_of(*length)}
                                                      : std::nullopt;
    }
};

// The frames that took `up_to`, and more than the bucket before.
struct FrameBucket {
    Duration up_to;
    std::int64_t count;
};

struct StreamSummary {
    Identity who;
    FrameSource source;
    bool in_workload;
    std::int64_t count;
    FrameFigures figures;
    std::int64_t stutter_count;
    std::vector<StutterSummary> stutters{};
    std::vector<SlowdownSummary> slowdowns{};
    bool has_gaps = false;  // Some of its presents may have been missed.
    std::optional<StepName> step{};
    std::map<Duration, std::int64_t> lengths{};  // How many frames, by rounded_length().
    EnumArray<Cause, Duration> lost{};           // In stutters, also those no longer listed.

    // From the shortest frame to the longest. The bounds are the same in every run.
    [[nodiscard]] std::vector<FrameBucket> histogram() const;
    [[nodiscard]] std::int64_t frames_over(Duration length) const;
    [[nodiscard]] Duration all_lost() const;
};

struct StreamSnapshot {
    Identity who{};
    FrameSource source{};
    bool in_workload = false;
    FrameTotals totals{};
    bool has_gaps = false;
    std::vector<StutterFacts> stutters{};
    std::optional<StutterFacts> freeze{};  // It is not in the totals.
    std::vector<SlowdownFacts> slowdowns{};
    std::optional<StepName> step{};

    // Those that were found, or have lasted, `since` the totals were those `before`.
    void list_stutters(const Model& model, const FrameStream& stream, Timestamp since,
                       const FrameTotals& before);
};

[[nodiscard]] FrameFigures figures_of(const FrameTotals& totals);

// The workload's come first, and then those with the most frames.
[[nodiscard]] std::vector<StreamSummary> summarise_frames(const Snapshot& snapshot);

}  // namespace ringside
