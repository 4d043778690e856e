// Decides when a live run ends, and with which status, as `perf record` would.
#pragma once

#include "app/launch/workload.h"
#include "base/system/event_loop.h"
#include "capture/capture.h"

namespace ringside {

class WorkloadWatch {
public:
    // After a SIGINT that is not from a terminal, the command gets this long before its SIGTERM.
    static constexpr Duration kGrace = 1s;

    // `workload` may be null. If it `follows_children`, the run lasts until the last process of the
    // command has ended.
    WorkloadWatch(EventLoop& loop, RunningCapture& capture, const Workload* workload,
                  bool follows_children);

    void on_interrupt(Signal signal);

    // Quits the loop if the workload has ended.
    void check();

    // Says so if the command, or a process of it, is left running.
    [[nodiscard]] int conclude() const;
    [[nodiscard]] bool has_died_of_ctrl_c() const;

private:
    void poll_attached();
    void terminate();
    void notice_end();
    [[nodiscard]] bool follows_children() const;

    EventLoop& loop_;
    RunningCapture& capture_;
    const Workload* workload_;
    bool follows_children_;
    std::optional<CommandEnded> end_;
    std::vector<NamedProcess> survivors_;  // Of a command that has ended.
    bool was_interrupted_ = false;
    Timestamp last_ctrl_c_ = kTimeZero;
    Timestamp terminated_ = kNever;
    int status_if_left_ = 0;
};

}  // namespace ringside
