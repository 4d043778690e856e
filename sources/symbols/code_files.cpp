#include "sources/symbols/code_files.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/system/files.h"
#include "base/text.h"
#include "sources/symbols/process_maps.h"

namespace ringside {
namespace {

// A file of that name that is another file would give wrong names.  A rebuilt one often has the
// same inode.
UniqueFd open_if_same(const std::string& path, std::uint64_t inode) {
    auto fd = open_regular_file(path);
    struct stat status{};
    const bool is_same = fd && fstat(fd->get(), &status) == 0 &&
                         (status.st_ino & UINT32_MAX) == (inode & UINT32_MAX);
    std::uint64_t generation = 0;
    const bool is_later = is_same && inode >> 32U != 0 &&
                          ioctl(fd->get(), FS_IOC_GETVERSION, &generation) == 0 &&
                          (generation & UINT32_MAX) != inode >> 32U;
    return is_same && !is_later ? std::move(*fd) : UniqueFd{};
}

UniqueFd open_mapping(const CodeMapped& mapped, Rights* rights) {
    auto fd = open_regular_file(
        fmt::format("/proc/{}/map_files/{:x}-{:x}", number(mapped.pid), mapped.start, mapped.end));
    if (!fd && rights != nullptr) {
        fd = rights->open_guarded(
            {GuardedFile::Kind::mapped_code, mapped.pid, mapped.start, mapped.end});
    }
    return fd ? std::move(*fd) : UniqueFd{};
}

}  // namespace

UniqueFd open_code(const CodeId& code, Pid pid, Rights* rights) {
    UniqueFd fd = open_if_same(code.path, code.inode);
    if (!fd && pid != kNoPid) {
        // It may be in a container, or deleted.
        fd = open_if_same(fmt::format("/proc/{}/root{}", number(pid), code.path), code.inode);
        for (const CodeMapped& mapped :
             fd ? std::vector<CodeMapped>{} : read_mapped_code(pid, rights)) {
            if (mapped.code == CodeId{code.kind, code.path, code.inode & UINT32_MAX} && !fd) {
                fd = open_mapping(mapped, rights);
            }
        }
        fd =
            fd ? std::move(fd) : open_if_same(fmt::format("/proc/{}/exe", number(pid)), code.inode);
    }
    return fd;
}

}  // namespace ringside
