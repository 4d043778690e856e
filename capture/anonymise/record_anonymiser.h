// Puts stand-ins into the kernel's records in a recording. A record that holds text is built anew
// from its fields, so that no stale byte is carried over, and what is not understood is left out.
#pragma once

#include "capture/anonymise/stand_ins.h"
#include "perf/records/record.h"
#include "perf/records/tracepoint_format.h"

namespace ringside {

// Whether its samples hold nothing but numbers and a tracepoint's fields: no copy of memory.
[[nodiscard]] bool can_be_anonymised(const perf_event_attr& attributes);

// Appends a sample of a tracepoint, or nothing if it is damaged.
void append_anonymised_sample(ByteBuffer& records, Record sample, const RecordLayout& layout,
                              const TracepointFormat& format, StandIns& stand_ins);

// Appends a record that is no sample, or nothing if it is of a kind that has no rule.
void append_anonymised_record(ByteBuffer& records, Record record, const perf_event_attr& attributes,
                              StandIns& stand_ins);

}  // namespace ringside
