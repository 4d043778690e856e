// What ran, when and on what, for the report. What is empty or zero is not known.
#pragma once

#include <string>
#include <vector>

#include "base/time.h"
#include "timeline/events/run_events.h"

namespace ringside {

struct Snapshot;
struct Summary;

struct RunSummary {
    RunDescribed described{};
    std::string started{};  // "2026-01-31T12:00:00Z".
    Duration warm_up{};
    // Of the first window in the report. With no word from that, the driver is the kernel's.
    EnumArray<GraphicsTrait, std::string> graphics{};
};

// The summary has its GPUs and its frames already.
[[nodiscard]] RunSummary summarise_run(const Snapshot& snapshot, const Summary& summary);

// The words as a shell would take them.
[[nodiscard]] std::string command_line_of(const std::vector<std::string>& command);

}  // namespace ringside
