#include "perf/decode/record_batcher.h"

namespace ringside {

void RecordBatcher::gather(Bytes records) {
    append_bytes(batch_, records);
    if (batch_.size() >= Run::kLongest) {
        flush();
    }
}

void RecordBatcher::flush() {
    decoder_.find_switches(batch_, switches_);
    sink_.look_ahead(switches_);
    decoder_.decode_all(batch_);
    switches_.clear();
    batch_.clear();
}

}  // namespace ringside
