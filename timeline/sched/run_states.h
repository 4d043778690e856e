// Moves threads between run states, and charges a wait, or a run that no CPU accounts for, when it
// ends. It knows which of those are still open, so that a query can add them without changing any.
#pragma once

#include <vector>

#include "base/observers.h"
#include "timeline/sched/delays.h"
#include "timeline/sched/journal.h"
#include "timeline/store/ledger.h"

namespace ringside {

// Time that is passing now and has not been charged yet.
struct OpenSpan {
    Interval interval;  // Ends at kNever, unless the thread has changed its domain since.
    Charge charge;
    ThreadIndex thread = kNoThread;
    CpuId cpu = kNoCpu;
    std::optional<DomainIndex> domain{};
    const Occupancy* holders = nullptr;  // For a wait: of the CPUs that it is for.
};

using StateObservers = Observers<ThreadIndex, Timestamp>;

class RunStates {
public:
    struct Parts {
        ThreadTable& threads;
        Ledger& ledger;
        Delays& delays;
        StateObservers& observers;
        Journal* journal;  // Null for threads whose intervals are never explained.
    };

    explicit RunStates(Parts parts)
        : threads_(parts.threads),
          ledger_(parts.ledger),
          delays_(parts.delays),
          observers_(parts.observers),
          journal_(parts.journal) {}

    // Ends the thread's present state at `time`, and charges it.
    [[gnu::always_inline]] void change(ThreadIndex index, RunState state, Timestamp time) {
        const Thread& thread = threads_[index];
        if (thread.state == RunState::waiting) {
            ledger_.charge(index, Charge::wait, Spread::solid({thread.state_since, time}));
            delays_.charge(index, {thread.state_since, time});
        } else if (thread.state == RunState::running_own) {
            ledger_.charge(index, Charge::task, Spread::solid({thread.state_since, time}));
        }
        if (journal_ != nullptr && journal_->is_on()) {
            journal_->note_state(index, time);
        }
        if (!observers_.empty()) {
            observers_.notify(index, time);
        }
        const bool waits_on = thread.state == RunState::waiting && state == RunState::waiting;
        if (thread.state == RunState::waiting && state == RunState::on_cpu) {
            delays_.count_wait(index, {thread.wait_began, time});
        }
        const Timestamp began = waits_on ? thread.wait_began : time;
        reset(index, state, time);
        threads_.state(index).wait_began = began;
    }

    // The same, for when nobody knows when the present state ended: nothing is charged.
    [[gnu::always_inline]] void reset(ThreadIndex index, RunState state, Timestamp time) {
        ThreadState& thread = threads_.state(index);
        if (is_open(state) && !thread.is_listed) {
            list(index);
        }
        thread.state = state;
        thread.state_since = thread.wait_began = time;
    }

    // Its wait ends at `time`. It is known to have been on the CPU only `since` then.
    [[gnu::always_inline]] void put_on_cpu(ThreadIndex index, CpuId cpu, Timestamp time,
                                           Timestamp since) {
        change(index, RunState::on_cpu, time);
        ledger_.note_cpu(index, cpu);
        ThreadState& thread = threads_.state(index);
        thread.state_since = since;
        thread.cpu = cpu;
        thread.was_woken = false;
        thread.woken_on_cpu = false;
    }

    // The CPU that it runs on, or is queued for.
    void set_cpu(ThreadIndex index, CpuId cpu) { threads_.state(index).cpu = cpu; }
    void set_woken(ThreadIndex index, bool was_woken) {
        threads_.state(index).was_woken = was_woken;
    }
    void set_woken_on_cpu(ThreadIndex index, bool was_woken) {
        threads_.state(index).woken_on_cpu = was_woken;
    }
    void set_way_of_sleeping(ThreadIndex index, bool is_uninterruptible, Stop stop) {
        threads_.state(index).sleeps_uninterruptibly = is_uninterruptible;
        threads_.state(index).stop = stop;
    }
    void set_waits_for_gpu(ThreadIndex index, bool waits) {
        threads_.state(index).waits_for_gpu = waits;
    }
    void set_makes_room(ThreadIndex index, bool does) { threads_.state(index).makes_room = does; }
    void set_runs_as(ThreadIndex index, Charge charge) { threads_.state(index).runs_as = charge; }

    // Ends every open state on a CPU whose switches are no longer seen.
    void abandon(CpuId cpu, Timestamp time) {
        for (const ThreadIndex index : listed_) {
            if (is_open(threads_[index].state) && threads_[index].cpu == cpu) {
                change(index, RunState::unknown, time);
            }
        }
    }

    void append_open_spans(std::vector<OpenSpan>& spans) const {
        for (const ThreadIndex index : listed_) {
            if (const Thread& thread = threads_[index]; is_open(thread.state)) {
                spans.push_back({.interval = {thread.state_since, kNever},
                                 .charge = charge_for(thread.state),
                                 .thread = index,
                                 .holders = &delays_.occupancy()});
            }
        }
    }

    // Forgets the threads whose states are not open, which those that are folded never are.
    void drop_closed() {
        for (const ThreadIndex index : listed_) {
            threads_.state(index).is_listed = is_open(threads_[index].state);
        }
        std::erase_if(listed_, [this](ThreadIndex index) { return !threads_[index].is_listed; });
        size_to_prune_at_ = 2 * listed_.size() + kMostClosed;
    }

private:
    static bool is_open(RunState state) {
        return state == RunState::waiting || state == RunState::running_own;
    }
    static Charge charge_for(RunState state) {
        return state == RunState::waiting ? Charge::wait : Charge::task;
    }

    [[gnu::noinline]] void list(ThreadIndex index) {
        if (listed_.size() >= size_to_prune_at_) {
            drop_closed();
        }
        threads_.state(index).is_listed = true;
        listed_.push_back(index);
    }

    static constexpr std::size_t kMostClosed = 1024;

    ThreadTable& threads_;
    Ledger& ledger_;
    Delays& delays_;
    StateObservers& observers_;
    Journal* journal_;
    // Every thread with an open state, and some that have had one: those are likely to again.
    std::vector<ThreadIndex> listed_;
    std::size_t size_to_prune_at_ = kMostClosed;
};

}  // namespace ringside
