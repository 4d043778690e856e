// What the user has chosen to see.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/enum_array.h"
#include "base/error.h"
#include "widgets/layout.h"
#include "widgets/theme.h"

namespace ringside {

// In the order of their hotkeys, 1 to 7, and of their places from the top.
enum class Panel : std::uint8_t {
    frames,
    modes,
    domains,
    engines,
    counters,
    profile,
    health,
    count
};

inline constexpr EnumArray<Panel, std::string_view> kPanelNames{
    {"frames", "modes", "domains", "engines", "counters", "profile", "health"}};

using PanelSet = EnumArray<Panel, bool>;
inline constexpr PanelSet kDefaultPanels{{true, true, true, true, false, false, true}};

[[nodiscard]] constexpr int hotkey_of(Panel panel) {
    return static_cast<int>(panel) + 1;
}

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
};

}  // namespace ringside
