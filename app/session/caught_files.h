// The recordings that a server's triggers leave, which nobody is there to clear away.
#pragma once

#include <string>

#include "app/cli/options.h"

namespace ringside {

// A new one, such as ringside-caught-20260131-030000.data in --output-dir.
[[nodiscard]] std::string path_for_caught(const Options& options);

// Removes the oldest files of that kind from the folder of `newest`, also those of earlier runs,
// until they take at most `bytes`. It says which.
void keep_caught_within(const std::string& newest, std::uint64_t bytes);

}  // namespace ringside
