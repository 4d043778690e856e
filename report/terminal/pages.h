// Lays the terminal view's pages out on the screen.
#pragma once

#include "report/terminal/browser.h"

namespace ringside::terminal {

// What the first and last lines say besides the figures.
struct Status {
    std::string source{};  // "live", or the file's name.
    bool follows_present = true;
    bool is_paused = false;
    std::string notice{};  // In place of the keys.
};

// How many columns of time a screen of that size has.
[[nodiscard]] std::size_t lane_columns(Size size);

// It has just the size of the context's.
[[nodiscard]] Screen draw_page(const Browser& browser, const Browser::Context& context,
                               const Status& status);

}  // namespace ringside::terminal
