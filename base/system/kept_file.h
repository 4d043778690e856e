// A small file of sysfs or /proc that is read again and again. Keeping it open saves most of the
// cost.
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

    // All of it, however long. Empty if it cannot be read.
    std::string text() {
        Page page;
        std::string text{read(page)};
        for (ssize_t size = std::ssize(text); size > 0;) {
            size = pread(fd_.get(), page.data(), page.size(), std::ssize(text));
            text.append(page.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
        }
        return text;
    }

    std::string line() {
        Page page;
        return std::string{trim(split_once(read(page), '\n').first)};
    }

    std::optional<long> number() { return parse_number<long>(line()); }

private:
    // The kernel tells by an error. A file that is mounted over its own, or stands in, does not.
    [[nodiscard]] bool was_replaced() const {
        struct stat status{};
        return !is_kernels_ && (fstat(fd_.get(), &status) != 0 || status.st_nlink == 0);
    }

    void reopen() {
        fd_ = UniqueFd{};
        fd_ = UniqueFd{open(path_.c_str(), O_RDONLY | O_CLOEXEC)};
        struct statfs system{};
        is_kernels_ = fd_ && fstatfs(fd_.get(), &system) == 0 &&
                      (system.f_type == SYSFS_MAGIC || system.f_type == PROC_SUPER_MAGIC);
    }

    std::string path_;
    UniqueFd fd_;
    bool is_kernels_ = false;
    int error_ = 0;
};

// A number of the kernel's that changes whenever something happens. It is far cheaper to read than
// the lists that say what.
class ChangeCount {
public:
    [[nodiscard]] static ChangeCount of_new_processes(const std::string& proc) {
        return ChangeCount{proc + "/loadavg"};  // Its last field is the newest pid.
    }

    // A device has come or gone, or has got a driver; or a CPU has been turned on or off.
    [[nodiscard]] static ChangeCount of_devices(const std::string& root) {
        return ChangeCount{root + "/sys/kernel/uevent_seqnum"};
    }

    // Since the last call. Where that cannot be known, as at the first, it has.
    [[nodiscard]] bool has_changed() {
        const std::string line = file_.line();
        const std::string count = line.substr(line.rfind(' ') + 1);
        return std::exchange(count_, count) != count || count.empty();
    }

private:
    explicit ChangeCount(std::string path) : file_(std::move(path)) {}

    KeptFile file_;
    std::string count_;
};

}  // namespace ringside
