// One run, cut down to what a comparison needs of it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_array.h"

namespace ringside {

enum class RunFigure : std::uint8_t {
    mean,
    average_fps,
    p50,
    p95,
    p99,
    p999,
    longest,
    low_1,
    low_01,
    gpu,
    stutters,
    duration,
    cpu,
    wait,
    peak_memory,
    count
};

struct RunFigureSpec {
    std::string_view name;
    std::string_view label;
    std::string_view unit;
    // How far two runs of the same thing are taken to differ, as a share, if nothing measures that.
    double assumed_noise = 0;
    std::optional<RunFigure> inverse_of{};  // A rate has the verdict of its frame time.
};

inline constexpr double kGreatestDrift = 0.15;

inline constexpr auto kRunFigures = table_of<RunFigure, RunFigureSpec>({
    {"mean_ms", "mean time", "ms", kGreatestDrift},
    {"avg_fps", "average rate", "fps", 0, RunFigure::mean},
    {"p50_ms", "median", "ms", kGreatestDrift},
    {"p95_ms", "p95", "ms", 0.25},
    {"p99_ms", "p99", "ms", 0.5},
    {"p999_ms", "p99.9", "ms", 1.2},
    {"max_ms", "longest", "ms", 1.5},
    {"low_1_fps", "1% low", "fps", 0, RunFigure::p99},
    {"low_01_fps", "0.1% low", "fps", 0, RunFigure::p999},
    {"gpu_ms", "GPU time", "ms", kGreatestDrift},
    {"stutters", "stutters", ""},
    {"duration_ms", "duration", "ms", kGreatestDrift},
    {"cpu_ms", "CPU time", "ms", kGreatestDrift},
    {"wait_ms", "waits for a CPU", "ms", 0.7},
    {"peak_memory_bytes", "peak memory", "bytes", kGreatestDrift},
});

// `cpu` and `wait` are of the whole run here.
using RunFigures = EnumArray<RunFigure, std::optional<double>>;

// The ways in which a run's time is split up, to say why it changed.
enum class Split : std::uint8_t {
    causes,
    functions,
    waits,
    zones,
    engines,
    domains,
    counters,
    count
};

struct SplitSpec {
    std::string_view key;
    std::string_view noun;
    double assumed_noise;
};

inline constexpr auto kSplits = table_of<Split, SplitSpec>({
    {"causes", "cause", 0.5},
    {"functions", "function", 0.5},
    {"waits", "wait", 0.7},
    {"zones", "zone", kGreatestDrift},
    {"engines", "engine", kGreatestDrift},
    {"domains", "domain", 0.5},
    {"counters", "counter", kGreatestDrift},
});

// The totals of the whole run, by name.
struct SplitAmounts {
    std::string_view unit = "ms";
    std::map<std::string, double> amounts{};
    double unlisted = 0;  // The most that a name can have had, if it is not listed.
    // Of a profile, with the functions that are not listed.
    double total = 0;
    double samples = 0;
};

enum class RunKind : std::uint8_t { recording, report, mangohud_frames, mangohud_samples, count };

inline constexpr auto kRunKindNames =
    names_of<RunKind>({"recording", "report", "mangohud_frames", "mangohud_samples"});

// The window, or the step, whose frames are compared.
struct ComparedStream {
    std::size_t position = 0;       // In the report's list.
    std::optional<double> count{};  // Timed samples do not tell it.
    bool is_step = false;
    bool is_paced = false;  // By a limiter or the display.
    bool has_gaps = false;
};

struct ComparedRun {
    std::string file;
    RunKind kind = RunKind::report;
    std::string name{};
    bool is_whole_command = false;
    std::optional<ComparedStream> stream{};
    RunFigures figures{};
    std::vector<RunFigures> blocks{};  // See frame_blocks.h.
    EnumArray<Split, std::optional<SplitAmounts>> splits{};
    std::map<std::string, std::string> facts{};  // The machine and the settings.
    std::vector<std::string> warnings{};
};

using RunSet = std::vector<ComparedRun>;

}  // namespace ringside
