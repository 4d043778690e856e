// Decodes a recording again for one stretch of it, which gives that stretch exactly and at any
// zoom.
#pragma once

#include <functional>

#include "capture/bookmark.h"
#include "capture/import/file_reader.h"
#include "query/summary/summary.h"
#include "query/view/overview.h"

namespace ringside {

struct CloseupSource {
    std::shared_ptr<UniqueFd> file;  // Only one closeup at a time may read it.
    FileOptions options;
    std::function<bool()> is_unwanted;  // Asked now and then, so that reading can stop.
    Bookmarks bookmarks{};
};

// It starts from a bookmark where it can. A summary always starts from the beginning, and so is
// just what --from and --to would give.
[[nodiscard]] Result<View> view_closely(CloseupSource source, const Excerpt& excerpt);
[[nodiscard]] Result<Summary> summarise_closely(CloseupSource source, Interval stretch);
[[nodiscard]] Result<Overview> overview_closely(CloseupSource source, Grid grid);

}  // namespace ringside
