// The answer to `ringside ctl status`.
#pragma once

#include <string>

#include "capture/capture.h"
#include "widgets/hud_state.h"

namespace ringside {

// One line of JSON.
[[nodiscard]] std::string describe_status(const HudState& state, bool has_window,
                                          const ChannelStates& channels);

}  // namespace ringside
