// Reads ftrace text: tracefs's `trace` and `trace_pipe`, and the output of `trace-cmd report`,
// `perf script`, atrace and systrace.
#pragma once

#include <memory>

#include "capture/import/file_reader.h"

namespace ringside {

// Text has no magic. This only rules out binary files; the reader gives up if no event comes.
[[nodiscard]] bool looks_like_text(Bytes start);

[[nodiscard]] Result<std::unique_ptr<FileReader>> open_ftrace_text(InputStream& input,
                                                                   Decoders& decoders);

}  // namespace ringside
