// A place in one of ringside's own recordings from which decoding can start again.
#pragma once

#include <memory>

#include "timeline/events/note.h"

namespace ringside {

struct Bookmark {
    Timestamp time;
    std::uint64_t position;  // Of the next record in the file.
    Notes notes;             // What the records before it have told, but for the names of code.
};

using Bookmarks = std::vector<std::shared_ptr<const Bookmark>>;  // The earliest first.

}  // namespace ringside
