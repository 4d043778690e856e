#include "timeline/sched/scheduler.h"

namespace ringside {
namespace {

// An interrupt that begins this soon after another's end is the rest of that one's work.
constexpr Duration kBackToBack = 20us;

// An idle CPU that switches later than this after an interrupt has been back to sleep.
constexpr Duration kLongestWayOutOfIdle = 50us;

}  // namespace

inline Charge Scheduler::charge_of(const Cpu& cpu) const {
    if (cpu.irq != nullptr || cpu.softirq != nullptr) {
        return cpu.irq != nullptr ? Charge::irq : Charge::softirq;
    }
    if (cpu.thread == kNoThread) {
        return cpu.tid == kIdleTid ? Charge::idle : Charge::task;
    }
    return parts_.threads[cpu.thread].runs_as;
}

void Scheduler::add_cpus(std::size_t count) {
    while (cpus_.size() < count) {
        cpus_.push_back({.id = static_cast<CpuId>(cpus_.size())});
    }
}

inline Scheduler::Cpu& Scheduler::cpu_of(CpuId id) {
    const auto position = static_cast<std::size_t>(number(id));
    if (position >= cpus_.size()) [[unlikely]] {
        add_cpus(position + 1);
    }
    return cpus_[position];
}

// Charges the CPU's time up to an event that fired while `current` was running.
[[gnu::always_inline]] inline void Scheduler::observe(Cpu& cpu, Task current, Timestamp time) {
    if (current.tid == cpu.tid) {
        cpu.doubted = cpu.doubted && cpu.confirmed;
    } else if (current.tid != kNoTid) {
        resynchronise(cpu, current, time);
    }
    if (cpu.tid == kNoTid) {
        return;
    }
    cpu.confirmed = true;
    const Spread spread = Spread::solid({cpu.since, time});
    cpu.since = std::max(cpu.since, time);
    if (cpu.thread != kNoThread && parts_.threads[cpu.thread].pid == kNoPid) {
        parts_.census.identify(current);
    }
    // The usual case by itself, so that the compiler knows which sums it adds to.
    if (cpu.thread != kNoThread && charge_of(cpu) == Charge::task) [[likely]] {
        parts_.cpus.charge(cpu.id, Charge::task, spread);
        parts_.ledger.charge(cpu.thread, Charge::task, spread);
    } else {
        charge_stay(cpu, spread.interval);
    }
}

void Scheduler::charge_stay(const Cpu& cpu, Interval stay) {
    const Spread spread = Spread::solid(stay);
    const Charge charge = charge_of(cpu);
    parts_.cpus.charge(cpu.id, charge, spread);
    if (Tally* interrupt = cpu.irq != nullptr ? cpu.irq : cpu.softirq) {
        interrupt->time += spread.within(parts_.window.bounds()).amount;
        // A softirq that no interrupt raised is the thread's own work.
        if (parts_.journal.is_on() && (cpu.irq != nullptr || cpu.follows_irq)) {
            storms_.add(cpu.id, stay, cpu.irq != nullptr ? cpu.irq_name : cpu.softirq_name);
        }
    }
    if (cpu.thread != kNoThread) {
        parts_.ledger.charge(cpu.thread, charge, spread);
    }
}

void Scheduler::resynchronise(Cpu& cpu, Task current, Timestamp time) {
    const Timestamp last_known = cpu.since;
    if (cpu.tid != kNoTid || cpu.lost_track) {
        parts_.health.count(Counter::missed_switches, parts_.window.contains(time) ? 1 : 0);
        ++misses_;
        vacate(cpu, time);
        cpu.doubted = true;
    } else if (const ThreadIndex index = parts_.threads.find(current.tid); index != kNoThread) {
        // It cannot have been here all along if it has been seen elsewhere since.
        cpu.since = std::max(cpu.since, std::min(parts_.threads[index].state_since, time));
    }
    arrive(cpu, current, last_known);
}

// Gives up on the occupant, and on the time since it was last seen.
void Scheduler::vacate(Cpu& cpu, Timestamp time) {
    if (cpu.thread != kNoThread) {
        parts_.states.change(cpu.thread, RunState::unknown, cpu.since);
    }
    parts_.occupancy.begin(cpu.id, cpu.since, kNoThread, kUnknownHolder);
    cpu = {.id = cpu.id, .since = std::max(cpu.since, time), .blind = cpu.blind};
}

[[gnu::always_inline]] inline void Scheduler::arrive(Cpu& cpu, Task task, Timestamp time) {
    cpu.thread = parts_.census.identify(task);
    cpu.tid = cpu.thread != kNoThread || task.tid == kIdleTid ? task.tid : kNoTid;
    if (cpu.thread != kNoThread) {
        end_wait(cpu, time);
    }
    parts_.occupancy.begin(cpu.id, cpu.since, cpu.thread,
                           cpu.tid == kIdleTid ? kIdleHolder : kUnknownHolder);
}

[[gnu::always_inline]] inline void Scheduler::end_wait(const Cpu& cpu, Timestamp time) {
    const Thread& thread = parts_.threads[cpu.thread];
    if (thread.state == RunState::on_cpu && thread.cpu != cpu.id) {
        // Its switch-out on the other CPU went missing.
        Cpu& other = cpus_[static_cast<std::size_t>(number(thread.cpu))];
        vacate(other, time);
        other.lost_track = true;
    } else if (thread.state == RunState::waiting && thread.cpu != cpu.id && is_valid(thread.cpu) &&
               !parts_.cpus.contains(thread.cpu)) {
        // It was woken on a CPU that nothing watches, and may have run there.
        parts_.states.reset(cpu.thread, RunState::unknown, time);
    } else if (thread.state == RunState::asleep && thread.woken_on_cpu &&
               thread.state_since > wakeups_missed_until_) {
        // sched_waking fired just before it left the CPU, so it has been runnable ever since.
        parts_.states.reset(cpu.thread, RunState::waiting, thread.state_since);
    }
    if (thread.was_woken && !parts_.coverage.migrations) {
        parts_.states.set_cpu(cpu.thread, cpu.id);
    }
    parts_.states.put_on_cpu(cpu.thread, cpu.id, time, cpu.since);
}

[[gnu::always_inline]] inline void Scheduler::depart(const Cpu& cpu, const Switch& event) {
    parts_.census.name(cpu.thread, event.previous_name, event.time);
    parts_.ledger.count_switches(cpu.thread, event.time);
    const bool runnable = event.departure == Departure::runnable;
    parts_.states.set_way_of_sleeping(cpu.thread, event.is_uninterruptible, event.stop);
    parts_.states.change(cpu.thread, runnable ? RunState::waiting : RunState::asleep, event.time);
    if (event.departure == Departure::dead) {
        parts_.census.mark_dead(cpu.thread);
    }
}

// Where whole CPUs are not followed, the thread is at least known to have been there.
void Scheduler::count_lone_switch(const Switch& event) {
    if (parts_.coverage.own_switches || !parts_.window.contains(event.time)) {
        return;
    }
    if (const ThreadIndex index = parts_.census.identify(event.previous); index != kNoThread) {
        parts_.ledger.count_switches(index, event.time);
    }
}

// If an interrupt has woken the CPU for a thread, the kernel charges that thread for the rest of
// the way to the switch. In a virtual machine, setting the timer makes that 10 µs or more.
Timestamp Scheduler::end_of_idle(const Cpu& cpu, const Switch& event) const {
    if (!parts_.coverage.idle_exits || event.previous.tid != kIdleTid ||
        event.time - cpu.interrupt_ended >= kLongestWayOutOfIdle) {
        return event.time;
    }
    const ThreadIndex next = parts_.threads.find(event.next);
    if (next == kNoThread || parts_.threads[next].state != RunState::waiting ||
        parts_.threads[next].state_since > cpu.interrupt_ended) {
        return event.time;
    }
    return std::min(event.time, std::max(cpu.since, cpu.interrupt_ended));
}

void Scheduler::apply(const Switch& event) {
    if (!follows(event.cpu)) [[unlikely]] {
        count_lone_switch(event);
        return;
    }
    Cpu& cpu = cpu_of(event.cpu);
    if (cpu.blind) {
        return;
    }
    ++switches_;
    // No switch happens inside an interrupt, so an exit that is still awaited went missing.
    cpu.irq = cpu.softirq = nullptr;
    const Timestamp time = cpu.tid == kIdleTid ? end_of_idle(cpu, event) : event.time;
    observe(cpu, event.previous, time);
    if (cpu.thread != kNoThread) {
        depart(cpu, event);
    }
    cpu.since = std::max(cpu.since, time);
    cpu.confirmed = false;
    arrive(cpu, {kNoPid, event.next}, time);
    if (cpu.thread != kNoThread && parts_.threads[cpu.thread].is_nameless()) {
        parts_.census.name(cpu.thread, event.next_name, event.time);
    }
}

WakeContext Scheduler::context_of(const Wakeup& event) {
    // The idle task wakes no one, so that needs no flags to tell.
    WakeContext context{event.time, event.cpu, parts_.threads.find(event.current.tid),
                        event.in_interrupt || event.current.tid == kIdleTid};
    if (!is_valid(event.cpu)) {
        return context;
    }
    const Cpu& cpu = cpu_of(event.cpu);
    const bool in_softirq =
        cpu.softirq != nullptr && cpu.irq == nullptr && !event.in_hard_interrupt;
    if (cpu.irq != nullptr || in_softirq) {
        context.interrupt = parts_.names[in_softirq ? cpu.softirq_name : cpu.irq_name];
        context.interrupt_began = cpu.interrupt_began;
        context.in_interrupt = true;
    }
    if (cpu.follows_irq &&
        (cpu.softirq != nullptr || event.time - cpu.interrupt_ended < kBackToBack)) {
        context.irq_before = parts_.names[cpu.irq_name];
    }
    // A packet to this machine itself is received at once, on the sender's time.
    if (in_softirq && !cpu.follows_irq && context.interrupt == "NET_RX" &&
        context.current != kNoThread && !parts_.threads[context.current].is_kernel) {
        context.in_interrupt = false;
    }
    context.is_unnamed_timer = event.in_hard_interrupt && !has_named_timer_ &&
                               parts_.coverage.interrupts &&
                               !parts_.health.is_blind(cpu.id, ChannelKind::irq);
    return context;
}

void Scheduler::apply(const Wakeup& event) {
    if (!parts_.coverage.switches) {
        return;
    }
    const ThreadIndex index = parts_.census.identify({kNoPid, event.tid});
    if (index == kNoThread) {
        return;
    }
    if (parts_.threads[index].is_nameless()) {
        parts_.census.name(index, event.name, event.time);
    }
    const bool is_on_cpu = parts_.threads[index].state == RunState::on_cpu;
    parts_.states.set_woken_on_cpu(index, is_on_cpu);
    if (is_on_cpu) {
        return;
    }
    if (parts_.journal.is_on()) {
        parts_.journal.note_wake(index, context_of(event));
    }
    if (!wake_observers_.empty() && !event.in_interrupt) {
        if (const ThreadIndex waker = parts_.threads.find(event.current.tid); waker != kNoThread) {
            wake_observers_.notify(waker, index, event.time);
        }
    }
    // Only a sleeper is woken. If it was thought to be waiting, it has run unseen meanwhile.
    const bool seen = !is_valid(event.target) || !cpu_of(event.target).blind;
    parts_.states.reset(index, seen ? RunState::waiting : RunState::unknown, event.time);
    parts_.states.set_cpu(index, event.target);
    parts_.states.set_woken(index, true);
}

void Scheduler::apply(const Migration& event) {
    const ThreadIndex index = parts_.threads.find(event.tid);
    if (index != kNoThread && follows(event.target) &&
        parts_.threads[index].state == RunState::waiting) {
        parts_.states.change(
            index, cpu_of(event.target).blind ? RunState::unknown : RunState::waiting, event.time);
        parts_.states.set_cpu(index, event.target);
    }
}

void Scheduler::apply(const ThreadExit& event) {
    const ThreadIndex index = parts_.threads.find(event.task.tid);
    if (index != kNoThread && parts_.threads[index].state == RunState::waiting) {
        parts_.states.reset(index, RunState::unknown, event.time);  // It got a CPU unseen.
    }
}

void Scheduler::apply(const Coverage& event) {
    if (event.only_some_cpus) {
        wakeups_missed_until_ = kNever;
    }
}

void Scheduler::change_charge(CpuId id, Task current, Timestamp time, std::optional<Charge> from,
                              Charge to) {
    const ThreadIndex index = parts_.threads.find(current.tid);
    if (index == kNoThread || !follows(id) || cpu_of(id).blind) {
        return;
    }
    if (from) {
        parts_.states.set_runs_as(index, *from);
    }
    observe(cpu_of(id), current, time);
    parts_.states.set_runs_as(index, to);
}

void Scheduler::begin_interrupt(Cpu& cpu, const Interrupt& event) {
    Tallies& tallies = parts_.cpus.find_or_add(cpu.id).interrupts;
    const std::uint32_t name = parts_.names.number_of(event.name);
    Tally& tally = tallies[{TallyKind::interrupt, name}];
    tally.count += parts_.window.contains(event.time) ? 1 : 0;
    cpu.interrupt_began = event.time;
    if (event.edge == InterruptEdge::softirq_entry) {
        cpu.follows_irq = cpu.follows_irq && event.time - cpu.interrupt_ended < kBackToBack;
        cpu.softirq_name = name;
        cpu.softirq = &tally;
        return;
    }
    has_named_timer_ = has_named_timer_ || is_interrupt_of_timer(event.name);
    cpu.follows_irq = cpu.follows_irq || cpu.softirq == nullptr;
    cpu.irq_name = name;
    cpu.irq = &tally;
    if (cpu.softirq != nullptr) {
        cpu.softirq = &tallies[{TallyKind::interrupt, cpu.softirq_name}];  // It may have moved.
    }
}

void Scheduler::apply(const Interrupt& event) {
    if (!follows(event.cpu) || cpu_of(event.cpu).blind) {
        return;
    }
    Cpu& cpu = cpu_of(event.cpu);
    observe(cpu, event.interrupted, event.time);
    // Softirqs run with interrupts enabled, so an irq can nest in one but not the other way.
    cpu.irq = nullptr;
    if (event.edge == InterruptEdge::softirq_exit) {
        cpu.softirq = nullptr;
    }
    if (event.edge == InterruptEdge::irq_exit || event.edge == InterruptEdge::softirq_exit) {
        cpu.interrupt_ended = event.time;
    } else {
        begin_interrupt(cpu, event);
    }
}

void Scheduler::apply(const Sample& event) {
    if (!follows(event.cpu)) {
        return;
    }
    Cpu& cpu = cpu_of(event.cpu);
    if (cpu.blind || !event.follows_time) {
        return;
    }
    // A counter's NMI can land between the tracepoint and the switch itself.
    if (event.task.tid != cpu.tid && !cpu.confirmed && event.time - cpu.since < 100us) {
        return;
    }
    observe(cpu, event.task, event.time);
    // Softirq time is measured, so a sample of it says nothing about the rest.
    if (cpu.thread == kNoThread || cpu.softirq != nullptr) {
        return;
    }
    Charge charge = weight_for(event.true_mode());
    const Charge runs_as = parts_.threads[cpu.thread].runs_as;
    if (charge == Charge::kernel_weight && runs_as != Charge::task) {
        charge = Charge::hypervisor_weight;
    } else if (charge == Charge::user_weight && runs_as == Charge::hypervisor) {
        charge = Charge::monitor_weight;
    }
    const Spread weight = Spread::tick(event.time);
    parts_.cpus.charge(cpu.id, charge, weight);
    parts_.ledger.charge(cpu.thread, charge, weight);
}

GapBegan Scheduler::backdated(GapBegan gap) const {
    if (gap.since != kTimeZero) {
        const auto position = static_cast<std::size_t>(number(gap.cpu));
        const Timestamp last_seen = position < cpus_.size() ? cpus_[position].since : kTimeZero;
        gap.time = std::min(gap.time, std::max(gap.since, last_seen));
    }
    return gap;
}

void Scheduler::apply(const GapEdge& event) {
    const auto [time, id, channel] = event;
    if (!is_valid(id) || channel == ChannelKind::frames) {  // That one is on all CPUs.
        return;
    }
    Cpu& cpu = cpu_of(id);
    const bool blind = parts_.health.is_blind(id, ChannelKind::sched);
    if (blind != cpu.blind) {
        if (blind && cpu.confirmed) {
            observe(cpu, {}, time);
        }
        vacate(cpu, time);
        parts_.states.abandon(id, time);
        cpu.blind = blind;
        wakeups_missed_until_ = std::max(wakeups_missed_until_, time);
    }
    if (parts_.health.is_blind(id, ChannelKind::irq)) {
        cpu.irq = cpu.softirq = nullptr;
    }
}

bool Scheduler::watches(CpuId id) const {
    const auto position = static_cast<std::size_t>(number(id));
    if (!is_valid(id)) {
        return true;
    }
    if (!parts_.cpus.contains(id) || position >= cpus_.size()) {
        return false;
    }
    // Taking a CPU offline detaches its events for good, and this thread is the last that they
    // show.
    const ThreadIndex occupant = cpus_[position].thread;
    return occupant == kNoThread || !parts_.threads[occupant].name.starts_with("cpuhp/");
}

void Scheduler::append_open_spans(std::vector<OpenSpan>& spans) const {
    std::vector<OpenSpan> of_threads;
    parts_.states.append_open_spans(of_threads);
    // A wait is certain only where the switch that ends it would be seen.
    std::ranges::copy_if(of_threads, std::back_inserter(spans), [this](const OpenSpan& span) {
        const bool would_end_unseen =
            parts_.coverage.only_some_cpus ||
            (parts_.coverage.switches && !watches(parts_.threads[span.thread].cpu));
        return span.charge != Charge::wait || !would_end_unseen;
    });
    if (!parts_.coverage.switches) {
        return;
    }
    for (const Cpu& cpu : cpus_) {
        // In a recording of single tasks, whoever comes next is never seen to leave.
        if (cpu.tid != kNoTid && (cpu.confirmed || !cpu.doubted) && watches(cpu.id)) {
            spans.push_back({{cpu.since, kNever}, charge_of(cpu), cpu.thread, cpu.id});
        }
    }
}

}  // namespace ringside
