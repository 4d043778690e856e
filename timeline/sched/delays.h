// Charges each wait for a CPU to the domains that held that CPU meanwhile.
#pragma once

#include "timeline/sched/occupancy.h"
#include "timeline/sched/throttling.h"
#include "timeline/store/ledger.h"
#include "timeline/store/triggers.h"
#include "timeline/store/wait_tallies.h"

namespace ringside {

class Delays {
public:
    struct Parts {
        const TimeWindow& window;
        const ThreadTable& threads;
        const DomainTable& domains;
        const Occupancy& occupancy;
        Ledger& ledger;
        Triggers& triggers;
        Throttling* throttling;  // Null where CPUs have no quotas.
    };

    explicit Delays(Parts parts) : parts_(parts) {}

    [[gnu::always_inline]] void charge(ThreadIndex index, Interval wait) {
        const Thread& thread = parts_.threads[index];
        parts_.occupancy.for_each_stay(
            thread.cpu, wait.within(parts_.window.bounds()), true,
            [&](ThreadIndex /*thread*/, DomainIndex holder, Interval part)
                __attribute__((always_inline)) {
                    parts_.ledger.tally(index, delay_by(holder), {0, part.length()});
                });
        if (wait.length() >= Throttling::kShortest || !parts_.triggers.empty()) {
            examine(index, wait);
        }
    }

    // For the histogram, once the thread has its CPU.
    [[gnu::always_inline]] void count_wait(ThreadIndex index, Interval wait) {
        if (parts_.window.contains(wait.end)) {
            parts_.ledger.count_wait(index, wait.length());
        }
    }

    [[nodiscard]] const Occupancy& occupancy() const { return parts_.occupancy; }

private:
    [[gnu::noinline]] void examine(ThreadIndex index, Interval wait) {
        const Thread& thread = parts_.threads[index];
        parts_.triggers.note_wait(parts_.domains[thread.domain], {thread.wait_began, wait.end});
        if (wait.length() >= Throttling::kShortest && parts_.throttling != nullptr) {
            parts_.throttling->note_wait(index, wait);
        }
    }

    Parts parts_;
};

}  // namespace ringside
