// Lines for the user, on standard error. Data never goes through here.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

namespace ringside {

// Writes "ringside: `line`" in one piece, with any control characters spelled out.
void say_line(std::string_view line);

// While a run has signals and requests to attend to, lines for a reader that has stalled are held
// back. They are written with a later line, or when this is turned off.
void hold_messages_when_stalled(bool holds);

// While something else is drawn on the terminal, lines wait until this is turned off.
void defer_messages(bool defers);
// Without "ringside: ". Empty if there has been none since the last call.
[[nodiscard]] std::string take_latest_message();

template <class... Arguments>
void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    say_line(fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace ringside
