// Cuts a window into consecutive intervals, each with a summary of its own.
#pragma once

#include <memory>
#include <optional>

#include "query/summary/snapshot.h"
#include "query/summary/summary.h"
#include "timeline/model.h"

namespace ringside {

// The two ends of an interval. It needs the model no more, so any thread can summarise it.
struct SnapshotPair {
    std::shared_ptr<const Snapshot> earlier;  // Null at the start of the window.
    std::shared_ptr<const Snapshot> later;

    [[nodiscard]] Summary summary() const {
        Snapshot stretch = earlier ? later->since(*earlier) : *later;
        stretch.trim_to_window();
        return summarise(stretch);
    }
};

class IntervalCutter {
public:
    explicit IntervalCutter(Detail detail) : detail_(detail) {}

    // From the end of the previous interval to where the model has settled; nothing if that is no
    // time at all.
    [[nodiscard]] std::optional<SnapshotPair> next(const Model& model) {
        const Timestamp end = model.settled().end;
        if (previous_ && previous_->window.end >= end) {
            return std::nullopt;
        }
        SnapshotPair pair{previous_, std::make_shared<Snapshot>(
                                         Snapshot::take(model, end, detail_, previous_.get()))};
        previous_ = pair.later;
        return pair;
    }

private:
    Detail detail_;
    std::shared_ptr<const Snapshot> previous_;
};

}  // namespace ringside
