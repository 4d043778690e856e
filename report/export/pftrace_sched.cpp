#include "report/export/pftrace_sched.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace ringside::pftrace {
namespace {

constexpr std::string_view kIdleTaskName = "swapper";

}  // namespace

Host Sched::host() const {
    return model_.coverage.switches || model_.coverage.own_switches ? Host::kernel : Host::xen;
}

Sched::Cpu& Sched::cpu_of(CpuId id) {
    auto found = cpus_.find(id);
    if (found == cpus_.end()) {
        found = cpus_.emplace(id, Cpu{id, {id, packets_}, model_.window.elapsed().start}).first;
    }
    return found->second;
}

void Sched::switch_to(Cpu& cpu, Timestamp time, Tid next, std::string_view name) {
    // Perfetto takes a CPU's first switch only to learn who leaves at the second.
    if (cpu.holder == kNoTid) {
        cpu.bundle.add_switch(time, EndState::runnable, kIdleTid, kIdleTaskName);
    }
    cpu.bundle.add_switch(time, cpu.end_state, next, name);
    cpu.holder = next;
    cpu.end_state = EndState::runnable;
}

// The time between two runs was idle, or is not known. Before a CPU's first switch that needs no
// stand-in, because Perfetto has nothing there.
void Sched::fill_until(Cpu& cpu, Timestamp time) {
    const bool is_xen = host() == Host::xen;
    std::vector<std::pair<Timestamp, bool>> stays;
    (is_xen ? model_.xen.occupancy() : model_.occupancy)
        .for_each_stay(cpu.id, {cpu.until, time}, false,
                       [&](ThreadIndex thread, DomainIndex holder, Interval stay) {
                           // Xen itself takes a moment between one vCPU and the next.
                           const bool is_hand_over = is_xen && thread != kNoThread &&
                                                     model_.threads[thread].tid == cpu.holder;
                           stays.emplace_back(stay.start, holder == kIdleHolder || is_hand_over);
                       });
    for (const auto& [since, is_idle] : std::views::reverse(stays)) {
        if (is_idle && cpu.holder != kIdleTid) {
            switch_to(cpu, since, kIdleTid, kIdleTaskName);
        } else if (!is_idle && cpu.holder != kNoTid && number(cpu.holder) < kTidLimit) {
            switch_to(cpu, since, tasks_.introduce_stand_in(cpu.id, since), kNotRecorded);
            cpu.end_state = EndState::unknown;
        }
    }
    cpu.until = std::max(cpu.until, time);
}

void Sched::add_run(ThreadIndex index, Interval run) {
    const Thread& thread = model_.threads[index];
    Cpu& cpu = cpu_of(thread.cpu);
    fill_until(cpu, run.start);
    // Without rights, a run comes in pieces, from one sample to the next.
    if (cpu.holder != thread.tid || cpu.end_state != EndState::runnable) {
        switch_to(cpu, cpu.until, thread.tid, label_of_thread(thread));
    }
    cpu.until = std::max(cpu.until, run.end);
    sleepers_[thread.tid].left_cpu = cpu.until;
    ending_ = {model_.threads.handle_of(index), thread.tid, thread.cpu};
}

// A wake-up is written only now, because the model drops a wait whose end it does not see.
void Sched::add_wait(const Thread& thread, Interval wait) {
    Sleeper& sleeper = sleepers_[thread.tid];
    // Perfetto ignores the wake-up of a thread that has not yet left its CPU.
    const Waking waking{std::max(wait.start, sleeper.left_cpu + 1ns), thread.tid, thread.cpu};
    if (sleeper.is_runnable || waking.time >= wait.end) {
        return;
    }
    sleeper.is_runnable = true;
    const std::string name = label_of_thread(thread);
    const std::optional<Wakeup> wakeup = std::exchange(sleeper.wakeup, std::nullopt);
    if (!wakeup || (wakeup->time != thread.wait_began && !thread.woken_on_cpu) ||
        wakeup->time < model_.window.elapsed().start || wakeup->current.tid == kNoTid) {
        cpu_of(thread.cpu)
            .bundle.add_waking(waking, name, tasks_.introduce_stand_in(thread.cpu, waking.time));
        return;
    }
    Bundle& bundle = cpu_of(is_valid(wakeup->cpu) ? wakeup->cpu : thread.cpu).bundle;
    if (wakeup->in_interrupt && is_valid(wakeup->cpu) && wakeup->time == waking.time) {
        bundle.add_waking_by_interrupt(waking, name, wakeup->in_hard_interrupt);
    } else {
        bundle.add_waking(waking, name, wakeup->current.tid);
    }
}

