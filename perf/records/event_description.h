// What a reader of records must be told about the events that made them.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"

namespace ringside {

// A tracepoint's `format` file.
struct FormatText {
    std::string system;
    std::string text;
};

struct EventDescription {
    std::string name;
    perf_event_attr attributes{};
    std::optional<FormatText> format{};
    std::vector<std::uint64_t> ids{};  // One for each time that it was opened.
    std::string probed_file{};         // Of a uprobe.
    std::vector<CpuId> only_on{};      // If it is not for every CPU. A leader must be.
};

}  // namespace ringside
