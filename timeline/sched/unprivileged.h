// Accounting for when the system-wide switches are out of reach: the workload's own switch records
// and samples, and readings of /proc for everything else.
#pragma once

#include "timeline/sched/scheduler.h"

namespace ringside {

class UnprivilegedAccounting {
public:
    struct Parts {
        const TimeWindow& window;
        const Coverage& coverage;
        const ThreadTable& threads;
        const Health& health;
        CpuTable& cpus;
        Ledger& ledger;
        Census& census;
        RunStates& states;
    };

    explicit UnprivilegedAccounting(Parts parts) : parts_(parts) {}

    void apply(const OwnSwitch& event);
    void apply(const Sample& event);
    void apply(const CpuReading& event);
    void apply(const ThreadReading& event);
    void apply(const ThreadExit& event);
    void apply(const GapEdge& event);

    void forget_folded_threads() { parts_.threads.erase_folded(carried_); }

    // The part of the window for which every source has reported. Readings of /proc come late.
    [[nodiscard]] Interval settled() const;

private:
    // What one event of a thread leaves to the next.
    struct Carried {
        std::map<CpuId, Duration> sampled_run{};
        Duration polled_wait{};  // All that /proc has reported.
    };

    void charge_run(ThreadIndex index, RunState next_state, Timestamp time);
    void weigh(ThreadIndex index, Interval run);
    Carried& carried_by(ThreadIndex index) { return carried_[parts_.threads.handle_of(index)]; }

    Parts parts_;
    std::map<ThreadHandle, Carried> carried_;
    Timestamp last_reading_ = kTimeZero;  // Of a CPU.
    bool has_had_gap_ = false;
};

}  // namespace ringside
