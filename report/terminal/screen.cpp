#include "report/terminal/screen.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/text.h"

namespace ringside::terminal {
namespace {

struct Glyph {
    std::string_view symbol;
    char ascii;
};

// The first nine are the blocks, from empty to full.
constexpr std::array<Glyph, 17> kGlyphs{{{" ", ' '},
                                         {"▁", '_'},
                                         {"▂", ','},
                                         {"▃", '-'},
                                         {"▄", '='},
                                         {"▅", '+'},
                                         {"▆", '*'},
                                         {"▇", '%'},
                                         {"█", '#'},
                                         {"╱", '/'},
                                         {"·", '.'},
                                         {"–", '-'},
                                         {"…", '~'},
                                         {"▼", 'v'},
                                         {"▲", '^'},
                                         {"µ", 'u'},
                                         {"°", ' '}}};

// The columns of a series that one cell of the terminal shows.
std::pair<std::size_t, std::size_t> columns_of_cell(std::size_t cell, std::size_t cells,
                                                    std::size_t columns) {
    const std::size_t first = cell * columns / cells;
    return {first, std::max((cell + 1) * columns / cells, first + 1)};
}

float mean_between(const Series& series, std::size_t first, std::size_t last) {
    if (series.size() < last) {
        return 0;
    }
    const auto part = std::span{series}.subspan(first, last - first);
    return std::reduce(part.begin(), part.end()) / static_cast<float>(part.size());
}

void extend(Line& line, std::string_view text, Ink ink) {
    if (line.empty() || line.back().ink != ink) {
        line.push_back({"", ink});
    }
    line.back().text += text;
}

}  // namespace

std::string_view block_for(float share) {
    const float level = std::clamp(std::ceil(share * 8 - 0.05F), 0.0F, 8.0F);
    return kGlyphs.at(static_cast<std::size_t>(level)).symbol;
}

Line draw_lane(const Lane& lane, const View& view, std::size_t columns) {
    Line line;
    if (lane.height.empty()) {
        return line;
    }
    const float full = std::max(1.0F, std::ceil(std::ranges::max(lane.height) - 0.01F));
    for (std::size_t cell = 0; cell < columns; ++cell) {
        const auto [first, last] = columns_of_cell(cell, columns, lane.height.size());
        const Interval time{view.grid.column(first).start, view.grid.column(last).start};
        if (time.within(view.measured).empty()) {
            extend(line, "·", Ink::faint);
        } else if (mean_between(lane.unknown, first, last) >= 0.5F) {
            extend(line, "╱", Ink::faint);
        } else {
            extend(line, block_for(mean_between(lane.height, first, last) / full),
                   lane.inks[first]);
        }
    }
    return line;
}

Line fit(const Line& line, std::size_t columns, Ink padding) {
    Line fitted;
    for (const Span& span : line) {
        if (columns > 0) {
            fitted.push_back({shorten(span.text, columns), span.ink});
            columns -= std::min(display_width(fitted.back().text), columns);
        }
    }
    fitted.push_back({std::string(columns, ' '), padding});
    return fitted;
}

Screen wrap(std::string_view text, std::size_t columns, Ink ink) {
    Screen lines;
    std::size_t used = columns;
    for (const std::string_view word : split(text, ' ')) {
        const std::size_t width = display_width(word) + 1;
        if (used + width > columns) {
            lines.emplace_back();
            used = 0;
        }
        extend(lines.back(), fmt::format(" {}", word), ink);
        used += width;
    }
    return lines;
}

std::string to_ascii(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        const auto first = static_cast<unsigned char>(text.front());
        const std::string_view symbol =
            text.substr(0, static_cast<std::size_t>(std::max(std::countl_one(first), 1)));
        if (symbol.size() == 1) {
            plain += symbol;
        } else if (const auto* glyph = std::ranges::find(kGlyphs, symbol, &Glyph::symbol);
                   glyph != kGlyphs.end()) {
            plain += glyph->ascii;
        } else {
            plain.append(display_width(symbol), '?');
        }
        text.remove_prefix(symbol.size());
    }
    return plain;
}

}  // namespace ringside::terminal
