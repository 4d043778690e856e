// `export --format recording`: a copy of a recording, cut to the options' limits.
#pragma once

#include "app/cli/options.h"
#include "capture/anonymise/stand_ins.h"

namespace ringside {

// The `input` must be a file. With `stand_ins`, the copy is anonymised.
[[nodiscard]] Result<> export_recording(const Options& options, InputStream& input,
                                        const std::string& name, StandIns* stand_ins);

}  // namespace ringside
