// The commands. Each returns its exit status, or the error that makes it 1.
#pragma once

#include "app/cli/options.h"
#include "base/system/rights.h"

namespace ringside {

// The HUD, `report` and `record` on this machine.
[[nodiscard]] Result<int> run_live(Options options, Rights& rights);

// `replay`, `export`, and `report` with a FILE. It hands a recording to one of the next two.
[[nodiscard]] Result<int> run_on_input(const Options& options, InputStream input);

// `replay`, and `report` with a FILE.
[[nodiscard]] Result<int> run_on_file(Options options, InputStream input);

[[nodiscard]] Result<int> run_export(Options options, InputStream input);

// `inputs` are those of the runs that are open already: all of them, or none.
[[nodiscard]] Result<int> run_compare(const Options& options, std::vector<InputStream> inputs);

[[nodiscard]] Result<int> run_ctl(const Options& options);
[[nodiscard]] Result<int> run_events(const Options& options, Rights& rights);
[[nodiscard]] Result<int> run_doctor(Rights& rights);

}  // namespace ringside
