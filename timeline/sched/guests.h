// KVM's vCPUs: when they are inside their guests, why they left, and how long they polled.
#pragma once

#include "timeline/events/domain_events.h"
#include "timeline/sched/guest_exits.h"
#include "timeline/sched/scheduler.h"

namespace ringside {

class Guests {
public:
    struct Parts {
        const TimeWindow& window;
        const Coverage& coverage;
        const ThreadTable& threads;
        Ledger& ledger;
        NameTable& names;
        Census& census;
        RunStates& states;
        Scheduler& scheduler;
        Occupancy& occupancy;
    };

    explicit Guests(Parts parts) : parts_(parts) {}

    void apply(const GuestEntry& event);
    void apply(const GuestExit& event);
    void apply(const GuestLeftToUser& event);
    void apply(const HaltEnded& event);
    void apply(const GapEdge& event);
    void apply(const Switch& event) {
        if (parts_.coverage.guests) {
            note_departure(event);
        }
    }

    void forget_folded_threads() { parts_.threads.erase_folded(exits_.latest()); }

private:
    void note_departure(const Switch& event);

    Parts parts_;
    GuestExits exits_{parts_.window, parts_.threads, parts_.ledger, parts_.names};
    Subscription adoptions_ = parts_.ledger.guest_observers().add(
        [this](ThreadIndex index) { parts_.occupancy.reassign(index); });
};

}  // namespace ringside