// `is_back` if nothing else has happened before it gets a CPU again.
EndState Sched::end_state_of(ThreadIndex index, bool is_back) const {
    if (index == kNoThread) {
        return EndState::dead;
    }
    const Thread& thread = model_.threads[index];
    if (thread.state == RunState::unknown) {
        return EndState::unknown;
    }
    if (thread.state != RunState::asleep) {
        // It slept after all, and the model has just found that its wake-up came first.
        return is_back && thread.woken_on_cpu ? EndState::sleeping : EndState::runnable;
    }
    // Where every switch is seen, a thread that is exiting may still sleep before its last.
    if (thread.exited && (!model_.coverage.switches || model_.threads.find(thread.tid) != index)) {
        return EndState::dead;
    }
    if (thread.stop == Stop::signal || thread.stop == Stop::debugger) {
        return thread.stop == Stop::signal ? EndState::stopped : EndState::traced;
    }
    return thread.sleeps_uninterruptibly ? EndState::uninterruptible : EndState::sleeping;
}

void Sched::settle(ThreadIndex changing) {
    const std::optional<Ending> ending = std::exchange(ending_, std::nullopt);
    if (!ending) {
        return;
    }
    const ThreadIndex index = model_.threads.find(ending->thread);
    const EndState state = end_state_of(index, index == changing);
    Cpu& cpu = cpu_of(ending->cpu);
    cpu.end_state = state;
    sleepers_[ending->tid].is_runnable = state == EndState::runnable;
    if (state == EndState::dead) {
        cpu.bundle.add_end_of_thread(cpu.until + 1ns, ending->tid);
        sleepers_.erase(ending->tid);
    }
}

void Sched::state_ended(ThreadIndex index, Timestamp end) {
    settle(index);
    const Thread& thread = model_.threads[index];
    const std::optional<ThreadSpan> span = span_until(model_, thread, end);
    if (!span || !is_valid(thread.cpu)) {
        return;
    }
    tasks_.introduce(index, span->interval.start);
    if (span->is_run) {
        add_run(index, span->interval);
        return;
    }
    add_wait(thread, span->interval);
    // A gap has cut the wait. Only a run can end it in Perfetto, so it gets one of no length.
    if (model_.coverage.switches && model_.health.is_blind(thread.cpu, ChannelKind::sched)) {
        add_run(index, {span->interval.end, span->interval.end});
    }
}

void Sched::woke(const Wakeup& event) {
    settle(kNoThread);
    if (is_thread(event.tid)) {
        Wakeup& kept = sleepers_[event.tid].wakeup.emplace(event);
        kept.name = {};
    }
}

void Sched::finish() {
    settle(kNoThread);
    const Interval window = model_.window.elapsed();
    if (!window.empty()) {
        for (const CpuTrack* track :
             (host() == Host::xen ? model_.xen.cpus() : model_.kernel_cpus).all()) {
            cpu_of(track->id);
        }
    }
    for (auto& [id, cpu] : cpus_) {
        fill_until(cpu, window.end);
        // A slice gets its length from the next switch. A stand-in's is better left with none.
        if (cpu.holder != kNoTid && number(cpu.holder) < kTidLimit) {
            switch_to(cpu, cpu.until, kIdleTid, kIdleTaskName);
        }
        cpu.bundle.flush();
    }
}

}  // namespace ringside::pftrace
