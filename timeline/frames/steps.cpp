#include "timeline/frames/steps.h"

#include <algorithm>

namespace ringside {
namespace {

constexpr Duration kNormalCallPeriod = 20ms;  // For one stream.
constexpr Duration kAllNormalCallsPeriod = 1ms;
constexpr Duration kSlowCallPeriod = Duration{1s} / kLimits[Limit::slow_steps].size;
constexpr std::size_t kMostWaitingCalls = 1 << 16;
// Of the calls that end in each such slot, the longest is drawn.
constexpr Duration kDrawnCallSlot = 10ms;
constexpr std::size_t kMostCallsDrawn = 1 << 18;

// Allows one for each `period`, and a second's worth at once.
bool take_turn(Timestamp& next, Duration period, Timestamp now) {
    if (next > now) {
        return false;
    }
    next = std::max(next, now - 1s) + period;
    return true;
}

// FNV-1a. It stands where a stream of presents has its window.
std::uint64_t key_of_step(std::string_view step) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char letter : step) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    }
    return hash;
}

void count_unexplained(FrameStream& stream, LimitsReached& limits) {
    ++stream.totals.stutters;
    ++stream.totals.unexplained;
    ++limits[Limit::slow_steps];
}

}  // namespace

std::optional<StreamIndex> Steps::stream_of(const StepsEnded& event, ThreadIndex thread) {
    const ThreadTable& threads = parts_.evidence.threads;
    const ThreadIndex main = parts_.census.main_thread(event.task.pid);
    const ThreadHandle process = threads.handle_of(main == kNoThread ? thread : main);
    const std::uint64_t key = key_of_step(event.step);
    if (const auto known = parts_.streams.find(process, FrameSource::step, key)) {
        return known;
    }
    return parts_.streams.add({.pid = event.task.pid,
                               .source = FrameSource::step,
                               .window = key,
                               .process = ThreadRef::to(process, threads, parts_.evidence.domains),
                               .in_workload = true,
                               .last_present = kTimeZero,
                               .step = StepName{event.step, event.threshold}});
}

void Steps::apply(const StepsEnded& event) {
    const ThreadIndex thread = parts_.census.identify_lately(event.task);
    if (thread == kNoThread || !parts_.evidence.threads[thread].in_workload) {
        return;
    }
    const auto index = stream_of(event, thread);
    if (!index) {
        parts_.limits[Limit::windows] += std::ssize(event.bounds) / 2;
        return;
    }
    const StreamHandle stream = parts_.streams.handle_of(*index);
    Tracker& tracker =
        trackers_.try_emplace(stream, Tracker{{parts_.evidence, parts_.limits}}).first->second;
    const WorkingThread worker{parts_.evidence.threads.handle_of(thread)};
    for (std::size_t at = 0; at + 1 < event.bounds.size(); at += 2) {
        const Interval call{timestamp_from(event.bounds[at]), timestamp_from(event.bounds[at + 1])};
        if (call.start <= call.end && call.end <= parts_.window.now() &&
            !gaps_.was_paused(call.end)) {
            take({stream, {call, worker}}, tracker);
            observers_.notify(stream, event.task, call);
        }
    }
}

void Steps::take(const Call& call, Tracker& tracker) {
    FrameStream& stream = parts_.streams[call.stream.index];
    const Interval interval = call.work.interval;
    const bool is_slow = interval.length() > stream.step.value_or(StepName{}).threshold;
    stream.first_present = std::min(stream.first_present, interval.end);
    stream.last_present = std::max(stream.last_present, interval.end);
    if (!is_slow && interval.end >= tracker.next_sample &&
        take_turn(next_normal_, kAllNormalCallsPeriod, parts_.window.now())) {
        tracker.next_sample = interval.end + kNormalCallPeriod;
        normal_.push_back(call);
    }
    if (!parts_.window.contains(interval.start) || !parts_.window.contains(interval.end)) {
        return;
    }
    ++stream.totals.presents;
    stream.totals.count_length(std::min(interval.length(), Duration::max() - stream.totals.time));
    draw(stream, {.interval = interval, .is_stutter = is_slow});
    if (is_slow && slow_.size() < kMostWaitingCalls) {
        parts_.triggers.note_frame(interval, true, 0ns);
        slow_.push_back(call);
    } else if (is_slow) {
        count_unexplained(stream, parts_.limits);
    }
}

