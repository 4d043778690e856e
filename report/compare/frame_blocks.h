// Cuts a run's frames into blocks, whose figures show how noisy the run was.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "report/compare/compared_run.h"

namespace ringside {

inline constexpr std::size_t kBlocksInRun = 10;

struct MeasuredFrame {
    double length_ms = 0;
    std::optional<double> gpu_ms{};
    bool is_stutter = false;
};

// Each has as many frames, and its stutters are counted as if it were the whole run. None if there
// are too few frames.
[[nodiscard]] std::vector<RunFigures> blocks_of_frames(std::span<const MeasuredFrame> frames);

// The same for rates that were sampled by a timer. They tell only the mean.
[[nodiscard]] std::vector<RunFigures> blocks_of_rates(std::span<const double> rates);

}  // namespace ringside
