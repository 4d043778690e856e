// What a report's page draws besides the summary. It is a copy, so the model can be unlocked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "query/summary/summary.h"
#include "query/view/view.h"
#include "report/data/folded_stacks.h"

namespace ringside {

// The frames that touch one column of a chart.
struct FrameColumn {
    std::int64_t count = 0;
    Duration total{};
    Duration longest{};
};

// One window's frames or one step's calls, over as much of the run as was kept.
struct FrameTrace {
    Grid grid{};
    std::vector<FrameColumn> columns{};
};

struct PageDetails {
    static constexpr std::size_t kTraceLimit = 4;

    std::vector<FrameTrace> traces{};  // Of the summary's first streams, in its order.
    std::optional<View> view{};        // None if no history was kept.
    FoldedStacks stacks{};             // Of the main profile.
    bool counts_samples = true;        // Or else their periods.
};

[[nodiscard]] PageDetails page_details(const Summary& summary, const Model& model);

}  // namespace ringside
