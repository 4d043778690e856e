// Finds the names of domains that the user has given and that no domain has had.
#pragma once

#include <optional>
#include <string>

#include "app/cli/options.h"

namespace ringside {

// "no domain is called ...", with the nearest name. Nothing if one is.
[[nodiscard]] std::optional<std::string> explain_unmatched(const Model& model,
                                                           const std::string& name);

// A line for each such name in the options.
[[nodiscard]] std::vector<std::string> explain_unmatched_names(const Model& model,
                                                               const Options& options);

}  // namespace ringside
