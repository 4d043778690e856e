// Moves threads between run states, and charges a wait, or a run that no CPU accounts for, when it
// ends. It knows which of those are still open, so that a query can add them without changing any.
#pragma once

#include <vector>

#include "timeline/delays.h"
#include "timeline/journal.h"
#include "timeline/ledger.h"
#include "timeline/span_listener.h"

namespace ringside {

// Time that is passing now and has not been charged yet.
struct OpenSpan {
    Interval interval;  // Ends at kNever, unless the thread has changed its domain since.
    Charge charge;
    ThreadIndex thread = kNoThread;
    CpuId cpu = kNoCpu;
    std::optional<DomainIndex> domain{};
};

class RunStates {
public:
    RunStates(ThreadTable& threads, Ledger& ledger, Delays& delays, Journal& journal)
        : threads_(threads), ledger_(ledger), delays_(delays), journal_(journal) {}

    // Ends the thread's present state at `time`, and charges it.
    void change(ThreadIndex index, RunState state, Timestamp time) {
        const Thread& thread = threads_[index];
        if (is_open(thread.state)) {
            ledger_.charge(index, charge_for(thread.state),
                           Spread::solid({thread.state_since, time}));
        }
        if (thread.state == RunState::waiting) {
            delays_.charge(index, {thread.state_since, time});
        }
        if (journal_.is_on()) {
            journal_.note_state(index, time);
        }
        if (listener_ != nullptr) {
            listener_->state_ended(thread, time);
        }
        const bool waits_on = thread.state == RunState::waiting && state == RunState::waiting;
        const Timestamp began = waits_on ? thread.wait_began : time;
        reset(index, state, time);
        threads_[index].wait_began = began;
    }

    // The same, for when nobody knows when the present state ended: nothing is charged.
    void reset(ThreadIndex index, RunState state, Timestamp time) {
        Thread& thread = threads_[index];
        if (is_open(thread.state) && !is_open(state)) {
            threads_[open_.back()].open_position = thread.open_position;
            open_[thread.open_position] = open_.back();
            open_.pop_back();
        } else if (!is_open(thread.state) && is_open(state)) {
            thread.open_position = static_cast<std::uint32_t>(open_.size());
            open_.push_back(index);
        }
        thread.state = state;
        thread.state_since = thread.wait_began = time;
    }

    void set_listener(SpanListener* listener) { listener_ = listener; }
    [[nodiscard]] SpanListener* listener() const { return listener_; }

    // Ends every open state on a CPU whose switches are no longer seen.
    void abandon(CpuId cpu, Timestamp time) {
        for (const ThreadIndex index : std::vector{open_}) {
            if (threads_[index].cpu == cpu && !threads_[index].is_xen) {
                change(index, RunState::unknown, time);
            }
        }
    }

    void append_open_spans(std::vector<OpenSpan>& spans) const {
        for (const ThreadIndex index : open_) {
            const Thread& thread = threads_[index];
            spans.push_back({{thread.state_since, kNever}, charge_for(thread.state), index});
        }
    }

private:
    static bool is_open(RunState state) {
        return state == RunState::waiting || state == RunState::running_own;
    }
    static Charge charge_for(RunState state) {
        return state == RunState::waiting ? Charge::wait : Charge::task;
    }

    ThreadTable& threads_;
    Ledger& ledger_;
    Delays& delays_;
    Journal& journal_;
    std::vector<ThreadIndex> open_;
    SpanListener* listener_ = nullptr;
};

}  // namespace ringside
