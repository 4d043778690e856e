// The details of a finding that need no comparison with normal intervals.
#pragma once

#include "timeline/explain/explanation.h"

namespace ringside {

// The place at which the thread slept for most of the share, if that speaks for the finding.
[[nodiscard]] std::optional<SampledSleep> typical_sleep(const BlameShare& share, ThreadIndex thread,
                                                        const Finding& finding);

void add_pipelines(Finding& finding, Evidence evidence, Interval interval);

// The limit that made memory short, and the processes that had been taking it.
void add_memory_takers(Finding& finding, Evidence evidence, Interval interval);

}  // namespace ringside
