// Pieces of a page. Text becomes markup only through html(), which escapes it.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace ringside {

struct Html {
    std::string markup{};

    Html& operator+=(const Html& more) {
        markup += more.markup;
        return *this;
    }
    [[nodiscard]] bool empty() const { return markup.empty(); }
    [[nodiscard]] std::size_t size() const { return markup.size(); }
};

// One line that is safe in an element and in a quoted attribute. A very long one is cut.
[[nodiscard]] std::string as_markup(std::string_view text);
[[nodiscard]] inline std::string_view as_markup(const Html& piece) {
    return piece.markup;
}
template <class Number>
    requires std::is_arithmetic_v<Number> && (!std::is_same_v<Number, char>)
[[nodiscard]] Number as_markup(Number number) {
    return number;
}

// Like fmt::format. The pattern must be a constant, and every argument that is text is escaped.
template <class... Arguments>
[[nodiscard]] Html html(
    fmt::format_string<decltype(as_markup(std::declval<const Arguments&>()))...> pattern,
    const Arguments&... arguments) {
    return {fmt::format(pattern, as_markup(arguments)...)};
}

// "1 frame", "12,345 frames".
[[nodiscard]] std::string number_of(std::int64_t count, std::string_view thing);

// Small print.
[[nodiscard]] Html note_html(std::string_view text);

// A bar that fills `share` of its line.
[[nodiscard]] Html share_bar(double share);

// Text whose lines and columns stay as they are, as far as it fits into `most_bytes`.
[[nodiscard]] Html preformatted(std::string_view text, std::size_t most_bytes);

// A list of labels and their values. Those with no value are left out.
using LabelledValues = std::vector<std::pair<std::string, std::string>>;
[[nodiscard]] Html fact_list(const LabelledValues& facts);
[[nodiscard]] Html figure_tiles(const LabelledValues& figures);

// The first `text_columns` are aligned left, and the rest, which hold figures, right.
using TableRow = std::vector<std::string>;
[[nodiscard]] Html table_html(const TableRow& headings, const std::vector<TableRow>& rows,
                              std::size_t text_columns);

struct PageSection {
    std::string_view id;
    std::string_view heading;
    Html body;  // With none, the section is left out.
};

[[nodiscard]] std::string whole_page(std::string_view title, std::string_view subtitle,
                                     const std::vector<PageSection>& sections);

[[nodiscard]] Html page_style();

}  // namespace ringside
