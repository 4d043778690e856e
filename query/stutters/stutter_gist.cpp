// What a stutter or a bottleneck was, in the few words that a glance takes in.
#include <algorithm>

#include "base/text.h"
#include "query/stutters/stutter_summary.h"

namespace ringside {
namespace {

std::string last_part_of(std::string_view path) {
    return std::string{path.substr(path.rfind('/') + 1)};
}

std::string gist_of_running(const FindingFacts& finding) {
    const Activity& activity = finding.activity;
    const Portion largest = activity.division.empty() ? Portion{} : activity.division.front();
    if (finding.pipelines > 0 || largest.reason == Reason::shader_compile) {
        return "compiling shaders";
    }
    if (activity.file) {
        return (activity.reason == Reason::read ? "reading " : "saving ") +
               last_part_of(*activity.file);
    }
    if (activity.function && activity.has_symbol) {
        return "in " + words_for_function(*activity.function);
    }
    if (largest.reason == Reason::graphics_driver) {
        return "in the graphics driver";
    }
    return largest.name.empty() ? "its own code" : "in " + largest.name;
}

std::string gist_of_io(const FindingFacts& finding) {
    if (finding.culprit && !finding.competitors.empty()) {
        return "the disk was busy with " + finding.culprit->name;
    }
    if (const SleepPlace sleep = finding.sleep().value_or(SleepPlace{}); sleep.file) {
        return (sleep.kind == WaitKind::read ? "reading " : "saving ") + last_part_of(*sleep.file);
    }
    return finding.reason == Reason::network ? "waiting for the network" : "waiting for the disk";
}

std::string gist_of_preemption(const FindingFacts& finding) {
    if (finding.reason == Reason::steal) {
        return "the host took the CPU";
    }
    if (finding.reason == Reason::interrupts) {
        return "interrupts took the CPU";
    }
    return finding.culprit ? finding.culprit->name + " had the CPU" : "no CPU was free";
}

}  // namespace

std::string whole_milliseconds(Duration time) {
    return time < 9500us || time >= 10s ? format_duration(time)
                                        : fmt::format("{:.0f} ms", 1000 * seconds_of(time));
}

// Python writes its names as "py::Trainer.save:/opt/train.py".
std::string words_for_function(std::string_view name) {
    constexpr std::string_view kPython = "py::";
    if (!name.starts_with(kPython)) {
        return brief_function_name(name);
    }
    const auto [function, path] = split_once(name.substr(kPython.size()), ':');
    return fmt::format("{} of {}", function, last_part_of(path));
}

std::string_view words_for_bottleneck(std::string_view name) {
    constexpr auto kWords = names_of<Bottleneck>({"CPU-bound", "GPU-bound", "frame cap", "vsync",
                                                  "no free CPU", "disk-bound", "waiting", ""});
    const auto* known = std::ranges::find(kBottleneckNames.values, name);
    return known == kBottleneckNames.values.end()
               ? ""
               : kWords[static_cast<Bottleneck>(known - kBottleneckNames.values.begin())];
}

std::string gist_of(const FindingFacts& finding) {
    if (finding.zone && (finding.cause == Cause::cpu_bound || finding.cause == Cause::blocked)) {
        return fmt::format("in \"{}\"", *finding.zone);
    }
    switch (finding.cause) {
        case Cause::cpu_bound:
            return gist_of_running(finding);
        case Cause::blocked:
            if (finding.pipelines > 0 || finding.activity.reason == Reason::shader_compile) {
                return "compiling shaders";
            }
            return "waiting for " + (finding.awaited ? finding.awaited->name : "other threads");
        case Cause::io:
            return gist_of_io(finding);
        case Cause::preempted:
            return gist_of_preemption(finding);
        case Cause::gpu_contended:
            return finding.culprit ? finding.culprit->name + " had the GPU" : "others had the GPU";
        case Cause::display:
            return "waiting for the display";
        case Cause::unknown:
            return finding.doubt == Doubt::never_woken ? "asleep, with nothing to wake it"
                                                       : "cause unknown";
        default:
            return std::string{kCauseWords[finding.cause]};
    }
}

}  // namespace ringside
