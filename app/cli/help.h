// What --help prints, and the part of the manual page that comes from the same tables.
#pragma once

#include <string>

#include "app/cli/verb_table.h"

namespace ringside {

[[nodiscard]] std::string help_for(const VerbSpec& verb);

// The manual page's sections EXAMPLES and OPTIONS, in roff.
[[nodiscard]] std::string tables_for_manual_page();

}  // namespace ringside
