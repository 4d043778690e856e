#include "capture/import/closeup.h"

#include <fcntl.h>

#include "capture/import/file_capture.h"
#include "query/view/exact_spans.h"
#include "query/view/view_builder.h"

namespace ringside {
namespace {

Result<std::unique_ptr<FileCapture>> open_stretch(CloseupSource& source, Interval stretch,
                                                  HistoryShape history) {
    source.options.timeline.limits = source.options.timeline.limits.within(stretch);
    source.options.timeline.history = history;
    source.options.limits_are_typed = false;
    source.options.keeps_bookmarks = false;
    lseek(source.file->get(), 0, SEEK_SET);
    return FileCapture::open(
        TRY(InputStream::adopt(UniqueFd{fcntl(source.file->get(), F_DUPFD_CLOEXEC, 0)}, "it")),
        "the recording", source.options);
}

// Not the nearest: the records after a bookmark must first show what each CPU and thread is at.
const Bookmark* bookmark_before(const Bookmarks& bookmarks, Timestamp time) {
    const auto later = std::ranges::upper_bound(
        bookmarks, time, {}, [](const auto& bookmark) { return bookmark->time; });
    return later - bookmarks.begin() >= 2 ? (later - 2)->get() : nullptr;
}

Result<> read_stretch(FileCapture& file, const CloseupSource& source) {
    while (TRY(file.step())) {
        if (source.is_unwanted()) {
            return fail("it is no longer wanted");
        }
    }
    return file.finish() ? Result<>{} : fail("single events are no longer kept from so long ago");
}

}  // namespace

Result<View> view_closely(CloseupSource source, const Excerpt& excerpt) {
    source.options.is_in_a_hurry = true;
    const auto file = TRY(open_stretch(source, excerpt.grid.interval(), {excerpt.grid.step, 1}));
    ExactSpans spans{file->timeline(), excerpt};
    if (const Bookmark* bookmark = bookmark_before(source.bookmarks, excerpt.grid.start);
        bookmark != nullptr && !excerpt.has_functions) {
        TRY(file->resume_at(*bookmark));
    }
    TRY(read_stretch(*file, source));
    View view = ViewBuilder::build(file->model(), excerpt);
    spans.add_to(view);
    return view;
}

Result<Summary> summarise_closely(CloseupSource source, Interval stretch) {
    const auto file = TRY(open_stretch(source, stretch, {}));
    TRY(read_stretch(*file, source));
    return summarise(file->model());
}

Result<Overview> overview_closely(CloseupSource source, Grid grid) {
    const auto file = TRY(open_stretch(source, grid.interval(), {grid.step, 1}));
    TRY(read_stretch(*file, source));
    return Overview{OverviewLanes::take(file->model(), grid), summarise(file->model())};
}

}  // namespace ringside
