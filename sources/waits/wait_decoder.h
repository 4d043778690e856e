// The tracepoints of the channel `waits`: disk requests, reclaim, compaction and stops.
#pragma once

#include <vector>

#include "perf/decode/tracepoints.h"
#include "perf/records/event_catalogue.h"

namespace ringside {

[[nodiscard]] std::vector<TracepointGroup> wait_tracepoints();

TraceHandler decode_disk_event(Binding& binding);
TraceHandler decode_memory_event(Binding& binding);
TraceHandler decode_stop_event(Binding& binding);

}  // namespace ringside
