// What a program's own words say of an interval: its zones, and the pipelines that it built.
#pragma once

#include "timeline/explain/blame.h"
#include "timeline/sched/journal.h"

namespace ringside {

// Adds how long each zone was open in `interval`, on each thread of the blame's chains.
void add_zone_times(Blame& blame, const Journal& journal, const ThreadTable& threads,
                    Interval interval);

// Whether the thread had a zone of that name open at some time in `interval`.
[[nodiscard]] bool was_in_zone(const Journal& journal, ThreadHandle thread, std::string_view name,
                               Interval interval);

// How many pipelines the thread built in `interval`, and how long that took.
[[nodiscard]] Tally pipelines_built(const Journal& journal, ThreadHandle thread, Interval interval);

}  // namespace ringside
