// A parsed tracepoint format as bytes, which can be read back safely whatever they hold.
#pragma once

#include <optional>

#include "perf/records/tracepoint_format.h"

namespace ringside {

void append_format(ByteBuffer& bytes, const TracepointFormat& format);

// Nothing if the bytes are not a whole, sound format.
[[nodiscard]] std::optional<TracepointFormat> take_format(ByteReader& reader);

}  // namespace ringside
