#include "timeline/frames/frame_judge.h"

#include <algorithm>
#include <bit>

#include "timeline/explain/gpu_use.h"

namespace ringside {
namespace {

constexpr std::size_t kFewestNormal = 5;
constexpr std::size_t kMostFramesDrawn = 1 << 18;
// After this much silence, a frame no longer waits for those that follow it.
constexpr Duration kLongestWaitForMore = 2s;

}  // namespace

Duration rounded_length(Duration length) {
    const auto count = static_cast<std::uint64_t>(length.count());
    const std::uint64_t step = std::max<std::uint64_t>(std::bit_floor(count) >> 10U, 1);
    return Duration{static_cast<std::int64_t>((count + step / 2) / step * step)};
}

bool FrameJudge::counts(Interval frame) const {
    return parts_.window.contains(frame.start) && parts_.window.contains(frame.end);
}

void FrameJudge::add(Frame frame, WorkingThread thread, bool fired_trigger) {
    pace_.add(frame.interval.length());
    pending_.push_back({frame, thread, fired_trigger});
    if (counts(frame.interval)) {
        stream_.totals.count_length(frame.interval.length());
        if (parts_.keeps_frames) {
            stream_.frames.push_back(frame);
        }
        if (stream_.frames.size() > kMostFramesDrawn) {
            stream_.frames.pop_front();
        }
    }
}

void FrameJudge::measure_work(Frame& frame, const Blame& path) const {
    const Evidence& evidence = parts_.evidence;
    const auto has_missed = [&](ChannelKind channel) {
        return parts_.health.has_missed(channel, frame.interval);
    };
    // With no wake-ups to follow, the busiest thread is the likeliest to be the one that it waits
    // for.
    const Duration cpu =
        evidence.coverage.switches
            ? path.running
            : std::max(path.running, evidence.journal.longest_run_in(stream_.pid, frame.interval));
    frame.cpu = known_if(cpu > 0ns && !has_missed(ChannelKind::sched), cpu);
    frame.was_gpu_watched = !has_missed(ChannelKind::gpu);
    frame.gpu = frame.was_gpu_watched
                    ? traced_gpu_time(evidence.journal, stream_.pid, frame.interval)
                    : std::nullopt;
    const Duration polled = largest_polled_use(evidence.journal, frame.interval, stream_.pid).busy;
    const Bottleneck bottleneck = bottleneck_in(path, cpu, frame.gpu.value_or(polled));
    const bool has_gap =
        has_missed(ChannelKind::sched) || has_missed(ChannelKind::irq) || !frame.was_gpu_watched;
    frame.bottleneck = known_if(bottleneck != Bottleneck::unknown || !has_gap, bottleneck);
}

// Where too few have come before a slow frame, the quicker ones after it show what is normal.
Baseline FrameJudge::normal_for(Interval slow) const {
    Baseline normal = explainer_.baseline();
    for (auto later = pending_.begin(); later != pending_.end() && normal.size() < kFewestNormal;
         ++later) {
        if (3 * later->frame.interval.length() < 2 * slow.length()) {
            normal.push_back(explainer_.split(later->work()));
        }
    }
    return normal;
}

Explanation FrameJudge::judge_freeze(Interval freeze, WorkingThread thread) {
    return explainer_.explain_so_far({freeze, thread, false}, normal_for(freeze));
}

Slowdown FrameJudge::explain_slowdown(Interval first, PaceChange change, const Pending& example) {
    Slowdown slowdown{first, change, explainer_.explain(example.work(), explainer_.baseline())};
    slowdown.circumstances =
        parts_.evidence.circumstances.around(first.start, slowdown.example.first.cause);
    if (has_moved_to_efficiency_cores(explainer_.split(example.work()), explainer_.baseline())) {
        slowdown.circumstances.push_back({Change::efficiency_cores});
    }
    return slowdown;
}

void FrameJudge::follow_pace(const Verdict& verdict) {
    const Frame& frame = pending_.front().frame;
    is_in_slowdown_ = is_in_slowdown_ && !verdict.ends_slowdown;
    if (verdict.slowdown && counts(frame.interval)) {
        // One of the first, for which all the evidence has come.
        const auto among = pending_.begin() + std::min<std::ptrdiff_t>(std::ssize(pending_), 5);
        const auto example = std::ranges::min_element(
            pending_.begin(), among, {}, [after = verdict.slowdown->after](const Pending& other) {
                return std::chrono::abs(other.frame.interval.length() - after);
            });
        parts_.limits.keep_latest(Limit::stutters, stream_.slowdowns,
                                  explain_slowdown(frame.interval, *verdict.slowdown, *example));
        ++stream_.totals.slowdowns;
        is_in_slowdown_ = true;
    }
    if (is_in_slowdown_ && frame.has_ended && counts(frame.interval)) {
        stream_.slowdowns.back().interval.end = frame.interval.end;
    }
    if (verdict.slowdown || verdict.ends_slowdown) {
        explainer_.forget_normal();
    }
}

void FrameJudge::keep(const Pending& judged) {
    const Frame& frame = judged.frame;
    stream_.totals.count_work(frame);
    const auto drawn =
        std::ranges::lower_bound(stream_.frames, frame.interval.end, {},
                                 [](const Frame& other) { return other.interval.end; });
    if (drawn != stream_.frames.end() && drawn->interval.start == frame.interval.start) {
        *drawn = frame;
    }
    if (frame.is_stutter) {
        parts_.limits.keep_latest(Limit::stutters, stream_.stutters,
                                  explainer_.explain(judged.work(), normal_for(frame.interval)));
        stream_.totals.count_stutter(stream_.stutters.back());
    } else if (judged.fired_trigger) {
        parts_.limits.keep_latest(Limit::stutters, stream_.caught,
                                  explainer_.explain(judged.work(), {}));
    }
    on_judged_(frame, frame.is_stutter ? &stream_.stutters.back() : nullptr);
}

void FrameJudge::judge_oldest(const Verdict& verdict) {
    follow_pace(verdict);
    Pending pending = pending_.front();
    pending_.pop_front();

    Frame& frame = pending.frame;
    Blame shares = explainer_.split(pending.work());
    frame.is_stutter = frame.is_stutter || verdict.is_stutter;
    measure_work(frame, shares);
    if (counts(frame.interval)) {
        keep(pending);
    }
    if (!frame.is_stutter) {
        explainer_.add_normal(std::move(shares));
    }
}

void FrameJudge::settle(Timestamp now, Timestamp until) {
    while (!pending_.empty() && pending_.front().frame.interval.end + kSettlingTime <= now) {
        const Duration patience =
            pace_.is_starting() ? IntervalExplainer::kLongestEvidence : kLongestWaitForMore;
        const auto verdict = pace_.next(until - patience > pending_.back().frame.interval.end);
        if (!verdict) {
            return;
        }
        judge_oldest(*verdict);
    }
}

}  // namespace ringside
