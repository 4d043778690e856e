// What a benchmark is judged by: how its frame times are spread, and what it ran on.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>

#include "report/text/text_sections.h"

namespace ringside {
namespace {

constexpr std::int64_t kLongestBar = 40;
constexpr std::size_t kCommandColumns = 200;

// Empty buckets are left out, and any other has a bar that can be seen.
std::string histogram_lines(const StreamSummary& stream) {
    const std::vector<FrameBucket> buckets = stream.histogram();
    const std::int64_t most = std::ranges::max(buckets, {}, &FrameBucket::count).count;
    std::string text;
    for (const auto& [up_to, count] : buckets) {
        if (count > 0) {
            const auto bar = static_cast<std::size_t>((count * kLongestBar + most - 1) / most);
            text += fmt::format("  up to {:>6g} ms {:>8}  {}\n",
                                std::chrono::duration<double, std::milli>{up_to}.count(), count,
                                std::string(bar, '#'));
        }
    }
    return text;
}

std::string lost_time_line(const StreamSummary& stream) {
    auto causes = kEvery<Cause>;
    std::ranges::stable_sort(causes, std::greater{},
                             [&](Cause cause) { return stream.lost[cause]; });
    Cells parts;
    for (const Cause cause : causes) {
        if (stream.lost[cause] > 0ns) {
            parts.push_back(
                fmt::format("{} {}", kCauseNames[cause], format_duration(stream.lost[cause])));
        }
    }
    return parts.empty()
               ? ""
               : fmt::format("  lost to stutters: {}\n", list_names(parts, std::identity{}));
}

std::string name_with_driver(const GpuSummary& gpu) {
    const GpuFound& found = gpu.identity;
    const std::string& name = found.name.empty() ? found.device : found.name;
    return found.driver.empty() ? name : fmt::format("{} ({})", name, found.driver);
}

}  // namespace

// Of the first window. JSON has them for all.
std::string frame_time_section(const Summary& summary) {
    const auto stream = std::ranges::find_if(summary.frames, [](const StreamSummary& frames) {
        return !frames.step && !frames.lengths.empty();
    });
    if (stream == summary.frames.end()) {
        return "";
    }
    const FrameFigures& figures = stream->figures;
    const std::optional<double> low = figures.low_01_fps();
    return fmt::format("FRAME TIMES of {}: median {}, p95 {}, p99.9 {}; 0.1% low {} fps\n",
                       printable(stream->who.name.value_or(kUnknown)), time_cell(figures.p50),
                       time_cell(figures.p95), time_cell(figures.p999),
                       low ? fmt::format("{:.1f}", *low) : kUnknown) +
           histogram_lines(*stream) + lost_time_line(*stream);
}

// The governor and the size of the memory follow, among the machine's sensors.
std::string run_section(const Summary& summary) {
    const RunSummary& run = summary.run;
    std::string text;
    const auto add = [&text](std::string_view label, const std::string& value) {
        if (!value.empty()) {
            text += fmt::format("  {:<13} {}\n", label, shorten(printable(value), kCommandColumns));
        }
    };
    add("command", command_line_of(run.described.command));
    add("started", run.started);
    add("CPU", run.described.cpu);
    add("GPU", list_names(summary.gpus, name_with_driver));
    add("renderer", run.graphics[GraphicsTrait::renderer]);
    add("driver", run.graphics[GraphicsTrait::driver]);
    add("present mode", run.graphics[GraphicsTrait::present_mode]);
    add("kernel", run.described.kernel);
    return text.empty() ? "" : "RUN\n" + text;
}

}  // namespace ringside
