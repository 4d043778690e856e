// Questions to the journal about one stretch of a thread's time, which no single rule answers.
#pragma once

#include "timeline/sched/journal.h"

namespace ringside {

// The look at the thread that was taken during this sleep. Null if there was none.
[[nodiscard]] const Annotation* look_during(const Journal& journal, ThreadHandle thread,
                                            Interval sleep);

// The disk that completed a request of the thread nearest to the sleep's end, if any did about
// then.
[[nodiscard]] DiskId disk_awaited(const Journal& journal, ThreadHandle thread, Interval sleep);

// Whether a major fault ends in the run that follows the sleep, and at once.
[[nodiscard]] bool leads_to_fault(const Journal& journal, const Journal::Log& log, Interval sleep);

// `swap` or `refault` where most of what the machine paged in then was that, and else `none`.
[[nodiscard]] Reason shortage_behind_fault(const Journal& journal, Timestamp time);

// Who asked for the stop of the process that began at `time`.
[[nodiscard]] std::optional<ThreadHandle> sender_of_stop(const Journal& journal,
                                                         ThreadHandle main_thread, Timestamp time);

// Whether the host took the CPU away for at least half as long as that, about then.
[[nodiscard]] bool was_stolen(const Journal& journal, CpuId cpu, Interval interval);

// A CPU that is stolen takes no samples. This is the sum of such holes in a thread's run.
[[nodiscard]] Duration stolen_from_run(const Journal& journal, ThreadHandle thread, CpuId cpu,
                                       Interval run);

}  // namespace ringside
