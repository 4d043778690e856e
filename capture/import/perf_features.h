// The parts of perf.data that tell what its events are called, and which files its code is from.
#pragma once

#include "perf/decode/record_decoder.h"

namespace ringside {

// The feature of that number, from a file's header or a stream. Most are of no use, and any may be
// damaged: then names are missing, and nothing else.
void read_perf_feature(std::uint64_t feature, Bytes bytes, RecordDecoder& decoder);

// The same for one of perf's own records in a stream.
void read_perf_record(Record record, RecordDecoder& decoder);

}  // namespace ringside
