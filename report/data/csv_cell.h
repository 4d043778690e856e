// Text as one cell of a CSV file.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace ringside {

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
[[nodiscard]] inline std::string csv_text_cell(std::string_view raw) {
    std::string text = printable(raw);
    if (trim(text).find_first_of("=+-@") == 0) {
        text.insert(0, 1, '\'');
    }
    if (text.find_first_of(",;\"") == std::string::npos) {
        return text;
    }
    std::string quoted = "\"";
    for (const char character : text) {
        quoted.append(character == '"' ? 2 : 1, character);
    }
    return quoted + '"';
}

}  // namespace ringside
