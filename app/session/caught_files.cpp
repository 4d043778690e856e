#include "app/session/caught_files.h"

#include <algorithm>
#include <filesystem>

#include "app/session/outputs.h"
#include "base/system/files.h"
#include "base/system/messages.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr std::string_view kCaughtPrefix = "ringside-caught-";

struct CaughtFile {
    std::filesystem::file_time_type written;
    std::filesystem::path path;
    std::uint64_t bytes;
};

std::vector<CaughtFile> caught_files_in(const std::filesystem::path& folder) {
    std::vector<CaughtFile> files;
    for (const std::string& name : entries_of(folder, kCaughtPrefix)) {
        std::error_code error;
        const std::uint64_t bytes = std::filesystem::file_size(folder / name, error);
        if (!error && name.ends_with(".data")) {
            files.push_back(
                {std::filesystem::last_write_time(folder / name, error), folder / name, bytes});
        }
    }
    return files;
}

}  // namespace

std::string path_for_caught(const Options& options) {
    return dated_path(options, "data", kCaughtPrefix);
}

void keep_caught_within(const std::string& newest, std::uint64_t bytes) {
    const std::string cap = format_bytes(static_cast<double>(bytes));
    std::error_code error;
    // The earlier ones must not make way for one that can never fit.
    if (std::filesystem::file_size(newest, error) > bytes && !error &&
        std::filesystem::remove(newest, error)) {
        say("removed {}, which alone is over {}; raise --max-disk, or shorten --before", newest,
            cap);
    }
    std::vector<CaughtFile> files = caught_files_in(std::filesystem::path{newest}.parent_path());
    std::ranges::sort(files, std::greater{}, &CaughtFile::written);
    std::uint64_t total = 0;
    for (const CaughtFile& file : files) {
        total += file.bytes;
        if (total > bytes && std::filesystem::remove(file.path, error)) {
            say("removed {}, to stay within --max-disk, which is {}", file.path.string(), cap);
        }
    }
}

}  // namespace ringside
