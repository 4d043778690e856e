// What the panels share.
#pragma once

#include "widgets/canvas/canvas.h"
#include "widgets/canvas/hud_state.h"

namespace ringside {

// Hatches the columns in which a channel's records are missing, and gives the reason.
void show_gaps(Lane& lane, const GapView& gaps);
// The same for the columns in which `share` is not zero.
void hatch_where(Lane& lane, const Series& share, std::string_view reason);

// Why a channel has no data, if it has none.
[[nodiscard]] std::optional<std::string> absence_of(ChannelKind channel, const View& view);

[[nodiscard]] bool has_any(const Series& series);

// A thin lane for a sensor with that unit, which is `full` at the top.
[[nodiscard]] Lane lane_of_readings(std::string_view label, const SensorLane& readings,
                                    std::string_view unit, float full);

// A layer in the colour of a domain, and with its name.
[[nodiscard]] Layer domain_layer(const Series& values, ColourSlot slot, const View& view);

[[nodiscard]] Lane lane_of_frames(const FrameLane& frames, const View& view);

// All that a brief HUD has room for.
[[nodiscard]] Text brief_health(const View& view);

[[nodiscard]] Figure mean_load_of_cpus(const View& view);
[[nodiscard]] Figure busiest_engine_of(const GpuView& gpu);

}  // namespace ringside
