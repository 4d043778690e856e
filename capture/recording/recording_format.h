// The start of a recording: perf.data in pipe mode, up to the first record that has a time.
#pragma once

#include <span>

#include "base/bytes.h"
#include "perf/records/event_description.h"

namespace ringside {

[[nodiscard]] ByteBuffer encode_recording_header(std::span<const EventDescription> events);

// The part of that which holds the tracepoints' formats.
void append_tracing_data(ByteBuffer& stream, std::span<const FormatText> formats);

// Lets perf pass on what it has read, where it would otherwise hold all of it back to sort it.
void append_round_end(ByteBuffer& stream);

}  // namespace ringside
