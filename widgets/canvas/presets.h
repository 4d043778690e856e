// The ready-made choices of what the HUD shows.
#pragma once

#include <vector>

#include "widgets/canvas/panel_table.h"

namespace ringside {

// Hotkey V steps through them in this order.
enum class Preset : std::uint8_t { strip, game, frames, usual, server, all, count };

inline constexpr auto kPresetNames =
    names_of<Preset>({"strip", "game", "frames", "default", "server", "all"});

[[nodiscard]] PanelSet panels_of(Preset preset);

// The preset `game` is a card of a few fields, with no panels.
enum class HudShape : std::uint8_t { lanes, card };

enum class CardField : std::uint8_t { fps, graph, gpu, cpu, battery, stutter, lows, count };

inline constexpr auto kCardFieldNames =
    names_of<CardField>({"fps", "graph", "gpu", "cpu", "battery", "stutter", "lows"});

using CardFields = std::vector<CardField>;  // From the top.

[[nodiscard]] CardFields usual_card_fields();

}  // namespace ringside
