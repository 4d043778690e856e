// --anonymise for a live run. Who belongs to the workload is clear only afterwards, so the run is
// recorded into a file with no name, and the report is made from that.
#pragma once

#include "app/cli/options.h"
#include "base/system/rights.h"

namespace ringside {

[[nodiscard]] Result<int> run_anonymised(Options options, Rights& rights);

}  // namespace ringside
