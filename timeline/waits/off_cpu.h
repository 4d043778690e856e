// Charges domains with the time in which their threads could not go on, though they were not
// waiting for a CPU: for I/O, for memory, or because they were stopped. A thread that is asleep
// with nothing to do is charged nothing.
#pragma once

#include <map>

#include "timeline/owners/census.h"
#include "timeline/sched/run_states.h"

namespace ringside {

// Nothing unless the thread is asleep, and is being held up.
[[nodiscard]] inline std::optional<HoldUp> hold_up_of(const ThreadState& thread) {
    if (thread.state != RunState::asleep || thread.waits_for_gpu) {
        return std::nullopt;
    }
    if (thread.stop != Stop::none) {
        return HoldUp::stopped;
    }
    if (thread.makes_room) {
        return HoldUp::memory;
    }
    return thread.sleeps_uninterruptibly ? std::optional{HoldUp::io} : std::nullopt;
}

class OffCpu {
public:
    struct Parts {
        const TimeWindow& window;
        const ThreadTable& threads;
        DomainTable& domains;
        Cgroups& cgroups;
        Census& census;
        Ledger& ledger;
        RunStates& states;
        Journal& journal;
    };

    explicit OffCpu(Parts parts) : parts_(parts) {}

    // It must come before the scheduler's, which ends the sleep.
    [[gnu::always_inline]] void apply(const Wakeup& event) {
        const ThreadIndex index = parts_.threads.find(event.tid);
        if (index == kNoThread) {
            return;
        }
        if (const auto hold_up = hold_up_of(parts_.threads[index])) [[unlikely]] {
            charge(index, *hold_up, event.time);
        }
    }
    void apply(const MemoryStall& event);
    void apply(const StopSent& event);
    void apply(const CgroupFrozen& event);
    void apply(const PressureReading& event);
    void apply(const GapEdge& event);

    // The pressure on the whole machine.
    [[nodiscard]] const Tallies& machine() const { return machine_; }

private:
    void charge(ThreadIndex index, HoldUp hold_up, Timestamp end);
    void note_stop_request(Pid pid, Timestamp time, Task sender);
    void mark_as_frozen(const Process& process, Timestamp since);

    Parts parts_;
    std::map<ThreadHandle, Timestamp> making_room_since_;
    std::map<std::string, Timestamp, std::less<>> frozen_since_;  // By the cgroup's path.
    Tallies machine_;
};

}  // namespace ringside
