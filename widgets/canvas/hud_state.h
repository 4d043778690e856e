// What the user has chosen to see.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "widgets/canvas/layout.h"
#include "widgets/canvas/panel_table.h"
#include "widgets/canvas/theme.h"

namespace ringside {

// By its name or its hotkey's digit. The error lists the names.
[[nodiscard]] Result<Panel> parse_panel(std::string_view name);

// What inspection adds to the picture.
struct Inspection {
    std::optional<Point> pointer{};
    std::optional<Interval> selection{};
    std::vector<std::string> measurement{};  // Of the selection.
    std::string filter{};
    bool is_typing = false;
    bool is_loading = false;
};

struct KeyHint {
    std::string chord;
    std::string word;
    std::string meaning;
};

struct HudState {
    bool visible = true;
    bool frozen = false;
    bool shows_keys = false;
    PanelSet panels = kDefaultPanels;
    std::string source{};  // The name of the file that is replayed.
    std::string notice{};  // In place of the key hints, for a moment.
    Theme theme = Theme::dark;
    std::vector<KeyHint> key_hints{};
    std::optional<Inspection> inspection{};
    std::string profiled_event{};  // Empty for the main one.

    // Which of the sampled events the profile panel shows. Empty if there are none.
    [[nodiscard]] std::string event_shown_of(const std::vector<std::string>& events) const;
};

}  // namespace ringside
