// One function for each panel, and what they share. Each draws from the view and computes nothing
// that depends on the number of events.
#pragma once

#include "widgets/canvas.h"
#include "widgets/hud_state.h"

namespace ringside {

void draw_frames(Canvas& canvas, const View& view);
void draw_modes(Canvas& canvas, const View& view);
void draw_domains(Canvas& canvas, const View& view);
void draw_engines(Canvas& canvas, const View& view);
void draw_counters(Canvas& canvas, const View& view);
void draw_profile(Canvas& canvas, const View& view);
void draw_health(Canvas& canvas, const View& view);

// Hatches the columns in which a channel's records are missing, and gives the reason.
void show_gaps(Lane& lane, const GapView& gaps);
// The same for the columns in which `share` is not zero.
void hatch_where(Lane& lane, const Series& share, std::string_view reason);

// Why a channel has no data, if it has none.
[[nodiscard]] std::optional<std::string> absence_of(ChannelKind channel, const View& view);

[[nodiscard]] bool has_any(const Series& series);

// A layer in the colour of a domain, and with its name.
[[nodiscard]] Layer domain_layer(const Series& values, ColourSlot slot, const View& view);

}  // namespace ringside
