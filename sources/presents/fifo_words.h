// The lines to the FIFO that end no frame: "@zone NAME LENGTH" and "@plot NAME VALUE".
#pragma once

#include <optional>

#include "timeline/events/note.h"

namespace ringside {

// Nothing for any other line. `origin` is what the line would be as a frame's end.
[[nodiscard]] std::optional<Note> zone_or_plot_in_line(std::string_view line,
                                                       const Present& origin);

}  // namespace ringside
