// Pages that are one file each, with no script and no request. docs/page.md describes them.
#pragma once

#include <string>

#include "report/data/document.h"
#include "report/html/page_details.h"

namespace ringside {

// With empty details, the page has what the summary alone can give.
[[nodiscard]] std::string html_report(const Summary& summary, const PageDetails& details);

// From the JSON of `ringside compare`.
[[nodiscard]] std::string html_comparison(const Document& comparison);

}  // namespace ringside
