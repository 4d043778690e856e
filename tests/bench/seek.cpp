// bench-seek FILE: prints the milliseconds that inspection needs for an exact view of 24 ms of a
// recording, at the slowest of several places.
#include <fmt/core.h>

#include "capture/import/closeup.h"
#include "capture/import/file_capture.h"

namespace ringside {
namespace {

Result<double> slowest_closeup(const CloseupSource& source, Interval whole) {
    constexpr int kPlaces = 8;
    Duration slowest{};
    for (int place = 1; place < kPlaces; ++place) {
        const Duration middle = (whole.start + whole.length() * place / kPlaces).time_since_epoch();
        const Timestamp began = monotonic_now();
        TRY(view_closely(source, {{Timestamp{middle / 1ms * 1ms}, 100us, 240}}));
        slowest = std::max(slowest, monotonic_now() - began);
    }
    return 1000 * seconds_of(slowest);
}

Result<> time_closeups(const std::string& path) {
    const auto file =
        TRY(FileCapture::open(TRY(InputStream::open(path)), path, {.keeps_bookmarks = true}));
    while (TRY(file->step())) {
    }
    const Interval whole = file->model().window.elapsed();
    CloseupSource source{std::make_shared<UniqueFd>(TRY(file->past())), {}, [] { return false; }};
    fmt::print("{:.1f} from the start\n", TRY(slowest_closeup(source, whole)));
    source.bookmarks = file->bookmarks();
    fmt::print("{:.1f} from a bookmark\n", TRY(slowest_closeup(source, whole)));
    return {};
}

}  // namespace
}  // namespace ringside

// NOLINTNEXTLINE(bugprone-exception-escape): a failure ends the benchmark.
int main(int count, char** arguments) {
    return count == 2 && ringside::time_closeups(arguments[1]) ? 0 : 1;
}
