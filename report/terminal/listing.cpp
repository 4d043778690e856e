#include "report/terminal/listing.h"

#include <algorithm>

#include "base/text.h"

namespace ringside::terminal {
namespace {

Cell unknown_cell() {
    return {"–", std::nullopt, Ink::faint};
}

std::string aligned(std::string_view text, std::size_t width, bool is_text) {
    const std::size_t room = width - std::min<std::size_t>(width, 1);
    const std::string cut = shorten(printable(text), room);
    const std::string spaces(room - std::min(display_width(cut), room), ' ');
    return fmt::format(" {}{}", is_text ? cut : spaces, is_text ? spaces : cut);
}

Line draw_in_columns(const std::vector<Column>& columns, const std::vector<Cell>& cells,
                     std::size_t width, Ink padding) {
    constexpr std::size_t kNarrowestName = 10;
    std::size_t others = 0;
    for (const Column& column : columns) {
        others += column.width;
    }
    Line line;
    for (std::size_t place = 0; place < cells.size(); ++place) {
        const std::size_t room = place == 0
                                     ? std::max(width - std::min(others, width), kNarrowestName)
                                     : columns[place].width;
        line.push_back(
            {aligned(cells[place].text, room, columns[place].is_text), cells[place].ink});
    }
    return fit(line, width, padding);
}

}  // namespace

std::size_t Listing::column_of(const Sorting& sorting) const {
    auto found = std::ranges::find(columns, sorting.heading, &Column::heading);
    if (found == columns.end()) {
        found = std::ranges::find(columns, usual_sorting, &Column::heading);
    }
    return static_cast<std::size_t>(found - columns.begin());
}

void Listing::sort(const Sorting& sorting) {
    const std::size_t column = column_of(sorting);
    const auto comes_first = [&](const Cell& one, const Cell& other) {
        return columns[column].is_text ? lower_case(one.text) < lower_case(other.text)
                                       : one.value > other.value;
    };
    std::ranges::sort(rows, {}, &Row::key);  // Equal rows then hold still.
    std::ranges::stable_sort(rows, [&](const Row& one, const Row& other) {
        const Cell& first = one.cells[column];
        const Cell& second = other.cells[column];
        if (first.value.has_value() != second.value.has_value()) {
            return first.value.has_value();
        }
        return sorting.is_reversed ? comes_first(second, first) : comes_first(first, second);
    });
}

void Listing::filter(std::string_view wanted) {
    const std::string word = lower_case(wanted);
    const auto lacks_it = [&](const Row& row) {
        for (std::size_t place = 0; place < row.cells.size(); ++place) {
            if (columns[place].is_text && lower_case(row.cells[place].text).contains(word)) {
                return false;
            }
        }
        return !lower_case(row.detail).contains(word);
    };
    if (!word.empty() && std::erase_if(rows, lacks_it) > 0) {
        if_empty = fmt::format("nothing matches '{}'; Esc clears the filter", wanted);
    }
}

Line Listing::draw_headings(std::size_t width, const Sorting* sorting) const {
    std::vector<Cell> cells;
    cells.reserve(columns.size());
    for (const Column& column : columns) {
        cells.push_back({std::string{column.heading}, std::nullopt, Ink::heading});
    }
    if (sorting != nullptr) {
        const std::size_t sorted = column_of(*sorting);
        cells[sorted].text += columns[sorted].is_text == sorting->is_reversed ? "▼" : "▲";
    }
    return draw_in_columns(columns, cells, width, Ink::heading);
}

Line Listing::draw_cells(const Row& row, std::size_t width) const {
    return draw_in_columns(columns, row.cells, width, Ink::plain);
}

Cell share_cell(std::optional<Duration> part, Duration whole) {
    if (!part || whole <= 0ns) {
        return unknown_cell();
    }
    const double percent = 100 * seconds_of(*part) / seconds_of(whole);
    return {fmt::format("{:.{}f}", percent, percent < 999.95 ? 1 : 0), percent,
            percent < 0.05 ? Ink::faint : Ink::plain};
}

Cell bytes_cell(std::optional<double> bytes) {
    return bytes ? Cell{format_bytes(*bytes), bytes} : unknown_cell();
}

Cell number_cell(std::optional<std::int64_t> number) {
    return number ? Cell{std::to_string(*number), static_cast<double>(*number)} : unknown_cell();
}

}  // namespace ringside::terminal
