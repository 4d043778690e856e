// Threads' runs and waits, cut to what the report counts of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/model.h"

namespace ringside {

struct ThreadSpan {
    Interval interval;
    bool is_run;  // Otherwise it waited for a CPU.
};

// The state that the thread is in until `end`, if that is a run or a wait inside the window.
[[nodiscard]] std::optional<ThreadSpan> span_until(const Model& model, const Thread& thread,
                                                   Timestamp end);

// Those whose run or wait is still going on.
[[nodiscard]] std::vector<ThreadIndex> threads_with_open_spans(const Model& model);

// One with no name goes by its id.
[[nodiscard]] std::string label_of_thread(const Thread& thread);

}  // namespace ringside
