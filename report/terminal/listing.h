// A table of the terminal view, which can be sorted and filtered, and has a lane beside each row.
#pragma once

#include <optional>

#include "report/terminal/screen.h"

namespace ringside::terminal {

struct Cell {
    std::string text;
    std::optional<double> value{};  // What a column of figures is sorted by.
    Ink ink = Ink::plain;
};

// The first column takes the room that the others leave.
struct Column {
    std::string_view heading;
    std::size_t width = 0;  // With the space before it.
    bool is_text = false;
};

struct Row {
    std::string key;          // Tells it from the others, from one moment to the next.
    std::vector<Cell> cells;  // If there is only one, it has the whole line.
    Lane lane{};
    std::string detail{};  // Shown below the table while the cursor is on it.
};

struct Sorting {
    std::string heading{};  // Empty for the listing's usual one.
    bool is_reversed = false;
};

struct Listing {
    std::vector<Column> columns;
    std::string_view usual_sorting{};
    std::string if_empty{};
    std::vector<Row> rows{};

    [[nodiscard]] std::size_t column_of(const Sorting& sorting) const;
    // Figures come largest first, and texts in the alphabet's order. The unknown come last.
    void sort(const Sorting& sorting);
    // Keeps the rows that have that in a text or in their detail, in any letter case.
    void filter(std::string_view wanted);

    // Each is just `width` columns wide.
    [[nodiscard]] Line draw_headings(std::size_t width, const Sorting* sorting = nullptr) const;
    [[nodiscard]] Line draw_cells(const Row& row, std::size_t width) const;
};

// `part` of `whole` in percent, which its column's heading says.
[[nodiscard]] Cell share_cell(std::optional<Duration> part, Duration whole);
[[nodiscard]] Cell bytes_cell(std::optional<double> bytes);
[[nodiscard]] Cell number_cell(std::optional<std::int64_t> number);

}  // namespace ringside::terminal
