// Files that people take for traces, and that ringside knows but does not read.
#pragma once

#include <optional>
#include <string_view>

#include "base/bytes.h"

namespace ringside {

// What the file with this start is, and what to do instead. The file is called "it".
[[nodiscard]] std::optional<std::string_view> explain_unread_kind(Bytes start);

}  // namespace ringside
