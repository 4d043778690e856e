// bench-draw FILE: prints the CPU time of one picture of it in microseconds, with no display: of
// its last twelve seconds, of all of it, and of its last 240 ms and 24 µs.
#include "capture/import/closeup.h"
#include "capture/import/file_capture.h"
#include "overlay/render/renderer.h"
#include "query/view/view_builder.h"

namespace ringside {
namespace {

void time_pictures(Renderer& renderer, const char* name, const std::function<View()>& view) {
    constexpr int kPictures = 40;
    renderer.draw(view(), {}, 1);
    const Duration before = own_cpu_time();
    for (int picture = 0; picture < kPictures; ++picture) {
        renderer.draw(view(), {}, 1);
    }
    fmt::print("{} {}\n", name, (own_cpu_time() - before) / kPictures / 1us);
}

Result<> run(const std::string& path) {
    const auto file = TRY(FileCapture::open(TRY(InputStream::open(path)), path, {{kWholeHistory}}));
    while (TRY(file->step())) {
    }
    TRY(file->finish());
    Renderer renderer;
    renderer.set_sheet(sheet_for({}, {{1920, 1080}}));
    for (const auto& [name, range] :
         {std::pair{"present", ViewRange::present}, {"whole", ViewRange::whole}}) {
        ViewBuilder builder{range};
        time_pictures(renderer, name, [&] { return builder.build(file->model()); });
    }
    const CloseupSource source{
        std::make_shared<UniqueFd>(TRY(file->past())), {}, [] { return false; }};
    for (const auto& [name, step] :
         {std::pair<const char*, Duration>{"240ms", 1ms}, {"24us", 100ns}}) {
        const Timestamp start = file->model().settled().end - step * 241;
        const View view = TRY(view_closely(
            source, {{start - start.time_since_epoch() % step, step, ViewBuilder::kColumns}}));
        time_pictures(renderer, name, [&] { return View{view}; });
    }
    return {};
}

}  // namespace
}  // namespace ringside

int main(int count, char** arguments) {
    const auto outcome = count == 2 ? ringside::run(arguments[1]) : ringside::fail("name a FILE");
    if (!outcome) {
        fmt::print(stderr, "{}\n", outcome.error().message);
    }
    return outcome ? 0 : 1;
}
