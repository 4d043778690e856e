// Follows what each CPU is running, from system-wide switches, wake-ups, interrupts and samples.
//
// Every event names the task that was current when it fired. Time is charged only up to an event
// that confirms who was thought to be running; if the event names someone else, a switch went
// missing, and the time since the last confirmation stays unknown.
#pragma once

#include <vector>

#include "timeline/owners/census.h"
#include "timeline/sched/run_states.h"
#include "timeline/sched/storms.h"
#include "timeline/store/cpus.h"
#include "timeline/store/health.h"

namespace ringside {

using WakeObservers = Observers<ThreadIndex, ThreadIndex, Timestamp>;

class Scheduler {
public:
    struct Parts {
        const TimeWindow& window;
        const ThreadTable& threads;
        Ledger& ledger;
        Census& census;
        RunStates& states;
        CpuTable& cpus;
        Health& health;
        Occupancy& occupancy;
        NameTable& names;
        const Coverage& coverage;
        Journal& journal;
    };

    explicit Scheduler(Parts parts) : parts_(parts) {}

    void apply(const Switch& event);
    void apply(const Wakeup& event);
    void apply(const Interrupt& event);
    void apply(const Sample& event);
    void apply(const Migration& event);
    void apply(const ThreadExit& event);
    void apply(const GapEdge& event);
    void apply(const Coverage& event);

    // A gap that was noticed late began once its CPU was last known to be well.
    [[nodiscard]] GapBegan backdated(GapBegan gap) const;

    // The thread that is on the CPU goes from one kind of running to another.
    void change_charge(CpuId id, Task current, Timestamp time, std::optional<Charge> from,
                       Charge to);

    // As in a recording of single tasks, or a filtered one, which does not say that it is.
    [[nodiscard]] bool misses_most_switches() const {
        return misses_ >= 4 && 3 * misses_ > switches_;
    }

    void append_open_spans(std::vector<OpenSpan>& spans) const;

    [[nodiscard]] WakeObservers& wake_observers() { return wake_observers_; }

private:
    struct Cpu {
        CpuId id;
        Timestamp since = kTimeZero;  // Everything before this has been charged or given up.
        Tid tid = kNoTid;             // While unknown, the next event tells who has run all along.
        ThreadIndex thread = kNoThread;

        bool blind = false;       // Switches are being dropped.
        bool lost_track = false;  // The occupant turned up elsewhere, so nobody ran all along.
        bool confirmed = false;   // An event has come from the occupant.
        bool doubted = false;     // The last switch's promise of who comes next was broken.

        // Its latest run of interrupts began with a hard one, and not in a thread's own call.
        bool follows_irq = false;
        Tally* irq = nullptr;  // The tallies of the interrupts that are being served.
        Tally* softirq = nullptr;
        std::uint32_t irq_name = 0;
        std::uint32_t softirq_name = 0;
        Timestamp interrupt_began = kTimeZero;
        Timestamp interrupt_ended = kTimeZero;
    };

    [[nodiscard]] bool follows(CpuId id) const { return parts_.coverage.switches && is_valid(id); }
    // Whether switches are coming from the CPU, as far as can be told.
    [[nodiscard]] bool watches(CpuId id) const;
    [[nodiscard]] Timestamp end_of_idle(const Cpu& cpu, const Switch& event) const;
    void count_lone_switch(const Switch& event);
    void begin_interrupt(Cpu& cpu, const Interrupt& event);
    [[nodiscard]] Charge charge_of(const Cpu& cpu) const;
    void add_cpus(std::size_t count);
    Cpu& cpu_of(CpuId id);
    void observe(Cpu& cpu, Task current, Timestamp time);
    void charge_stay(const Cpu& cpu, Interval stay);
    void resynchronise(Cpu& cpu, Task current, Timestamp time);
    void vacate(Cpu& cpu, Timestamp time);
    void depart(const Cpu& cpu, const Switch& event);
    void arrive(Cpu& cpu, Task task, Timestamp time);
    void end_wait(const Cpu& cpu, Timestamp time);
    WakeContext context_of(const Wakeup& event);

    Parts parts_;
    std::vector<Cpu> cpus_;
    InterruptStorms storms_{parts_.names, parts_.journal};
    // A thread that went to sleep before this may have been woken unseen.
    Timestamp wakeups_missed_until_ = kTimeZero;
    std::int64_t switches_ = 0;
    std::int64_t misses_ = 0;
    bool has_named_timer_ = false;  // Some machines' timers have no tracepoint.
    WakeObservers wake_observers_;
};

}  // namespace ringside
