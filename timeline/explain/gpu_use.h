// Who had the GPUs in some interval, according to the journal's jobs and readings.
#pragma once

#include <optional>

#include "timeline/sched/journal.h"

namespace ringside {

// In which any engine ran a job of the process. With none, it may be on a GPU that is not traced.
[[nodiscard]] std::optional<Duration> traced_gpu_time(const Journal& journal, Pid pid,
                                                      Interval interval);

struct JobEnd {
    EngineIndex engine;
    Timestamp time;  // No later than the interval's end.
};

[[nodiscard]] std::optional<JobEnd> last_job_of(const Journal& journal, Pid pid, Interval interval);

struct PolledUse {
    EngineIndex engine = kNoEngine;
    Pid pid = kNoPid;
    ThreadHandle thread{};
    Duration busy{};  // Each reading is taken as spread evenly over its own interval.
};

// The most that any process, or the one that is given, had of any one engine.
[[nodiscard]] PolledUse largest_polled_use(const Journal& journal, Interval interval,
                                           std::optional<Pid> only = {});

}  // namespace ringside
