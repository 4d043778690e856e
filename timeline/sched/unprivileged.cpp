#include "timeline/sched/unprivileged.h"

namespace ringside {
namespace {

struct Presumption {
    Duration kernel;
    Duration unsplit;
};

// A thread has a timer on each CPU, and each full period that it runs there brings one sample. One
// that did not come hit the kernel, so every period is presumed to be kernel time, and a user
// sample takes its own back. Up to a period has had no sample due, and in a short run that matters.
Presumption presume(Duration run, Duration period) {
    constexpr int kEnoughPeriods = 8;
    if (run >= kEnoughPeriods * period) {
        return {run - run % period, 0ns};
    }
    const Duration unsplit = std::min(run, period);
    return {run - unsplit, unsplit};
}

}  // namespace

// Call with proof that the thread was running at `time`.
void UnprivilegedAccounting::charge_run(ThreadIndex index, RunState next_state, Timestamp time) {
    const Thread& thread = parts_.threads[index];
    if (thread.state != RunState::running_own) {
        // With no switch-in at all, it has run since before the events were opened.
        const bool never_seen = thread.state_since == kTimeZero && !has_had_gap_;
        parts_.states.reset(index, RunState::running_own, never_seen ? kTimeZero : time);
    }
    const Interval run = Interval{thread.state_since, time}.within(parts_.window.bounds());
    parts_.states.change(index, next_state, time);

    weigh(index, run);
}

void UnprivilegedAccounting::weigh(ThreadIndex index, Interval run) {
    const Duration period = parts_.coverage.user_only_period;
    const CpuId cpu = parts_.threads[index].cpu;
    if (period <= 0ns || parts_.health.is_blind(cpu, ChannelKind::samples)) {
        return;
    }
    Duration& on_this_cpu = carried_by(index).sampled_run[cpu];
    const Presumption before = presume(on_this_cpu, period);
    on_this_cpu += run.length();
    const Presumption after = presume(on_this_cpu, period);
    parts_.ledger.charge(index, Charge::kernel_weight, {run, after.kernel - before.kernel});
    parts_.ledger.charge(index, Charge::unsplit_weight, {run, after.unsplit - before.unsplit});
}

void UnprivilegedAccounting::apply(const OwnSwitch& event) {
    const ThreadIndex index = parts_.census.identify(event.task);
    if (index == kNoThread || parts_.health.is_blind(event.cpu, ChannelKind::sched)) {
        return;
    }
    parts_.states.set_cpu(index, event.cpu);
    parts_.ledger.note_cpu(index, event.cpu);
    if (!event.departure) {
        if (parts_.threads[index].state == RunState::running_own) {
            parts_.states.reset(index, RunState::running_own, event.time);
        }
        parts_.states.change(index, RunState::running_own, event.time);
        return;
    }
    const bool runnable = event.departure == Departure::runnable;
    charge_run(index, runnable ? RunState::waiting : RunState::asleep, event.time);
    parts_.ledger.count_switches(index, event.time);
}

void UnprivilegedAccounting::apply(const Sample& event) {
    if (!parts_.coverage.own_switches || parts_.coverage.switches) {
        return;
    }
    const ThreadIndex index = parts_.census.identify(event.task);
    if (index == kNoThread || !event.follows_time || parts_.threads[index].exited ||
        parts_.health.is_blind(event.cpu, ChannelKind::sched)) {
        return;
    }
    parts_.states.set_cpu(index, event.cpu);
    parts_.ledger.note_cpu(index, event.cpu);
    charge_run(index, RunState::running_own, event.time);
    const Duration period = parts_.coverage.user_only_period;
    const Spread weight{{event.time, event.time}, period > 0ns ? period : kSampleWeight};
    const bool in_user = event.mode == Mode::user;
    parts_.ledger.charge(index, in_user ? Charge::user_weight : Charge::kernel_weight, weight);
    if (period > 0ns) {
        parts_.ledger.charge(index, Charge::kernel_weight, weight.negated());
    }
}

// The kernel detaches a thread's events as it exits, so its last switch is never reported.
void UnprivilegedAccounting::apply(const ThreadExit& event) {
    const ThreadIndex index = parts_.threads.find(event.task.tid);
    if (index != kNoThread && parts_.threads[index].state == RunState::running_own) {
        charge_run(index, RunState::asleep, event.time);
    }
}

void UnprivilegedAccounting::apply(const GapEdge& event) {
    if (!event.affects(ChannelKind::sched)) {
        return;
    }
    has_had_gap_ = true;
    if (parts_.coverage.own_switches) {
        parts_.states.abandon(event.cpu, event.time);
    }
}

Interval UnprivilegedAccounting::settled() const {
    Interval settled = parts_.window.elapsed();
    if (parts_.coverage.polled) {
        settled.end = std::clamp(last_reading_, settled.start, settled.end);
    }
    return settled;
}

void UnprivilegedAccounting::apply(const CpuReading& event) {
    const std::int64_t task = event.user + event.kernel;
    const std::int64_t ticks = task + event.irq + event.softirq + event.idle;
    if (ticks <= 0 || !is_valid(event.cpu)) {
        return;
    }
    // Ticks give the proportions. The interval gives the total, so that the modes add up to it.
    const Interval interval{event.start, event.time};
    const auto part = [&](std::int64_t count) {
        return Spread{interval, Duration{share_of(interval.length().count(), count, ticks)}};
    };
    const Duration busy = part(task).amount + part(event.irq).amount + part(event.softirq).amount;
    CpuTable& cpus = parts_.cpus;
    cpus.charge(event.cpu, Charge::task, part(task));
    cpus.charge(event.cpu, Charge::irq, part(event.irq));
    cpus.charge(event.cpu, Charge::softirq, part(event.softirq));
    cpus.charge(event.cpu, Charge::idle, {interval, interval.length() - busy});
    cpus.charge(event.cpu, Charge::user_weight, part(event.user));
    cpus.charge(event.cpu, Charge::kernel_weight, part(event.kernel));
    last_reading_ = std::max(last_reading_, event.time);
}

void UnprivilegedAccounting::apply(const ThreadReading& event) {
    const ThreadIndex index = parts_.census.identify(event.task);
    if (index == kNoThread) {
        return;
    }
    const Interval interval{event.start, event.time};
    const Thread& thread = parts_.threads[index];
    Ledger& ledger = parts_.ledger;
    if (parts_.coverage.own_switches && thread.in_workload) {
        // Its own records show waits after preemption, but not those after a wake-up.
        Duration& polled_wait = carried_by(index).polled_wait;
        polled_wait += parts_.coverage.only_some_cpus ? 0ns : event.wait;
        const Duration unseen = polled_wait - thread.usage[Charge::wait];
        ledger.charge(index, Charge::wait, {interval, std::max(unseen, 0ns)});
        return;
    }
    ledger.charge(index, Charge::task, {interval, event.run});
    ledger.charge(index, Charge::wait, {interval, event.wait});
    ledger.charge(index, Charge::user_weight, {interval, event.user});
    ledger.charge(index, Charge::kernel_weight, {interval, event.kernel});
    ledger.count_switches(index, event.time, event.switches);
}

}  // namespace ringside
