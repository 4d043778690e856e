// --from and --to on the clock of one file.
#pragma once

#include <string>

#include "app/cli/options.h"
#include "capture/import/input_stream.h"

namespace ringside {

// Sets `options.limits`, and leaves the input at its start. Errors call it by `name`.
[[nodiscard]] Result<> resolve_limits(Options& options, InputStream& input,
                                      const std::string& name);

}  // namespace ringside
