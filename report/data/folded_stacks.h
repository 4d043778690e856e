// One event's samples, summed by the names of the functions in their stacks.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "timeline/events/profile_events.h"

namespace ringside {

struct Model;

// The names in a key are printable, so none of them holds the separator.
inline constexpr char kStackSeparator = '\n';
inline constexpr std::string_view kKernelSuffix = "_[k]";

// By the domain's name and then its functions', outermost first. The counts are of samples or,
// where those weigh differently, of their periods.
using FoldedStacks = std::map<std::string, std::int64_t>;

// Of the active domains.
[[nodiscard]] FoldedStacks fold_stacks(const Model& model, ProfileIndex profile);

}  // namespace ringside
