// A terminal's picture as plain data: lines of text, each piece with its ink.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "query/view/view.h"

namespace ringside::terminal {

struct Size {
    std::size_t columns = 80;
    std::size_t rows = 24;
};

enum class Ink : std::uint8_t {
    plain,
    faint,
    strong,
    heading,
    selected,
    user,
    kernel,
    guest,
    gpu,
    wait,
    alert,
    count
};

struct Span {
    std::string text;  // It is printable.
    Ink ink = Ink::plain;
};
using Line = std::vector<Span>;
using Screen = std::vector<Line>;

// One quantity over time.
struct Lane {
    Series height;          // The top is 1, or the next whole number above its highest.
    std::vector<Ink> inks;  // For each of those columns.
    Series unknown;
};

// One block character for a share of the full height.
[[nodiscard]] std::string_view block_for(float share);

// Dots stand for the time that `view` has not measured, and slashes for what is not known.
[[nodiscard]] Line draw_lane(const Lane& lane, const View& view, std::size_t columns);

// Cut or padded to just that many columns.
[[nodiscard]] Line fit(const Line& line, std::size_t columns, Ink padding = Ink::plain);

// Broken between words.
[[nodiscard]] Screen wrap(std::string_view text, std::size_t columns, Ink ink);

// For a terminal with no UTF-8. It keeps its width.
[[nodiscard]] std::string to_ascii(std::string_view text);

}  // namespace ringside::terminal
