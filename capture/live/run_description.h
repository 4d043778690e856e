// Finds out what is being run, and on which machine.
#pragma once

#include <string>
#include <string_view>

#include "capture/live/capture_options.h"
#include "timeline/events/run_events.h"

namespace ringside {

// As of now. For a process that was running already, the command is its own command line.
[[nodiscard]] RunDescribed describe_this_run(const CaptureOptions& options);

// Only the date, for a recording that begins at that moment of this run.
[[nodiscard]] RunDescribed describe_start_at(Timestamp start);

// From the text of /proc/cpuinfo. Empty if it names none.
[[nodiscard]] std::string cpu_model_in(std::string_view cpuinfo);

}  // namespace ringside
