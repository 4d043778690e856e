// Decides when a live run ends, and with which status, as `perf record` would.
#pragma once

#include "overlay/event_loop.h"
#include "overlay/workload.h"

namespace ringside {

class WorkloadWatch {
public:
    // Ctrl-C reaches the command by itself. It gets this long to end before it is sent SIGTERM.
    static constexpr Duration kGrace = 1s;

    // `workload` may be null.
    WorkloadWatch(EventLoop& loop, const Workload* workload);

    void on_interrupt(int signal);

    // Quits the loop if the workload has ended.
    void check();

    // Says so if the command is left running.
    [[nodiscard]] int conclude() const;

private:
    void poll_attached();
    void terminate();

    EventLoop& loop_;
    const Workload* workload_;
    bool was_interrupted_ = false;
    Timestamp terminated_ = kNever;
    int status_if_left_ = 0;
};

}  // namespace ringside
