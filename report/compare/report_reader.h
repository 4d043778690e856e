// Reads a JSON report back, of this version or an earlier one. It trusts no key and no type.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "report/compare/compared_run.h"
#include "report/data/document.h"

namespace ringside {

[[nodiscard]] bool looks_like_json(std::string_view start);

[[nodiscard]] Result<Document> parse_report(std::string_view text);

// All but its blocks.
[[nodiscard]] Result<ComparedRun> run_in_report(const Document& report, const std::string& file);

}  // namespace ringside
