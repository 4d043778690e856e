// What each thread did in the last moments, exactly, who woke whom, and annotations on that time.
// Slow intervals are explained from it. It is written only while a reader needs it.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "timeline/events/domain_events.h"
#include "timeline/events/frame_events.h"
#include "timeline/events/gpu_events.h"
#include "timeline/sched/annotation.h"
#include "timeline/sched/occupancy.h"
#include "timeline/sched/waker.h"

namespace ringside {

struct JournalEntry {
    Interval interval;
    ThreadHandle other{};  // That held the CPU, or that woke it.
    RunState state;        // on_cpu, waiting or asleep.
    Waker waker = Waker::unknown;
    bool is_uninterruptible = false;
    Stop stop = Stop::none;
    bool cpu_was_idle = false;
    CpuId cpu = kNoCpu;
    EngineIndex engine = kNoEngine;  // Whose job's end woke it.

    // It had nothing to do until something came.
    [[nodiscard]] bool is_idle() const {
        return state == RunState::asleep && !is_uninterruptible && stop == Stop::none;
    }
};

enum class JournalReader : std::uint8_t { frames, steps, count };

class Journal {
public:
    // On a fast disk, most of a page fault is the kernel's work on the CPU. This much is taken for
    // that.
    static constexpr Duration kFaultWork = 150us;

    struct Log {
        ThreadHandle thread{};
        std::deque<JournalEntry> entries;
        Timestamp cut_until = kTimeZero;  // Entries before this were dropped for lack of room.
    };
    using Annotations = std::deque<Annotation>;  // In the order of their ends.

    Journal(const ThreadTable& threads, const Occupancy& occupancy)
        : threads_(threads), occupancy_(occupancy) {
        needed_from_.values.fill(kNever);
    }

    // The reader needs nothing that ended before `time`; with kNever, nothing at all.
    void keep_from(JournalReader reader, Timestamp time);
    [[nodiscard]] bool is_on() const { return is_on_; }

    // The thread's present state ends.
    void note_state(ThreadIndex index, Timestamp end);
    void note_wake(ThreadIndex index, const WakeContext& context);
    void annotate(AnnotationKind kind, const Subject& subject, const Annotation& annotation);

    void apply(const MajorFault& event);
    void apply(const Signalled& event);
    void apply(const StealReading& event);

    // Null if there is none.
    [[nodiscard]] const Log* log_of(ThreadIndex index) const;
    [[nodiscard]] const Annotations& annotations(AnnotationKind kind, const Subject& subject) const;
    [[nodiscard]] const std::map<Subject, Annotations>& annotations(AnnotationKind kind) const {
        return annotations_[kind];
    }
    // The longest that any one thread of the process ran in that time.
    [[nodiscard]] Duration longest_run_in(Pid pid, Interval interval) const;
    void list_stacks(IndexSet<StackIndex>& stacks) const;

private:
    void forget_before(Timestamp time);
    void append(ThreadIndex index, const JournalEntry& entry);
    void cut_to(Log& log, std::size_t length);
    void make_room();
    [[nodiscard]] Waker waker_of(const WakeContext& context) const;
    [[nodiscard]] EngineIndex engine_that_woke(const Thread& thread, const WakeContext& context,
                                               bool is_by_gpu) const;

    const ThreadTable& threads_;
    const Occupancy& occupancy_;
    bool is_on_ = false;
    EnumArray<JournalReader, Timestamp> needed_from_;
    std::unordered_map<Generation, Log> logs_;  // By their threads'.
    std::size_t entry_count_ = 0;
    EnumArray<AnnotationKind, std::map<Subject, Annotations>> annotations_;
    std::map<CpuId, Signalled> last_signals_;
    std::vector<JournalEntry> pieces_;
};

// The part of a list in time order that overlaps `interval`.
[[nodiscard]] auto overlapping(const auto& entries, Interval interval) {
    const auto first = std::ranges::upper_bound(
        entries, interval.start, {}, [](const auto& entry) { return entry.interval.end; });
    return std::ranges::subrange{first, std::find_if(first, entries.end(), [=](const auto& entry) {
                                     return entry.interval.start >= interval.end;
                                 })};
}

// The part of it that ends after `interval` starts, and no later than it ends.
[[nodiscard]] auto ending_in(const auto& entries, Interval interval) {
    const auto end_of = [](const auto& entry) { return entry.interval.end; };
    const auto first = std::ranges::upper_bound(entries, interval.start, {}, end_of);
    return std::ranges::subrange{
        first, std::ranges::upper_bound(first, entries.end(), interval.end, {}, end_of)};
}

}  // namespace ringside
