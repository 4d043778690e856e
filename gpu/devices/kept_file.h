// A file of sysfs that is read again and again. Keeping it open saves most of the cost.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {

class KeptFile {
public:
    // sysfs gives at most a page, and all of it in one read.
    using Page = std::array<char, 4096>;

    // It is opened at the first read.
    explicit KeptFile(std::string path) : path_(std::move(path)) {}

    [[nodiscard]] const std::string& path() const { return path_; }

    // The errno of the last read. Zero if that succeeded.
    [[nodiscard]] int error() const { return error_; }

    // Empty if it cannot be read.
    std::string_view read(Page& page) {
        if (struct stat status{}; !fd_ || fstat(fd_.get(), &status) != 0 || status.st_nlink == 0) {
            fd_ = UniqueFd{};
            fd_ = UniqueFd{open(path_.c_str(), O_RDONLY | O_CLOEXEC)};
        }
        const ssize_t size = fd_ ? pread(fd_.get(), page.data(), page.size(), 0) : -1;
        error_ = size < 0 ? errno : 0;
        if (error_ == ENODEV) {
            fd_ = UniqueFd{};  // The driver has removed it, and may make it again.
        }
        return {page.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
    }

    std::string line() {
        Page page;
        return std::string{trim(split_once(read(page), '\n').first)};
    }

    std::optional<long> number() { return parse_number<long>(line()); }

private:
    std::string path_;
    UniqueFd fd_;
    int error_ = 0;
};

}  // namespace ringside
