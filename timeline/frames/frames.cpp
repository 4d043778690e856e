#include "timeline/frames/frames.h"

#include <algorithm>
#include <ranges>

namespace ringside {
namespace {

constexpr Duration kDrawnLive = 130s;  // As far back as a live picture's sums go.
// A stream that is silent for this long, and is not frozen, is no longer followed.
constexpr Duration kDormancy = IntervalExplainer::kLongestEvidence;

bool is_same_window(const FrameStream& stream, const Present& present) {
    return stream.source == present.source && stream.window == present.window;
}

}  // namespace

Frames::Writer Frames::writer_for(Task reader, Timestamp read_at) const {
    const ThreadIndex index = threads_.find(reader.tid);
    const Pid root = parts_.census.workload().value_or(WorkloadRoot{reader.pid}).pid;
    const Writer unknown{{root, main_thread_of(root)}};
    const Journal::Log* log = index == kNoThread ? nullptr : parts_.journal.log_of(index);
    if (log == nullptr) {
        return unknown;
    }
    // The reader also sleeps on ringside's own locks.
    const auto entries = std::views::reverse(log->entries);
    const auto sleep = std::ranges::find_if(entries, [&](const JournalEntry& entry) {
        return entry.waker == Waker::thread && threads_.contains(entry.other) &&
               threads_[entry.other.index].pid != reader.pid && entry.interval.end <= read_at;
    });
    if (sleep == entries.end()) {
        return unknown;
    }
    const Thread& writer = threads_[sleep->other.index];
    return {{writer.pid, writer.tid}, sleep->interval.end};
}

Present Frames::from_writer(Present relayed) {
    constexpr Duration kPromptRead = 2ms;
    const Writer writer = writer_for(relayed.task, relayed.at);
    relayed.task = writer.task;
    if (!writer.woke_at) {
        return relayed;
    }
    const Timestamp woken = *writer.woke_at;
    const bool is_fresh = std::exchange(last_relayed_, woken) != woken;
    if (relayed.timing == Timing::when_read) {
        // A line that did not wake the reader has waited for it, for who knows how long.
        relayed.timing = is_fresh ? Timing::exact : Timing::unknown;
        relayed.at = is_fresh ? woken : relayed.at;
    } else if (relayed.timing == Timing::after_words) {
        // It was written between the wake-up and the read.
        relayed.timing = relayed.at - woken < kPromptRead ? Timing::exact : Timing::unknown;
    }
    return relayed;
}

void Frames::apply(const Present& event) {
    const Present present = event.is_relayed ? from_writer(event) : event;
    const ThreadIndex thread = parts_.census.identify_lately(present.task);
    const ThreadIndex main = parts_.census.main_thread(present.task.pid);
    if (thread == kNoThread && main == kNoThread) {
        return;
    }
    expect_frames();
    const KnownPresent known{
        present,
        {threads_.handle_of(thread == kNoThread ? main : thread), thread != kNoThread},
        threads_.handle_of(main == kNoThread ? thread : main)};
    if (present.source == FrameSource::fifo) {
        take(known);  // Who is still running tells whose line it is, so it cannot wait.
        return;
    }
    queue_.add(known, parts_.window.now());
    release(parts_.window.now());
}

void Frames::apply(const WiresRead& event) {
    queue_.apply(event);
    release(parts_.window.now());
}

void Frames::apply(const SurfaceEvent& event) {
    const auto is_its = [&](const auto& entry) { return streams_[entry.first].pid == event.pid; };
    // A window that has long been idle is still followed, and must be seen to close.
    if (event.change == SurfaceChange::attached ||
        (!keeps_evidence_ && std::ranges::any_of(trackers_, is_its))) {
        expect_frames();
    }
    if (event.change != SurfaceChange::attached && keeps_evidence_) {
        queue_.add(event, parts_.window.now());
    }
}

void Frames::apply(const Rename& event) {
    if (event.is_exec) {
        apply(SurfaceEvent{event.time, event.task.pid, SurfaceChange::destroyed});
    }
}

void Frames::apply(const ThreadExit& event) {
    if (!parts_.census.processes().contains(event.task.pid)) {
        apply(SurfaceEvent{event.time, event.task.pid, SurfaceChange::exited});
    }
}

void Frames::apply(const Coverage& event) {
    if (event.relayed_presents) {
        expect_frames();
    }
}

void Frames::expect_frames() {
    if (!keeps_evidence_) {
        keeps_evidence_ = true;
        parts_.journal.keep_from(JournalReader::frames, kTimeZero);
    }
    expected_until_ = parts_.window.now() + kDormancy;
    due_ = std::min(due_, parts_.window.now() + 20ms);
}

void Frames::release(Timestamp now) {
    while (const auto item = queue_.take(queue_.is_overfull() ? kNever : now)) {
        std::visit([this](const auto& event) { take(event); }, *item);
    }
}

void Frames::take(const KnownPresent& present) {
    // A stream can end between a uprobe's word and the shim's.
    const bool is_lone_echo = has_finished_ && present.source == FrameSource::uprobe &&
                              echoes_.has_shim(present.task.pid) &&
                              present.at > queue_.complete_until(parts_.window.now());
    if (is_lone_echo || gaps_.was_paused(present.at)) {
        return;
    }
    for (const KnownPresent& passed : echoes_.pass(present)) {
        route(passed);
    }
}

void Frames::take(const SurfaceEvent& event) {
    const bool has_exited = event.change == SurfaceChange::exited;
    if (has_exited || event.change == SurfaceChange::destroyed) {
        place_newcomers(kNever, event.pid);
    }
    if (has_exited) {
        review_silences(event.at);
        echoes_.forget(event.pid);
    }
    for (auto& [index, tracker] : trackers_) {
        if (streams_[index].pid == event.pid && streams_[index].source != FrameSource::fifo) {
            tracker.apply(event);
        }
    }
}

std::optional<StreamIndex> Frames::stream_of(const KnownPresent& present) const {
    std::optional<StreamIndex> orphaned;
    for (const auto& [index, tracker] : trackers_) {
        const FrameStream& stream = streams_[index];
        if (!is_same_window(stream, present)) {
            continue;
        }
        if (stream.pid == present.task.pid && !tracker.has_exited()) {
            return index;
        }
        // A script may start a new process for each line that it writes.
        if (!orphaned && present.is_relayed && !parts_.census.processes().contains(stream.pid)) {
            orphaned = index;
        }
    }
    return orphaned ? orphaned : streams_.find(present.main_thread, present.source, present.window);
}

// The one of its process that has presented last.
std::optional<StreamIndex> Frames::predecessor_of(const KnownPresent& present) const {
    std::optional<StreamIndex> latest;
    for (const auto& [index, tracker] : trackers_) {
        const FrameStream& stream = streams_[index];
        const bool is_taken = std::ranges::count(newcomers_, index, &Newcomer::predecessor) != 0;
        if (stream.pid == present.task.pid && stream.source == present.source && !is_taken &&
            !tracker.has_exited() &&
            (!latest || stream.last_present > streams_[*latest].last_present)) {
            latest = index;
        }
    }
    return latest;
}

std::optional<StreamIndex> Frames::add_stream(const KnownPresent& present) {
    return streams_.add({present.task.pid, present.source, present.window,
                         ThreadRef::to(present.main_thread, threads_, parts_.evidence.domains)});
}

void Frames::deliver(StreamIndex index, const KnownPresent& present) {
    FrameStream& stream = streams_[index];
    auto tracker = trackers_.find(index);
    if (tracker == trackers_.end()) {
        const FrameJudge::Parts judging{parts_.window, parts_.health, parts_.evidence,
                                        parts_.limits, shape_.levels > 0};
        const auto on_judged = [this, index](const Frame& frame, const Explanation* stutter) {
            observers_.notify(streams_.handle_of(index), frame, stutter);
        };
        tracker = trackers_
                      .try_emplace(index, StreamTracker::Parts{judging, gaps_, parts_.triggers},
                                   stream, on_judged)
                      .first;
    }
    stream.window = present.window;
    if (const ThreadIndex thread = threads_.find(present.thread.handle); thread != kNoThread) {
        stream.in_workload = stream.in_workload || threads_[thread].in_workload;
    }
    tracker->second.present(present, stream.in_workload || !parts_.census.workload());
}

void Frames::route(const KnownPresent& present) {
    const auto newcomer = std::ranges::find_if(newcomers_, [&](const Newcomer& other) {
        const KnownPresent& first = other.presents.front();
        return first.task.pid == present.task.pid && first.source == present.source &&
               first.window == present.window;
    });
    if (newcomer != newcomers_.end()) {
        newcomer->presents.push_back(present);
    } else if (const auto own = stream_of(present)) {
        deliver(*own, present);
    } else if (const auto predecessor = predecessor_of(present)) {
        newcomers_.push_back({*predecessor, {present}});
    } else if (const auto added = add_stream(present)) {
        deliver(*added, present);
    } else {
        ++parts_.limits[Limit::windows];
    }
    place_newcomers(present.at);
}

// Nothing while it is too early to tell. With kNever, it cannot wait.
std::optional<bool> Frames::continues(const Newcomer& newcomer, Timestamp until) const {
    constexpr std::size_t kEnoughPresents = 3;
    constexpr Duration kShortestWait = 250ms;
    constexpr Duration kLongestWait = 2s;
    const Timestamp first = newcomer.presents.front().at;
    if (streams_[newcomer.predecessor].last_present > first) {
        return false;
    }
    const Duration waited = Interval{first, until}.length();
    const bool has_enough = newcomer.presents.size() >= kEnoughPresents;
    const StreamTracker& predecessor = trackers_.at(newcomer.predecessor);
    if (waited >= kLongestWait) {
        return has_enough || predecessor.is_closed() || predecessor.draws_steadily();
    }
    return known_if(
        has_enough && waited >= kShortestWait && waited >= 3 * predecessor.judge().typical_length(),
        true);
}

void Frames::place_newcomers(Timestamp until, std::optional<Pid> only) {
    for (auto newcomer = newcomers_.begin(); newcomer != newcomers_.end();) {
        const KnownPresent& first = newcomer->presents.front();
        const auto verdict = only.value_or(first.task.pid) == first.task.pid
                                 ? continues(*newcomer, until)
                                 : std::nullopt;
        if (!verdict) {
            ++newcomer;
            continue;
        }
        if (const auto index = *verdict ? newcomer->predecessor : add_stream(first)) {
            for (const KnownPresent& present : newcomer->presents) {
                deliver(*index, present);
            }
        } else {
            parts_.limits[Limit::windows] += std::ssize(newcomer->presents);
        }
        newcomer = newcomers_.erase(newcomer);
    }
}

// Another window of its process goes on, or a launcher has made way for its game.
bool Frames::has_handed_over(const FrameStream& silent) const {
    return std::ranges::any_of(trackers_, [&](const auto& entry) {
        const FrameStream& other = streams_[entry.first];
        const bool takes_over = silent.in_workload && other.in_workload &&
                                other.first_present > silent.last_present - 1s;
        return other.source != FrameSource::fifo && (other.pid == silent.pid || takes_over) &&
               other.last_present > silent.last_present + DrawingHabit::kShortestFreeze / 2;
    });
}

void Frames::review_silences(Timestamp until) {
    for (auto& [index, tracker] : trackers_) {
        const FrameStream& stream = streams_[index];
        if (until - stream.last_present < DrawingHabit::kShortestFreeze) {
            continue;
        }
        if (has_handed_over(stream)) {
            tracker.excuse_silence();
        } else if (std::ranges::count(newcomers_, index, &Newcomer::predecessor) == 0) {
            tracker.review_silence(until);
        }
    }
}

// With no workload, a long silence is more likely a desktop's rest than a freeze.
void Frames::drop_trackers(Timestamp until) {
    for (auto entry = trackers_.begin(); entry != trackers_.end();) {
        auto& [index, tracker] = *entry;
        const FrameStream& stream = streams_[index];
        const bool is_dormant = until - stream.last_present > kDormancy;
        if (is_dormant && !stream.in_workload) {
            tracker.excuse_silence();
        } else if (is_dormant && tracker.is_closed()) {
            tracker.end_silence(until);
        }
        const bool is_needed = tracker.judge().waiting_since() != kNever || stream.freeze ||
                               std::ranges::count(newcomers_, index, &Newcomer::predecessor) != 0;
        const bool has_ended =
            tracker.has_exited() || (is_dormant && (!stream.in_workload || tracker.is_closed() ||
                                                    stream.source == FrameSource::fifo));
        entry = has_ended && !is_needed ? trackers_.erase(entry) : std::next(entry);
    }
}

void Frames::forget_evidence(Timestamp until) {
    Timestamp needed = until - FrameJudge::kSettlingTime;
    bool is_drawing =
        parts_.coverage.relayed_presents || until < expected_until_ || !queue_.empty();
    for (const auto& [index, tracker] : trackers_) {
        const Timestamp last = streams_[index].last_present;
        const Timestamp oldest =
            std::min(tracker.judge().waiting_since(), until - last <= kDormancy ? last : kNever);
        needed = std::min(needed, std::max(oldest, until - 2 * kDormancy));
        is_drawing = is_drawing || oldest != kNever || streams_[index].freeze;
    }
    keeps_evidence_ = is_drawing;
    parts_.journal.keep_from(JournalReader::frames, is_drawing ? needed : kNever);
}

void Frames::forget_drawn_frames(Timestamp until) {
    constexpr Duration kTrimmingPeriod = 10s;
    if (shape_.reach() > kDrawnLive || until - trimmed_ < kTrimmingPeriod) {
        return;
    }
    trimmed_ = until;
    for (const StreamIndex index : streams_.indices()) {
        std::deque<Frame>& frames = streams_[index].frames;
        while (!frames.empty() && frames.front().interval.end < until - kDrawnLive) {
            frames.pop_front();
        }
    }
}

void Frames::sweep_streams() {
    IndexSet<StreamIndex> followed;
    for (const auto& [index, tracker] : trackers_) {
        followed.insert(index);
    }
    streams_.sweep(followed, parts_.window.now());
}

void Frames::list_stacks(IndexSet<StackIndex>& stacks) const {
    streams_.list_stacks(stacks);
    for (const auto& [index, tracker] : trackers_) {
        tracker.judge().explainer().list_stacks(stacks);
    }
}

void Frames::settle(Timestamp now) {
    constexpr Duration kTidyingPeriod = 250ms;
    release(now);
    const Timestamp until = queue_.complete_until(now);
    place_newcomers(until);
    for (auto& [index, tracker] : trackers_) {
        tracker.judge().settle(now, tracker.has_exited() ? kNever : until);
    }
    if (now - tidied_ >= kTidyingPeriod) {
        tidied_ = now;
        review_silences(until);
        drop_trackers(until);
        forget_evidence(until);
        forget_drawn_frames(until);
    }
    due_ = keeps_evidence_ ? now + 20ms : kNever;
}

void Frames::finish() {
    has_finished_ = true;
    release(kNever);
    place_newcomers(kNever);
    const Timestamp now = parts_.window.now();
    const Timestamp until = parts_.coverage.polled_presents ? queue_.complete_until(now) : now;
    review_silences(until);
    for (auto& [index, tracker] : trackers_) {
        tracker.end_silence(until);
        tracker.judge().settle(kNever, kNever);
    }
    due_ = kNever;
}

bool Frames::has_judged(Interval frame) const {
    return std::ranges::all_of(trackers_, [frame](const auto& entry) {
        return entry.second.judge().waiting_since() > frame.start;
    });
}

}  // namespace ringside
