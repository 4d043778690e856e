// What is kept of one window's frames.
#pragma once

#include "timeline/explain/explanation.h"
#include "timeline/frames/bottleneck.h"
#include "timeline/frames/pace.h"

namespace ringside {

struct Frame {
    Interval interval;
    std::optional<Duration> cpu{};  // In which its thread, or one that it waited for, was running.
    std::optional<Duration> gpu{};  // In which any engine ran a job of its process.
    std::optional<Bottleneck> bottleneck{};  // None until it is judged, or if a gap hid it.
    bool is_stutter = false;
    bool has_ended = true;         // False for a freeze that no present ended.
    bool was_gpu_watched = false;  // It has been judged, and no gap hid GPU jobs meanwhile.
};

// The same length, cut to the ten bits by which frames are counted.
[[nodiscard]] Duration rounded_length(Duration length);

struct FrameTotals {
    std::int64_t presents = 0;
    std::int64_t stutters = 0;
    std::int64_t slowdowns = 0;
    std::map<Duration, std::int64_t> lengths{};  // How many frames, by length to one part in 1,000.
    Duration time{};
    EnumArray<Bottleneck, Duration> bound_by{};  // The lengths of the frames that each held back.
    Duration gpu{};
    std::int64_t gpu_frames = 0;  // Whose GPU time is known.
    // The frames in which the CPUs' and the GPUs' work was seen.
    Duration cpu_watched{};
    Duration gpu_watched{};
    std::int64_t gpu_watched_frames = 0;
    std::int64_t gpu_hidden_frames = 0;
    std::int64_t unexplained = 0;       // Of the stutters, and so not listed.
    EnumArray<Cause, Duration> lost{};  // The excess of those that are explained.

    void count_length(Duration length) {
        ++lengths[rounded_length(length)];
        time += length;
    }
    void count_stutter(const Explanation& stutter) {
        ++stutters;
        lost[stutter.first.cause] += stutter.first.excess;
        if (stutter.second) {
            lost[stutter.second->cause] += stutter.second->excess;
        }
    }
    void count_work(const Frame& frame) {
        if (frame.bottleneck) {
            bound_by[*frame.bottleneck] += frame.interval.length();
        }
        gpu += frame.gpu.value_or(0ns);
        gpu_frames += frame.gpu ? 1 : 0;
        cpu_watched += frame.cpu ? frame.interval.length() : 0ns;
        gpu_watched += frame.was_gpu_watched ? frame.interval.length() : 0ns;
        ++(frame.was_gpu_watched ? gpu_watched_frames : gpu_hidden_frames);
    }
};

// What is left of windows that are no longer listed.
struct FoldedFrames {
    std::int64_t presents = 0;
    std::int64_t stutters = 0;

    void add(const FrameTotals& window) {
        presents += window.presents;
        stutters += window.stutters;
    }
};

// A lasting change to a slower pace.
struct Slowdown {
    Interval interval;  // It grows for as long as the slowdown goes on.
    PaceChange change;
    Explanation example;  // One of its frames, judged against those before it.
    std::vector<Circumstance> circumstances{};
};

// What makes a stream one of calls, which need not follow each other as frames do.
struct StepName {
    std::string name;
    Duration threshold{};
};

struct FrameStream {
    Pid pid = kNoPid;
    FrameSource source{};
    std::uint64_t window = 0;  // The latest. A window that is made anew continues its stream.
    ThreadRef process{};       // Its main thread.
    bool in_workload = false;
    Timestamp first_present = kNever;
    Timestamp last_present = kNever;
    bool last_was_timed = false;
    FrameTotals totals{};
    std::deque<Frame> frames{};  // For drawing. The newest have not been judged.

    // The latest of each.
    std::deque<Explanation> stutters{};
    std::deque<Slowdown> slowdowns{};
    std::deque<Explanation> caught{};  // Frames that fired a trigger, and were no stutters.

    std::optional<Explanation>
        freeze{};  // That a present may still end. It is in none of the above.

    std::optional<StepName> step{};
};

}  // namespace ringside
