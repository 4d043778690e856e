#include "base/output_file.h"

#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/files.h"

namespace ringside {
namespace {

namespace fs = std::filesystem;

std::unexpected<Error> cannot_write(const std::string& path, int code) {
    const char* fix = code == ENOENT ? "create its folder, or choose another path"
                      : code == ENOSPC ? "free some space, or choose another path"
                                       : "choose another path";
    return std::unexpected(
        Error{fmt::format("cannot write {}: {}; {}", path, describe_errno(code), fix), code});
}

// A hidden file in the folder of its destination, removed unless it has been renamed.
class Draft {
public:
    explicit Draft(const fs::path& destination) {
        static std::atomic<unsigned> drafts{0};
        path_ = destination.parent_path() / fmt::format(".ringside-{}-{}.part", getpid(), ++drafts);
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() { unlink(path_.c_str()); }

    // These return 0 or an errno.
    [[nodiscard]] int write(Bytes contents) const {
        const UniqueFd fd{open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
        if (!fd) {
            return errno;
        }
        const auto written = write_all(fd.get(), contents);
        return written ? 0 : written.error().code;
    }

    [[nodiscard]] int rename_over(const fs::path& destination) const {
        return rename(path_.c_str(), destination.c_str()) == 0 ? 0 : errno;
    }

    [[nodiscard]] int rename_if_free(const fs::path& destination) const {
        const char* from = path_.c_str();
        if (renameat2(AT_FDCWD, from, AT_FDCWD, destination.c_str(), RENAME_NOREPLACE) == 0) {
            return 0;
        }
        // NFS and 9p lack the flag, but a hard link is refused in the same way.
        return errno == EINVAL && link(from, destination.c_str()) == 0 ? 0 : errno;
    }

private:
    fs::path path_;
};

// A device, a pipe, or a name such as /dev/stdout for a file that is open already.
bool is_stream(const std::string& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored) || path.starts_with("/dev/std") ||
           path.starts_with("/dev/fd/");
}

bool is_empty_file(const std::string& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

fs::path follow_links(const std::string& path) {
    std::error_code error;
    const fs::path target = fs::canonical(path, error);
    return error ? fs::path{path} : target;
}

Result<> write_to_stream(const std::string& path, Bytes contents) {
    const auto fd = open_file(path, O_WRONLY | O_APPEND);
    const auto written = fd ? write_all(fd->get(), contents) : std::unexpected(fd.error());
    return written ? written : cannot_write(path, written.error().code);
}

}  // namespace

Result<> check_writable(const std::string& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored) || path.ends_with('/')) {
        return cannot_write(path, EISDIR);
    }
    if (access(path.c_str(), W_OK) != 0 && (errno != ENOENT || path.empty())) {
        return cannot_write(path, errno);
    }
    const int code = is_stream(path) ? 0 : Draft{follow_links(path)}.write({});
    return code == 0 ? Result<>{} : cannot_write(path, code);
}

Result<> save_replacing(const std::string& path, Bytes contents) {
    if (is_stream(path)) {
        return write_to_stream(path, contents);
    }
    const fs::path destination = follow_links(path);
    const Draft draft{destination};
    int code = draft.write(contents);
    if (code == 0) {
        code = draft.rename_over(destination);
    }
    return code == 0 ? Result<>{} : cannot_write(path, code);
}

Result<std::string> save_beside(const std::string& path, Bytes contents) {
    // An empty file is a name that a script has reserved, as with mktemp.
    if (is_stream(path) || is_empty_file(path)) {
        TRY(save_replacing(path, contents));
        return path;
    }
    const fs::path wanted{path};
    const Draft draft{wanted};
    if (const int code = draft.write(contents); code != 0) {
        return cannot_write(path, code);
    }
    fs::path candidate = wanted;
    for (int count = 2;; ++count) {
        const int code = draft.rename_if_free(candidate);
        if (code == 0) {
            return candidate.string();
        }
        if (code != EEXIST) {
            return cannot_write(path, code);
        }
        candidate.replace_filename(
            fmt::format("{}-{}{}", wanted.stem().string(), count, wanted.extension().string()));
    }
}

std::string absolute_path(const std::string& path) {
    std::error_code error;
    const fs::path absolute = fs::absolute(path.starts_with("./") ? path.substr(2) : path, error);
    return error ? path : absolute.string();
}

}  // namespace ringside
