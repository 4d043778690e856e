#include "timeline/frames.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace ringside {
namespace {

constexpr std::size_t kTrailingFrames = 61;
constexpr std::size_t kFewestTrailing = 5;
constexpr std::size_t kNormalFrames = 15;
constexpr std::size_t kMostFramesDrawn = 1 << 18;
constexpr Duration kDrawnLive = 130s;    // As far back as the sums go.
constexpr Duration kLongestFrame = 30s;  // No evidence is kept for longer than this.
constexpr Duration kTimeToChangeSource = 2s;

bool is_marked(FrameSource source) {
    return source == FrameSource::fifo || source == FrameSource::program;
}

bool is_stutter(Duration length, const std::deque<Duration>& trailing) {
    if (trailing.size() < kFewestTrailing || length <= 4ms) {
        return false;
    }
    std::array<Duration, kTrailingFrames> lengths{};
    const std::span known{lengths.begin(), std::ranges::copy(trailing, lengths.begin()).out};
    std::ranges::nth_element(known, known.begin() + std::ssize(known) / 2);
    const Duration median = known[known.size() / 2];
    return length > 2 * median && length > median + 4ms;
}

}  // namespace

Duration rounded_length(Duration length) {
    const auto count = static_cast<std::uint64_t>(length.count());
    const std::uint64_t step = std::max<std::uint64_t>(std::bit_floor(count) >> 10U, 1);
    return Duration{static_cast<std::int64_t>((count + step / 2) / step * step)};
}

Present Frames::from_writer(Present relayed) {
    const ThreadIndex reader = parts_.threads.find(relayed.task.tid);
    const Pid own = relayed.task.pid;
    const Pid root = parts_.census.workload().value_or(WorkloadRoot{own}).pid;
    relayed.task = {root, main_thread_of(root)};
    const Journal::Log* log = reader == kNoThread ? nullptr : parts_.journal.log_of(reader);
    if (log == nullptr) {
        return relayed;
    }
    // The reader also sleeps on ringside's own locks.
    const auto entries = std::views::reverse(log->entries);
    const auto sleep = std::ranges::find_if(entries, [&](const JournalEntry& entry) {
        return entry.waker == Waker::thread && parts_.threads[entry.other].pid != own &&
               entry.interval.end <= relayed.at;
    });
    if (sleep != entries.end()) {
        relayed.task = {parts_.threads[sleep->other].pid, parts_.threads[sleep->other].tid};
        const bool is_fresh =
            std::exchange(last_relayed_, sleep->interval.end) != sleep->interval.end;
        if (relayed.timing == Timing::when_read) {
            // A line that did not wake the reader has waited for it, for who knows how long.
            relayed.timing = is_fresh ? Timing::exact : Timing::unknown;
            relayed.at = is_fresh ? sleep->interval.end : relayed.at;
        }
    }
    return relayed;
}

// OpenGL on top of Vulkan shows each frame twice, so a process has one source at a time.
std::optional<std::size_t> Frames::stream_for(const Present& event, ThreadIndex thread) {
    std::optional<std::size_t> own;
    for (const auto& [position, live] : live_) {
        const FrameStream& stream = streams_[position];
        // A script may start a new process for each line that it writes.
        const bool is_same_process =
            stream.pid == event.task.pid ||
            (!own && event.is_relayed && stream.source == FrameSource::fifo &&
             !parts_.census.processes().contains(stream.pid));
        if (is_same_process && stream.source == event.source && stream.window == event.window) {
            own = position;
        }
        if (is_same_process && stream.source != event.source && !is_marked(stream.source) &&
            !is_marked(event.source) && event.at - stream.last_present < kTimeToChangeSource) {
            return std::nullopt;
        }
    }
    if (own) {
        return own;
    }
    const ThreadIndex main = parts_.census.main_thread(event.task.pid);
    const ThreadIndex named = main == kNoThread ? thread : main;
    const auto dormant = std::ranges::find_if(streams_, [&](const FrameStream& stream) {
        return stream.process.serial == parts_.threads[named].serial &&
               stream.source == event.source && stream.window == event.window;
    });
    const auto position = static_cast<std::size_t>(dormant - streams_.begin());
    if (position == kStreamLimit) {
        return std::nullopt;
    }
    if (dormant == streams_.end()) {
        FrameStream& stream = streams_.emplace_back();
        stream.pid = event.task.pid;
        stream.source = event.source;
        stream.window = event.window;
        stream.process = {named, parts_.threads[named].serial,
                          identity_of(parts_.threads[named], parts_.domains)};
        stream.in_workload = parts_.threads[thread].in_workload;
    }

    live_[position];
    return position;
}

void Frames::apply(const Present& event) {
    const Present present = event.is_relayed ? from_writer(event) : event;
    const ThreadIndex thread = parts_.census.identify_lately(present.task);
    const auto position = thread == kNoThread ? std::nullopt : stream_for(present, thread);
    if (!position) {
        return;
    }
    parts_.journal.turn_on();
    FrameStream& stream = streams_[*position];
    const Timestamp previous = stream.last_present;
    stream.last_present = previous == kNever ? present.at : std::max(present.at, previous);
    stream.totals.presents += parts_.window.contains(present.at) ? 1 : 0;
    if (const bool is_timed = present.timing != Timing::unknown;
        std::exchange(stream.last_was_timed, is_timed) && is_timed) {
        add_frame(*position, {previous, stream.last_present}, thread);
    }
    due_ = std::min(due_, present.at + kSettlingTime);
}

