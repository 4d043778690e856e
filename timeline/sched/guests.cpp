#include "timeline/sched/guests.h"

namespace ringside {

void Guests::apply(const GuestEntry& event) {
    if (const ThreadIndex index = parts_.census.identify(event.task); index != kNoThread) {
        parts_.census.mark_vcpu(index, event.vcpu);
        parts_.scheduler.change_charge(event.cpu, event.task, event.time, std::nullopt,
                                       Charge::guest);
        exits_.end(index, event.time);
    }
}

void Guests::apply(const GuestExit& event) {
    if (const ThreadIndex index = parts_.census.identify(event.task); index != kNoThread) {
        parts_.census.mark_vcpu(index, -1);
        parts_.scheduler.change_charge(event.cpu, event.task, event.time, Charge::guest,
                                       Charge::hypervisor);
        exits_.begin(index, event.time, event.reason);
    }
}

void Guests::apply(const GuestLeftToUser& event) {
    parts_.scheduler.change_charge(event.cpu, event.task, event.time, std::nullopt, Charge::task);
}

void Guests::note_departure(const Switch& event) {
    const ThreadIndex index = parts_.threads.find(event.previous.tid);
    if (index == kNoThread || parts_.threads[index].runs_as == Charge::task) {
        return;
    }
    if (GuestExits::Exit* exit = exits_.latest_of(index)) {
        exit->left_cpu = std::min(exit->left_cpu, event.time);
    }
}

// A halt polls until it ends, or until the vCPU gives up its CPU.
void Guests::apply(const HaltEnded& event) {
    const ThreadIndex index = parts_.threads.find(event.task.tid);
    GuestExits::Exit* exit = exits_.latest_of(index);
    if (exit == nullptr || exit->since == kNever || !parts_.coverage.switches) {
        return;
    }
    const Interval poll{std::max(event.time - event.length, exit->since),
                        std::min(event.time, exit->left_cpu)};
    exit->left_cpu = kNever;
    parts_.ledger.charge(index, Charge::halt_poll, Spread::solid(poll));
}

// Entries and exits may go missing from here on.
void Guests::apply(const GapEdge& event) {
    if (!event.affects(ChannelKind::kvm)) {
        return;
    }
    for (auto& [thread, exit] : exits_.latest()) {
        if (parts_.threads[thread.index].cpu == event.cpu || !is_valid(event.cpu)) {
            parts_.states.set_runs_as(thread.index, Charge::task);
            exit.since = kNever;
        }
    }
}

}  // namespace ringside
