// Says so when a recording would soon fill its disk.
#pragma once

#include <string>

#include "base/system/event_loop.h"

namespace ringside {

// It speaks at most once, and never of what is not a regular file.
void watch_recording_growth(EventLoop& loop, const std::string& path, bool is_compressed);

}  // namespace ringside
