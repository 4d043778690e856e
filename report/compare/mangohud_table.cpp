#include "report/compare/mangohud_table.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace ringside {
namespace {

constexpr std::size_t kMostLinesAboveRows = 20;
constexpr std::size_t kMostLogColumns = 256;

using LogCells = std::vector<std::string>;

char separator_in(std::string_view line) {
    return std::ranges::max({',', ';', '\t', '|'}, {},
                            [line](char mark) { return std::ranges::count(line, mark); });
}

// Without quotes and blanks, and without the empty ones at the end.
LogCells cells_in(std::string_view line, char separator) {
    LogCells cells(1);
    bool is_quoted = false;
    for (const char byte : line) {
        if (byte == '"') {
            is_quoted = !is_quoted;
        } else if (byte == separator && !is_quoted) {
            cells.emplace_back();
        } else {
            cells.back() += byte;
        }
    }
    for (std::string& cell : cells) {
        cell = std::string{trim(cell)};
    }
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    return cells;
}

// A line of a trace can have such words between bars too, but only after a colon.
LogCells headings_in(std::string_view line) {
    return line.contains(':') ? LogCells{} : cells_in(lower_case(line), separator_in(line));
}

bool has_heading(const LogCells& headings, std::string_view name) {
    return std::ranges::find(headings, name) != headings.end();
}

bool heads_machine(const LogCells& headings) {
    return has_heading(headings, "os") && has_heading(headings, "cpu") &&
           has_heading(headings, "gpu");
}

bool heads_rows(const LogCells& headings) {
    return has_heading(headings, "frametime") ||
           (has_heading(headings, "fps") && has_heading(headings, "elapsed"));
}

bool heads_summary(const LogCells& headings) {
    return has_heading(headings, "0.1% min fps");
}

// MangoHud writes large numbers with an exponent, and some locales have a decimal comma.
std::optional<double> number_in_cell(std::string cell) {
    std::ranges::replace(cell, ',', '.');
    double value = 0;
    const char* end = cell.data() + cell.size();
    const auto result = std::from_chars(cell.data(), end, value);
    const bool is_number = result.ec == std::errc{} && result.ptr == end && std::abs(value) < 1e17;
    return is_number ? std::optional{value} : std::nullopt;
}

}  // namespace

bool MangoHudTable::begins(std::string_view start) {
    MangoHudTable table{start};
    while (const auto line = table.take_line()) {
        const LogCells headings = headings_in(*line);
        if (heads_machine(headings) || heads_rows(headings) || heads_summary(headings)) {
            return true;
        }
        if (table.line_number_ > kMostLinesAboveRows) {
            break;
        }
    }
    return false;
}

std::optional<std::string_view> MangoHudTable::take_line() {
    while (!rest_.empty()) {
        const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
        rest_.remove_prefix(line.size());
        rest_.remove_prefix(std::min<std::size_t>(rest_.size(), rest_.starts_with("\r\n") ? 2 : 1));
        ++line_number_;
        if (line.find_first_not_of(" \t,;|\"") != std::string_view::npos &&
            !line.starts_with('#')) {
            return line;
        }
    }
    return std::nullopt;
}

// MangoHud quotes nothing, so a comma in a name moves the cells after it.
void MangoHudTable::read_machine(const LogCells& headings, std::string_view line) {
    const LogCells cells = cells_in(line, separator_);
    for (std::size_t column = 0; column < cells.size() && cells.size() <= headings.size();
         ++column) {
        machine_[headings[column]] = valid_utf8(cells[column]);
    }
}

Result<MangoHudTable> MangoHudTable::open(std::string_view text) {
    MangoHudTable table{text};
    LogCells above;
    while (const auto line = table.take_line()) {
        LogCells headings = headings_in(*line);
        if (heads_summary(headings)) {
            return fail("it is MangoHud's summary; name the log beside it, which has no _summary");
        }
        if (heads_rows(headings) && headings.size() <= kMostLogColumns) {
            table.separator_ = separator_in(*line);
            table.columns_ = std::move(headings);
            return table;
        }
        if (heads_machine(above)) {
            table.read_machine(above, *line);
        }
        if (table.line_number_ > kMostLinesAboveRows) {
            break;
        }
        table.separator_ = separator_in(*line);
        above = std::move(headings);
    }
    return fail(
        "it begins like a MangoHud log, but has no line of headings such as fps,frametime; log "
        "again with MangoHud 0.6 or later");
}

Result<std::optional<MangoHudLine>> MangoHudTable::next() {
    const auto text = take_line();
    if (!text) {
        return std::nullopt;
    }
    LogCells cells = cells_in(*text, separator_);
    if (!cells.empty() && !number_in_cell(cells.front()) && begins(*text)) {
        return fail("a second log begins at line {}; give each a file of its own", line_number_);
    }
    if (cells.size() > columns_.size()) {
        return fail(
            "line {} has {} cells for {} headings; if its numbers have decimal commas, log again "
            "with LC_NUMERIC=C",
            line_number_, cells.size(), columns_.size());
    }
    MangoHudLine line{line_number_, std::vector<std::optional<double>>(columns_.size())};
    std::ranges::transform(cells, line.values.begin(), number_in_cell);
    return line;
}

}  // namespace ringside