void Steps::draw(FrameStream& stream, const Frame& call) const {
    if (shape_.levels == 0) {
        return;
    }
    const auto slot_of = [](const Frame& frame) {
        return frame.interval.end.time_since_epoch() / kDrawnCallSlot;
    };
    std::deque<Frame>& drawn = stream.frames;
    const bool is_in_last_slot = !drawn.empty() && slot_of(drawn.back()) == slot_of(call);
    const auto place = is_in_last_slot
                           ? std::prev(drawn.end())
                           : std::ranges::lower_bound(drawn, slot_of(call), {}, slot_of);
    if (place == drawn.end() || slot_of(*place) != slot_of(call)) {
        drawn.insert(place, call);
    } else if (call.interval.length() > place->interval.length()) {
        *place = call;
    }
    while (drawn.size() > kMostCallsDrawn ||
           drawn.back().interval.end - drawn.front().interval.end > shape_.reach()) {
        drawn.pop_front();
    }
}

std::vector<Steps::Call> Steps::take_settled(std::vector<Call>& calls, Timestamp now) const {
    const auto is_settled = [now](const Call& call) {
        return call.work.interval.end <= now - FrameJudge::kSettlingTime;
    };
    std::vector<Call> settled;
    std::ranges::copy_if(calls, std::back_inserter(settled), [&](const Call& call) {
        return is_settled(call) && parts_.streams.contains(call.stream) &&
               trackers_.contains(call.stream);
    });
    std::erase_if(calls, is_settled);
    return settled;
}

void Steps::explain_longest(std::vector<Call> calls) {
    std::ranges::stable_sort(calls, std::greater{},
                             [](const Call& call) { return call.work.interval.length(); });
    std::vector<Call> chosen;
    for (const Call& call : calls) {
        if (take_turn(next_slow_, kSlowCallPeriod, parts_.window.now())) {
            chosen.push_back(call);
        } else {
            count_unexplained(parts_.streams[call.stream.index], parts_.limits);
        }
    }
    std::ranges::stable_sort(chosen, {}, [](const Call& call) { return call.work.interval.end; });
    for (const Call& call : chosen) {
        FrameStream& stream = parts_.streams[call.stream.index];
        IntervalExplainer& explainer = trackers_.at(call.stream).explainer;
        parts_.limits.keep_latest(Limit::stutters, stream.stutters,
                                  explainer.explain(call.work, explainer.baseline()));
        stream.totals.count_stutter(stream.stutters.back());
    }
}

void Steps::settle(Timestamp now) {
    for (const Call& call : take_settled(normal_, now)) {
        IntervalExplainer& explainer = trackers_.at(call.stream).explainer;
        explainer.add_normal(explainer.split(call.work));
    }
    explain_longest(take_settled(slow_, now));
}

void Steps::apply(const StepsRead& event) {
    const Timestamp now = parts_.window.now();
    settle(now);
    // A service can rest for long between two calls, and keeps what is normal for it meanwhile.
    std::erase_if(trackers_, [&](const auto& entry) {
        if (!parts_.streams.contains(entry.first)) {
            return true;
        }
        const FrameStream& stream = parts_.streams[entry.first.index];
        return !parts_.census.processes().contains(stream.pid) &&
               now - stream.last_present > IntervalExplainer::kLongestEvidence;
    });
    Timestamp needed = std::min(event.until, now);
    for (const auto* calls : {&normal_, &slow_}) {
        for (const Call& call : *calls) {
            needed = std::min(needed, call.work.interval.start);
        }
    }
    parts_.journal.keep_from(JournalReader::steps,
                             std::max(needed, now - IntervalExplainer::kLongestEvidence));
}

void Steps::finish() {
    settle(kNever);
}

void Steps::list_stacks(IndexSet<StackIndex>& stacks) const {
    for (const auto& [stream, tracker] : trackers_) {
        tracker.explainer.list_stacks(stacks);
    }
}

bool Steps::has_judged(Interval call) const {
    return std::ranges::none_of(
        slow_, [call](const Call& other) { return other.work.interval.start == call.start; });
}

}  // namespace ringside
