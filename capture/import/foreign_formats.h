// Tracepoint formats that come from a file. libtraceevent trusts its input, so it sees them only in
// a child process, and the result comes back as bytes.
#pragma once

#include <span>

#include "perf/records/format_bytes.h"

namespace ringside {

// One that cannot be parsed is left out, and after one that breaks the library, so are the rest.
[[nodiscard]] Result<std::vector<TracepointFormat>> parse_foreign_formats(
    std::span<const FormatText> texts);

}  // namespace ringside
