// Turns the model's runs and waits back into the switches and wake-ups from which Perfetto makes
// its CPU tracks and thread states. So those hold what the report counts, whatever was recorded.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "report/export/pftrace_bundle.h"
#include "report/export/pftrace_tasks.h"
#include "report/export/thread_spans.h"

namespace ringside::pftrace {

class Sched {
public:
    Sched(const Model& model, Packets& packets, Tasks& tasks)
        : model_(model), packets_(packets), tasks_(tasks) {}

    // Perfetto has one set of CPUs. It is this kernel's if its switches are known, or else Xen's.
    [[nodiscard]] Host host() const;

    // Both are called before the model changes the thread's state. The thread must be host()'s.
    void state_ended(ThreadIndex index, Timestamp end);
    void woke(const Wakeup& event);

    void finish();

private:
    struct Cpu {
        CpuId id;
        Bundle bundle;
        Timestamp until;                          // What came before this has been written.
        Tid holder = kNoTid;                      // Since the last switch.
        EndState end_state = EndState::runnable;  // The holder's.
    };

    // What Perfetto knows of a thread, and its latest wake-up.
    struct Sleeper {
        Timestamp left_cpu = kTimeZero;
        bool is_runnable = false;
        std::optional<Wakeup> wakeup{};  // Without its name.
    };

    // A run that has ended. Its thread's next state is known only once the model has moved on.
    struct Ending {
        ThreadHandle thread;
        Tid tid;
        CpuId cpu;
    };

    Cpu& cpu_of(CpuId id);
    static void switch_to(Cpu& cpu, Timestamp time, Tid next, std::string_view name);
    void fill_until(Cpu& cpu, Timestamp time);
    void add_run(ThreadIndex index, Interval run);
    void add_wait(const Thread& thread, Interval wait);
    [[nodiscard]] EndState end_state_of(ThreadIndex index, bool is_back) const;
    void settle(ThreadIndex changing);

    const Model& model_;
    Packets& packets_;
    Tasks& tasks_;
    std::map<CpuId, Cpu> cpus_;
    std::unordered_map<Tid, Sleeper> sleepers_;
    std::optional<Ending> ending_;
};

}  // namespace ringside::pftrace
