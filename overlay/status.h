// The answer to `ringside ctl status`.
#pragma once

#include <string>

#include "capture/capture.h"
#include "widgets/hud_state.h"

namespace ringside {

// One line of JSON.
[[nodiscard]] std::string describe_status(const HudState& state, bool has_window,
                                          const Capture& capture, const AttentionList& attention,
                                          const std::string& config_path);

}  // namespace ringside
