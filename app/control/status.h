// The answer to `ringside ctl status`.
#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "capture/capture.h"
#include "overlay/presenter.h"

namespace ringside {

using Status = nlohmann::ordered_json;

// The two halves of `ringside ctl status`. Each is made on the thread that owns what it describes.
[[nodiscard]] Status describe_hud(const Presenter& presenter);
[[nodiscard]] Status describe_capture(const Capture& capture, const AttentionList& attention,
                                      const std::string& config_path);

// One line of JSON.
[[nodiscard]] std::string join_status(Status hud, const Status& capture, bool is_display_stalled);

}  // namespace ringside
