// A file of sysfs that is read again and again. Keeping it open saves most of the cost.
#pragma once

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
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
        if (!fd_ || was_replaced()) {
            reopen();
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
    // sysfs tells by an error. A file that is mounted over it, or stands in for it, does not.
    [[nodiscard]] bool was_replaced() const {
        struct stat status{};
        return !is_in_sysfs_ && (fstat(fd_.get(), &status) != 0 || status.st_nlink == 0);
    }

    void reopen() {
        fd_ = UniqueFd{};
        fd_ = UniqueFd{open(path_.c_str(), O_RDONLY | O_CLOEXEC)};
        struct statfs system{};
        is_in_sysfs_ = fd_ && fstatfs(fd_.get(), &system) == 0 && system.f_type == SYSFS_MAGIC;
    }

    std::string path_;
    UniqueFd fd_;
    bool is_in_sysfs_ = false;
    int error_ = 0;
};

}  // namespace ringside
