// The parts of perf.data that tell what its events are called, which files its code is from,
// and which machine it was recorded on.
#pragma once

#include "capture/decoders.h"

namespace ringside {

// The feature of that number, from a file's header or a stream. Most are of no use, and any may be
// damaged: then names are missing, and nothing else.
void read_perf_feature(std::uint64_t feature, Bytes bytes, Decoders& decoders);

// The same for one of perf's own records in a stream.
void read_perf_record(Record record, Decoders& decoders);

}  // namespace ringside
