#include "base/system/output_file.h"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/system/files.h"
#include "base/system/patient_output.h"

namespace ringside {
namespace {

namespace fs = std::filesystem;

std::unexpected<Error> cannot_write(const std::string& path, int code) {
    const char* fix =
        code == ENOENT ? "create its folder, or choose another path" : "choose another path";
    return std::unexpected(
        Error{fmt::format("cannot write {}: {}; {}", path, describe_errno(code), fix), code});
}

UniqueFd create_new(const fs::path& path, Readers readers) {
    const mode_t mode = readers == Readers::owner ? 0600 : 0666;
    return UniqueFd{open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
}

// Returns 0 or an errno.
int rename_if_free(const fs::path& from, const fs::path& to) {
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
        return 0;
    }
    // NFS and 9p lack the flag, but a hard link is refused in the same way.
    if (errno != EINVAL || link(from.c_str(), to.c_str()) != 0) {
        return errno;
    }
    unlink(from.c_str());
    return 0;
}

Result<std::string> rename_to_first_free(const fs::path& from, const fs::path& wanted) {
    fs::path candidate = wanted;
    for (int count = 2;; ++count) {
        const int code = rename_if_free(from, candidate);
        if (code == 0) {
            return candidate.string();
        }
        if (code != EEXIST) {
            return cannot_write(wanted, code);
        }
        candidate.replace_filename(
            fmt::format("{}-{}{}", wanted.stem().string(), count, wanted.extension().string()));
    }
}

// Only root can give a file away, and a group that cannot be kept must gain nothing.
void copy_permissions(const fs::path& from, int to) {
    struct stat status{};
    if (stat(from.c_str(), &status) != 0) {
        return;
    }
    const bool keeps_group = fchown(to, status.st_uid, status.st_gid) == 0 ||
                             fchown(to, static_cast<uid_t>(-1), status.st_gid) == 0;
    fchmod(to, status.st_mode & (keeps_group ? 0777U : 0707U));
    constexpr const char* kAccessList = "system.posix_acl_access";
    std::array<char, 4096> list{};
    if (const ssize_t size = getxattr(from.c_str(), kAccessList, list.data(), list.size());
        size < 0) {
        fremovexattr(to, kAccessList);
    } else if (keeps_group) {
        fsetxattr(to, kAccessList, list.data(), static_cast<std::size_t>(size), 0);
    }
}

Contents contents_of(Bytes bytes) {
    return [bytes](int fd) { return write_patiently(fd, bytes); };
}

std::unexpected<Error> cannot_write(const std::string& path, const Error& error) {
    if (error.code != 0 && error.code != ETIMEDOUT) {
        return cannot_write(path, error.code);
    }
    return fail("cannot write {}: {}", path, error.message);
}

// A hidden file in the folder of its destination, removed unless it has been renamed.
class Draft {
public:
    explicit Draft(fs::path destination) : destination_(std::move(destination)) {
        static std::atomic<unsigned> drafts{0};
        path_ =
            destination_.parent_path() / fmt::format(".ringside-{}-{}.part", getpid(), ++drafts);
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() { unlink(path_.c_str()); }

    [[nodiscard]] Result<> write(const Contents& contents, Readers readers,
                                 bool replaces = false) const {
        const bool inherits = replaces && readers == Readers::anyone && exists(destination_);
        const UniqueFd fd = create_new(path_, inherits ? Readers::owner : readers);
        if (!fd) {
            return cannot_write(destination_, errno);
        }
        if (inherits) {
            copy_permissions(destination_, fd.get());
        }
        const auto written = contents(fd.get());
        return written ? written : cannot_write(destination_, written.error());
    }

    [[nodiscard]] Result<> replace_destination() const {
        if (rename(path_.c_str(), destination_.c_str()) != 0) {
            return cannot_write(destination_, errno);
        }
        return {};
    }

    [[nodiscard]] const fs::path& path() const { return path_; }

private:
    fs::path destination_;
    fs::path path_;
};

// A device, a pipe, or a name such as /dev/stdout for a file that is open already.
bool is_stream(const std::string& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored) || path.starts_with("/dev/std") ||
           path.starts_with("/dev/fd/");
}

// A name that a script has reserved, as with mktemp.
bool is_empty_file(const std::string& path) {
    struct stat status{};
    return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

fs::path follow_links(const std::string& path) {
    std::error_code error;
    const fs::path target =
        fs::is_symlink(path, error) ? fs::canonical(path, error) : fs::path{path};
    return error ? fs::path{path} : target;
}

Result<> write_to_stream(const std::string& path, const Contents& contents) {
    const auto fd = open_patiently(path, O_APPEND);
    const auto written = fd ? contents(fd->get()) : std::unexpected(fd.error());
    return written ? written : cannot_write(path, written.error());
}

Result<> replace(const std::string& path, const Contents& contents, Readers readers) {
    if (is_stream(path)) {
        return write_to_stream(path, contents);
    }
    const Draft draft{follow_links(path)};
    TRY(draft.write(contents, readers, true));
    return draft.replace_destination();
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
    return is_stream(path) ? Result<>{}
                           : Draft{follow_links(path)}.write(contents_of({}), Readers::owner);
}

Result<> save_replacing(const std::string& path, Bytes contents, Readers readers) {
    return replace(path, contents_of(contents), readers);
}

Result<std::string> save_beside(const std::string& path, Bytes contents, Readers readers) {
    return save_beside(path, contents_of(contents), readers);
}

Result<std::string> save_beside(const std::string& path, const Contents& contents,
                                Readers readers) {
    if (is_stream(path) || is_empty_file(path)) {
        TRY(replace(path, contents, readers));
        return path;
    }
    const Draft draft{path};
    TRY(draft.write(contents, readers));
    return rename_to_first_free(draft.path(), path);
}

Result<CreatedFile> create_private(const std::string& path) {
    TRY(check_writable(path));
    if (is_stream(path)) {
        auto fd = open_patiently(path, O_APPEND);
        if (!fd) {
            return cannot_write(path, fd.error());
        }
        return CreatedFile{std::move(*fd), std::nullopt};
    }
    CreatedFile created;
    struct stat status{};
    if (is_empty_file(path)) {
        unlink(path.c_str());
    } else if (lstat(path.c_str(), &status) == 0) {
        created.moved_aside = TRY(rename_to_first_free(path, path + ".old"));
    }
    created.fd = create_new(path, Readers::owner);
    if (!created.fd) {
        return cannot_write(path, errno);
    }
    return created;
}

std::string absolute_path(const std::string& path) {
    std::error_code error;
    const fs::path absolute = fs::absolute(path.starts_with("./") ? path.substr(2) : path, error);
    return error ? path : absolute.string();
}

}  // namespace ringside
