#include "timeline/explain/clues.h"

namespace ringside {
namespace {

// A sync waits for the file system's journal too, well after its own data has been written.
constexpr Duration kAroundDiskUse = 200ms;
// A stop takes effect once each thread has come back from the kernel.
constexpr Duration kTimeToStop = 1s;
// The kernel counts steal at the next tick, and in steps of 10 ms.
constexpr Duration kStealLag = 20ms;
constexpr Duration kShortestHole = 8ms;

bool covers(const Journal& journal, AnnotationKind kind, Timestamp time) {
    return !overlapping(journal.annotations(kind, kWholeMachine), {time, time + 1ns}).empty();
}

}  // namespace

const Annotation* look_during(const Journal& journal, ThreadHandle thread, Interval sleep) {
    const auto looks = ending_in(journal.annotations(AnnotationKind::sleep_stack, thread), sleep);
    return looks.empty() ? nullptr : &looks.back();
}

DiskId disk_awaited(const Journal& journal, ThreadHandle thread, Interval sleep) {
    const auto& uses = journal.annotations(AnnotationKind::disk_use, thread);
    if (const auto before = ending_in(uses, {sleep.start - kAroundDiskUse, sleep.end});
        !before.empty()) {
        return before.back().disk;
    }
    const auto after = ending_in(uses, {sleep.end, sleep.end + kAroundDiskUse});
    return after.empty() ? kNoDisk : after.front().disk;
}

bool leads_to_fault(const Journal& journal, const Journal::Log& log, Interval sleep) {
    const auto after = std::ranges::upper_bound(
        log.entries, sleep.end, {}, [](const JournalEntry& entry) { return entry.interval.end; });
    const auto run =
        std::ranges::find(after, log.entries.end(), RunState::on_cpu, &JournalEntry::state);
    const Timestamp limit =
        (run == log.entries.end() ? sleep.end : run->interval.start) + 4 * Journal::kFaultWork;
    const auto& faults = journal.annotations(AnnotationKind::major_fault, log.thread);
    return !ending_in(faults, {sleep.end, limit}).empty();
}

Reason shortage_behind_fault(const Journal& journal, Timestamp time) {
    if (covers(journal, AnnotationKind::swap_ins, time)) {
        return Reason::swap;
    }
    return covers(journal, AnnotationKind::refaults, time) ? Reason::refault : Reason::none;
}

std::optional<ThreadHandle> sender_of_stop(const Journal& journal, ThreadHandle main_thread,
                                           Timestamp time) {
    const auto requests = ending_in(journal.annotations(AnnotationKind::stop_request, main_thread),
                                    {time - kTimeToStop, time});
    return requests.empty() ? std::nullopt : std::optional{requests.back().thread};
}

bool was_stolen(const Journal& journal, CpuId cpu, Interval interval) {
    Duration stolen{};
    for (const Annotation& reading : overlapping(journal.annotations(AnnotationKind::steal, cpu),
                                                 {interval.start, interval.end + kStealLag})) {
        stolen += reading.busy;
    }
    return stolen > 0ns && 2 * stolen >= interval.length();
}

Duration stolen_from_run(const Journal& journal, ThreadHandle thread, CpuId cpu, Interval run) {
    const auto& samples = journal.annotations(AnnotationKind::sample, thread);
    if (run.length() < kShortestHole || samples.empty()) {
        return 0ns;
    }
    const Duration period = samples.back().busy;
    Duration stolen{};
    // The sample that fell due meanwhile comes as soon as the CPU is back, so each hole ends at
    // one.
    for (const Annotation& sample : ending_in(samples, run)) {
        const Interval hole{run.start + period, sample.interval.end};
        if (hole.length() >= std::max(kShortestHole, 2 * period) &&
            was_stolen(journal, cpu, hole)) {
            stolen += hole.length();
        }
        run.start = sample.interval.end;
    }
    return stolen;
}

}  // namespace ringside
