// Where the pump's ordered records go: the decoders, a recording, the memory of the recent past.
#pragma once

#include "perf/records/record.h"

namespace ringside {

// The pump's lock is held for every call, so none may block.
class RecordSink {
public:
    RecordSink() = default;
    RecordSink(const RecordSink&) = delete;
    RecordSink& operator=(const RecordSink&) = delete;
    virtual ~RecordSink() = default;

    // One or more whole records.
    virtual void take(Bytes records) = 0;

    // Ends a drain. Everything up to `horizon` has been taken.
    virtual void settle(Timestamp horizon) = 0;

    // While this holds the rings are left alone, so the kernel drops records and counts them.
    [[nodiscard]] virtual bool is_congested() const { return false; }
};

}  // namespace ringside
