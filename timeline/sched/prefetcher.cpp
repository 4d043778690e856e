#include "timeline/sched/prefetcher.h"

namespace ringside {
namespace {

void fetch_sums(const auto& owner) {
    __builtin_prefetch(&owner.usage[Charge::task]);
    __builtin_prefetch(&owner.usage[Charge::wait]);
    __builtin_prefetch(&owner.tallies);
    __builtin_prefetch(&owner.tallies.waits());
}

void fetch_thread(const ThreadTable& threads, Tid tid) {
    if (const ThreadIndex index = threads.find(tid); index != kNoThread) {
        __builtin_prefetch(&threads[index]);
        __builtin_prefetch(&threads[index].exited);
        __builtin_prefetch(&threads[index].domain);
        fetch_sums(threads[index]);
    }
}

// Calls `visit` with the thread that comes and the one that goes, where both are known.
void for_each_pair(const ThreadTable& threads, std::span<const ComingSwitch> switches,
                   const auto& visit) {
    for (const ComingSwitch& coming : switches) {
        const ThreadIndex next = threads.find(coming.next);
        const ThreadIndex previous = threads.find(coming.previous);
        if (next != kNoThread && previous != kNoThread) {
            visit(threads[next], threads[previous]);
        }
    }
}

}  // namespace

// Unless they are inlined, GCC drops the calls that do nothing but prefetch.
[[gnu::flatten]] void Prefetcher::fetch(std::span<const ComingSwitch> switches) const {
    for (const ComingSwitch& coming : switches) {
        fetch_thread(threads, coming.previous);
        fetch_thread(threads, coming.next);
        cpus.prefetch(coming.cpu);
        occupancy.prefetch(coming.cpu);
    }
    // The one that comes has most likely waited for the one that goes.
    for_each_pair(threads, switches, [this](const Thread& next, const Thread& previous) {
        fetch_sums(domains[next.domain]);
        __builtin_prefetch(&domains[previous.domain].usage[Charge::task]);
        next.tallies.prefetch(delay_by(previous.domain));
    });
    for_each_pair(threads, switches, [this](const Thread& next, const Thread& previous) {
        domains[next.domain].tallies.prefetch(delay_by(previous.domain));
    });
}

}  // namespace ringside
