// Copies one of ringside's own recordings record by record, cut to a stretch and anonymised if
// that is wanted.
#pragma once

#include <optional>

#include "base/time.h"
#include "capture/anonymise/stand_ins.h"
#include "capture/import/input_stream.h"
#include "timeline/events/attention.h"

namespace ringside {

struct CopyPlan {
    // Where the copy's figures begin and end, if not where the original's do.
    std::optional<Timestamp> start{};
    std::optional<Timestamp> end{};
    Duration warm_up{};  // It lies before `start`.
    // All records are kept for this long around those two. Beyond that, only what tells who is who.
    Duration margin{};
    // In place of the recording's own choices. The list has true names.
    std::optional<Grouping> grouping{};
    AttentionList attention{};
    StandIns* stand_ins = nullptr;
};

// It reads nothing but the start of the input, and moves back there.
[[nodiscard]] Result<> check_copyable(InputStream& input);

// The copy is a nameless file, positioned at its start. It is compressed if the original is.
[[nodiscard]] Result<UniqueFd> copy_recording(InputStream input, const CopyPlan& plan);

}  // namespace ringside
