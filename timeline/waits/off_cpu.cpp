#include "timeline/waits/off_cpu.h"

#include "timeline/store/health.h"

namespace ringside {
namespace {

constexpr std::size_t kMostFrozenCgroups = 4096;

AnnotationKind annotation_for(MemoryWork work) {
    if (work == MemoryWork::compaction) {
        return AnnotationKind::compaction;
    }
    return work == MemoryWork::reclaim ? AnnotationKind::reclaim : AnnotationKind::reclaim_at_limit;
}

}  // namespace

void OffCpu::charge(ThreadIndex index, HoldUp hold_up, Timestamp end) {
    const Interval sleep =
        Interval{parts_.threads[index].state_since, end}.within(parts_.window.bounds());
    if (!sleep.empty()) {
        parts_.ledger.tally(index, tally_key_of(hold_up), {1, sleep.length()});
    }
}

void OffCpu::apply(const MemoryStall& event) {
    const ThreadIndex index = parts_.census.identify(event.task);
    if (index == kNoThread) {
        return;
    }
    const ThreadHandle thread = parts_.threads.handle_of(index);
    parts_.states.set_makes_room(index, event.begins);
    if (event.begins) {
        making_room_since_[thread] = event.time;
    } else if (const auto began = making_room_since_.extract(thread)) {
        const Interval stall{began.mapped(), event.time};
        parts_.journal.annotate(annotation_for(event.work), thread, {stall});
        if (const Interval inside = stall.within(parts_.window.bounds()); !inside.empty()) {
            parts_.ledger.tally(index, kMakingRoom, {1, inside.length()});
        }
    }
}

// A stall whose end is missed would go on for ever.
void OffCpu::apply(const GapEdge& event) {
    if (!event.affects(ChannelKind::waits)) {
        return;
    }
    for (const auto& [thread, since] : std::exchange(making_room_since_, {})) {
        if (parts_.threads.contains(thread)) {
            parts_.states.set_makes_room(thread.index, false);
        }
    }
}

void OffCpu::note_stop_request(Pid pid, Timestamp time, Task sender) {
    const ThreadIndex by = parts_.census.identify(sender);
    const ThreadIndex main = parts_.threads.find(main_thread_of(pid));
    if (by != kNoThread && main != kNoThread) {
        parts_.journal.annotate(AnnotationKind::stop_request, parts_.threads.handle_of(main),
                                {{time, time}, parts_.threads.handle_of(by)});
    }
}

void OffCpu::apply(const StopSent& event) {
    if (const ThreadIndex target = parts_.threads.find(event.target); target != kNoThread) {
        note_stop_request(parts_.threads[target].pid, event.time, event.sender);
    }
}

// A frozen thread looks like any that sleeps. The freezer wakes each one first, so its last sleep
// has begun since then.
void OffCpu::mark_as_frozen(const Process& process, Timestamp since) {
    for (const ThreadIndex index : process.threads) {
        const Thread& thread = parts_.threads[index];
        if (thread.state == RunState::asleep && thread.state_since >= since &&
            thread.stop == Stop::none && !thread.sleeps_uninterruptibly) {
            parts_.states.set_way_of_sleeping(index, false, Stop::freezer);
        }
    }
}

void OffCpu::apply(const CgroupFrozen& event) {
    const CgroupIndex cgroup =
        parts_.cgroups.find_or_add(Hierarchy::unified, event.path, event.time);
    const auto frozen = frozen_since_.extract(std::string{event.path});
    if (parts_.cgroups[cgroup].path != event.path) {
        return;  // The table is full.
    }
    if (event.is_frozen && frozen_since_.size() < kMostFrozenCgroups) {
        frozen_since_.emplace(event.path, event.time);
    }
    for (const auto& [pid, process] : parts_.census.processes()) {
        if (!parts_.cgroups.is_inside(process.lineage.cgroups[Hierarchy::unified], cgroup)) {
            continue;
        }
        if (event.is_frozen) {
            note_stop_request(pid, event.time, event.by);
        } else {
            mark_as_frozen(process, frozen ? frozen.mapped() : kTimeZero);
        }
    }
}

// The count is of the nanoseconds that the readings cover.
void OffCpu::apply(const PressureReading& event) {
    const Spread stalled = Spread{event.interval, event.stalled}.within(parts_.window.bounds());
    const Tally amount{stalled.interval.length().count(), stalled.amount};
    if (event.pid == kNoPid) {
        machine_[tally_key_of(event.resource)] += amount;
        return;
    }
    const ThreadIndex main = parts_.census.main_thread(event.pid);
    if (main == kNoThread) {
        return;
    }
    // Any other kind of domain is only a part of the cgroup.
    Domain& domain = parts_.domains[parts_.threads[main].domain];
    if (domain.kind == DomainKind::container || domain.kind == DomainKind::vm ||
        domain.kind == DomainKind::cgroup) {
        domain.tallies[tally_key_of(event.resource)] += amount;
    }
}

}  // namespace ringside
