// Decoding a recording from its middle.
#include <gtest/gtest.h>

#include "capture/import/closeup.h"
#include "capture/import/file_capture.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

TEST(Bookmarks, GiveAStretchAsReadingFromTheStartDoes) {
    NEEDS_TRACING();
    Sandbox sandbox;
    sandbox.report("--record run.data -- test-workload ping 60000");
    const auto open = [&] { return InputStream::open(sandbox.path("run.data")).value(); };
    const auto file = FileCapture::open(open(), "it", {.keeps_bookmarks = true}).value();
    while (file->step().value()) {
    }
    const Bookmarks bookmarks = file->bookmarks();
    ASSERT_GE(bookmarks.size(), 6U);
    const Excerpt excerpt{
        {Timestamp{bookmarks[4]->time.time_since_epoch() / 1ms * 1ms}, 50us, 240}};
    CloseupSource source{
        std::make_shared<UniqueFd>(file->past().value()), {}, [] { return false; }};
    const View from_start = view_closely(source, excerpt).value();
    source.bookmarks = bookmarks;
    const View from_bookmark = view_closely(source, excerpt).value();

    const auto workload_in = [](const View& view) {
        return *std::ranges::find(view.domains, true, &DomainLane::is_workload);
    };
    EXPECT_GT(workload_in(from_start).run_figure, 0.1F);
    EXPECT_EQ(workload_in(from_bookmark).run, workload_in(from_start).run);
    EXPECT_EQ(workload_in(from_bookmark).wait, workload_in(from_start).wait);
    EXPECT_EQ(from_bookmark.cpus.size(), from_start.cpus.size());
}

}  // namespace
}  // namespace ringside
