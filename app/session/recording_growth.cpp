#include "app/session/recording_growth.h"

#include <filesystem>

#include "base/system/messages.h"

namespace ringside {
namespace {

constexpr Duration kGrowthPeriod = 10s;
constexpr std::uintmax_t kFastMegabytesAMinute = 100;

struct GrowingFile {
    std::string path;
    bool is_compressed;
    std::uintmax_t size = 0;
};

void tell_of_growth(const GrowingFile& file, std::uintmax_t megabytes_a_minute) {
    std::error_code error;
    const std::uintmax_t free = std::filesystem::space(file.path, error).available;
    const std::string room = error ? ""
                                   : fmt::format(", so its disk is full in {} min",
                                                 free / 1'000'000 / megabytes_a_minute);
    say("{} grows by {} MB a minute{}; {}", file.path, megabytes_a_minute, room,
        file.is_compressed
            ? "fewer --channels would slow that, and `record --flight` keeps just the end"
            : "--zstd makes it several times smaller");
}

void look_at_growth_later(EventLoop& loop, const GrowingFile& file) {
    loop.after(kGrowthPeriod, [&loop, file] {
        std::error_code error;
        const std::uintmax_t size = std::filesystem::file_size(file.path, error);
        if (error || size < file.size) {
            return;
        }
        const auto periods_a_minute = static_cast<std::uintmax_t>(60s / kGrowthPeriod);
        const std::uintmax_t rate = (size - file.size) * periods_a_minute / 1'000'000;
        if (rate >= kFastMegabytesAMinute) {
            tell_of_growth(file, rate);
        } else {
            look_at_growth_later(loop, {file.path, file.is_compressed, size});
        }
    });
}

}  // namespace

void watch_recording_growth(EventLoop& loop, const std::string& path, bool is_compressed) {
    look_at_growth_later(loop, {path, is_compressed});
}

}  // namespace ringside