void Frames::add_frame(std::size_t position, Interval interval, ThreadIndex thread) {
    FrameStream& stream = streams_[position];
    Live& live = live_[position];
    const Frame frame{.interval = interval,
                      .is_stutter = is_stutter(interval.length(), live.trailing)};
    live.trailing.push_back(interval.length());
    if (live.trailing.size() > kTrailingFrames) {
        live.trailing.pop_front();
    }
    live.pending.push_back({frame, thread});
    if (stream.in_workload || !parts_.census.workload()) {
        parts_.triggers.note_frame(interval);
    }
    if (parts_.window.contains(interval.start) && parts_.window.contains(interval.end)) {
        ++stream.totals.lengths[rounded_length(interval.length())];
        stream.totals.time += interval.length();
        if (shape_.levels > 0) {
            stream.frames.push_back(frame);
        }
    }
    while (stream.frames.size() > kMostFramesDrawn) {
        stream.frames.pop_front();
    }
}

void Frames::apply(const MajorFault& event) {
    if (const ThreadIndex index = parts_.threads.find(event.task.tid);
        index != kNoThread && parts_.journal.is_on()) {
        parts_.journal.note_moment(index, {event.time, JournalMoment::kFault});
    }
}

std::optional<Duration> Frames::gpu_time_of(Pid pid, Interval interval) const {
    std::vector<Interval> parts;
    for (const auto& [engine, jobs] : parts_.journal.jobs()) {
        for (const JournalJob& job : overlapping(jobs, interval)) {
            if (job.pid == pid) {
                parts.push_back(job.interval.within(interval));
            }
        }
    }
    std::ranges::sort(parts, {}, &Interval::start);
    Duration busy{};
    for (const Interval part : parts) {
        busy += part.within(interval).length();
        interval.start = std::max(interval.start, part.end);
    }
    // With none, it may be on a GPU whose jobs are not seen.
    return known_if(!parts.empty(), busy);
}

void Frames::judge_frame(std::size_t position, Pending pending) {
    FrameStream& stream = streams_[position];
    std::deque<Blame>& normal = live_[position].normal;
    auto& [frame, thread] = pending;
    const Evidence evidence{parts_.threads, parts_.journal, parts_.delays};
    Blame shares = blame(evidence, thread, frame.interval);
    const auto times = shares.by_cause();
    frame.cpu = known_if(
        2 * times[Cause::unknown] < frame.interval.length() || times[Cause::cpu_bound] > 0ns,
        shares.running);
    frame.gpu = gpu_time_of(stream.pid, frame.interval);

    if (parts_.window.contains(frame.interval.start) &&
        parts_.window.contains(frame.interval.end)) {
        stream.totals.cpu += frame.cpu.value_or(0ns);
        stream.totals.gpu += frame.gpu.value_or(0ns);
        stream.totals.gpu_frames += frame.gpu ? 1 : 0;
        const auto drawn =
            std::ranges::lower_bound(stream.frames, frame.interval.end, {},
                                     [](const Frame& other) { return other.interval.end; });
        if (drawn != stream.frames.end() && drawn->interval.start == frame.interval.start) {
            *drawn = frame;
        }
        if (frame.is_stutter) {
            stream.stutters.push_back(
                judge(evidence, parts_.domains, thread, frame.interval, normal));
            ++stream.totals.stutters;
        }
        if (listener_) {
            listener_(position, frame);
        }
    }
    if (!frame.is_stutter) {
        normal.push_back(std::move(shares));
    }
    if (normal.size() > kNormalFrames) {
        normal.pop_front();
    }
    if (stream.stutters.size() > kStutterLimit) {
        stream.stutters.pop_front();
    }
}

void Frames::tidy_up(Timestamp now) {
    std::erase_if(live_, [&](const auto& live) {
        const FrameStream& stream = streams_[live.first];
        const bool has_ended =
            stream.source != FrameSource::fifo && !parts_.census.processes().contains(stream.pid);
        return live.second.pending.empty() &&
               (has_ended || now - stream.last_present > kLongestFrame);
    });
    Timestamp needed = now - kSettlingTime;
    for (const auto& [position, live] : live_) {
        needed = std::min(needed, live.pending.empty() ? streams_[position].last_present
                                                       : live.pending.front().frame.interval.start);
    }
    parts_.journal.forget_before(needed);
    if (live_.empty() && !parts_.coverage.relayed_presents) {
        parts_.journal.turn_off();
    }
    // A live picture never goes further back.
    for (FrameStream& stream : streams_) {
        while (shape_.levels <= 2 && !stream.frames.empty() &&
               stream.frames.front().interval.end < now - kDrawnLive) {
            stream.frames.pop_front();
        }
    }
}

void Frames::settle(Timestamp now) {
    constexpr Duration kTidyingPeriod = 250ms;
    for (auto& [position, live] : live_) {
        for (; !live.pending.empty() &&
               live.pending.front().frame.interval.end + kSettlingTime <= now;
             live.pending.pop_front()) {
            judge_frame(position, live.pending.front());
        }
    }
    if (now != kNever && now - tidied_ >= kTidyingPeriod) {
        tidy_up(tidied_ = now);
    }
    due_ = now != kNever && parts_.journal.is_on() ? now + 20ms : kNever;
}

}  // namespace ringside
