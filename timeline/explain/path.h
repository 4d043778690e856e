// Splits a stretch of a thread's time into causes, by following wake-ups back from it.
#pragma once

#include "timeline/explain/blame.h"
#include "timeline/explain/circumstances.h"
#include "timeline/machine/system.h"
#include "timeline/sched/journal.h"
#include "timeline/sched/throttling.h"
#include "timeline/waits/memory_use.h"

namespace ringside {

struct Evidence {
    const ThreadTable& threads;
    const DomainTable& domains;
    const Journal& journal;
    const Throttling& throttling;
    const Coverage& coverage;
    const MemoryUse& memory;
    const System& system;
    const Circumstances& circumstances;
};

// The shares add up to the interval. A thread that woke another after `dying_since` is not taken
// for what that one had been waiting for: it may have been killing it.
[[nodiscard]] Blame follow_path(Evidence evidence, ThreadIndex thread, Interval interval,
                                Timestamp dying_since = kNever, bool keeps_pieces = false);

}  // namespace ringside
