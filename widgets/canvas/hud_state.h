// What the user has chosen to see.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "query/stutters/stutter_detail.h"
#include "widgets/canvas/layout.h"
#include "widgets/canvas/presets.h"
#include "widgets/canvas/theme.h"

namespace ringside {

// By its name or its hotkey's digit. The error lists the names.
[[nodiscard]] Result<Panel> parse_panel(std::string_view name);
[[nodiscard]] Result<Preset> parse_preset(std::string_view name);

// What inspection adds to the picture.
struct Inspection {
    std::optional<Point> pointer{};
    std::optional<Interval> selection{};
    std::vector<std::string> measurement{};  // Of the selection.
    std::string filter{};
    bool is_typing = false;
    bool is_loading = false;
    StutterList stutters{};
    std::optional<StutterDetail> detail{};  // Of the one that is chosen.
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
    std::string profiled_event{};                  // Empty for the main one.
    std::optional<Preset> preset = Preset::usual;  // None if the user has named the panels.
    CardFields fields = usual_card_fields();

    // Over a workload, the default preset is brief: it has few rows, and they hold still.
    bool is_brief = false;
    bool is_new = true;                     // The user has just started or changed it.
    std::vector<std::string> brief_rows{};  // The keys of its domains.

    [[nodiscard]] bool has_panels() const;
    [[nodiscard]] HudShape shape() const;

    // Which of the sampled events the profile panel shows. Empty if there are none.
    [[nodiscard]] std::string event_shown_of(const std::vector<std::string>& events) const;
};

}  // namespace ringside
