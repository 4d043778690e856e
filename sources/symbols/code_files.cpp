#include "sources/symbols/code_files.h"

#include <link.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/system/files.h"
#include "sources/binaries/debug_files.h"
#include "sources/binaries/elf_file.h"
#include "sources/binaries/file_window.h"
#include "sources/proc/proc_files.h"
#include "sources/symbols/process_maps.h"
#include "timeline/events/vdso.h"

namespace ringside {
namespace {

// A rebuilt file often has the same inode, but then in a later generation.
bool has_inode(int fd, std::uint64_t inode) {
    struct stat status{};
    if (fstat(fd, &status) != 0 || (status.st_ino & UINT32_MAX) != (inode & UINT32_MAX)) {
        return false;
    }
    std::uint64_t generation = 0;
    return inode >> 32U == 0 || ioctl(fd, FS_IOC_GETVERSION, &generation) != 0 ||
           (generation & UINT32_MAX) == inode >> 32U;
}

bool has_build_id(int fd, const CodeId& code) {
    return is_same_build(code.build_id, build_id_of(fd));
}

// A file of that name that is another file would give wrong names.
UniqueFd open_if_same(const std::string& path, const CodeId& code) {
    auto fd = open_regular_file(path);
    if (!fd) {
        return {};
    }
    // Some builds of perf record an id for a PE file too, which is not an ELF note.
    const bool goes_by_id = !code.build_id.empty() && is_elf(fd->get());
    const bool is_same =
        goes_by_id ? has_build_id(fd->get(), code) : has_inode(fd->get(), code.inode);
    return is_same ? std::move(*fd) : UniqueFd{};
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

UniqueFd open_among_mappings(const CodeId& code, Pid pid, Rights* rights) {
    for (const CodeMapped& mapped : read_mapped_files(pid, rights)) {
        const bool may_be_it =
            mapped.code.path == code.path &&
            (!code.build_id.empty() || mapped.code.inode == (code.inode & UINT32_MAX));
        UniqueFd fd = may_be_it ? open_mapping(mapped, rights) : UniqueFd{};
        if (fd && (code.build_id.empty() || has_build_id(fd.get(), code))) {
            return fd;
        }
    }
    return {};
}

// It may be in a container, or deleted.
UniqueFd open_through_process(const CodeId& code, Pid pid, Rights* rights) {
    const std::string folder = folder_of(living_id_of(pid));
    if (UniqueFd fd = open_if_same(folder + "/root" + code.path, code)) {
        return fd;
    }
    if (UniqueFd fd = open_among_mappings(code, pid, rights)) {
        return fd;
    }
    return open_if_same(folder + "/exe", code);
}

UniqueFd open_in_perf_cache(const CodeId& code) {
    const std::string cached = path_in_perf_cache(code.build_id);
    if (cached.empty()) {
        return {};
    }
    for (const char* name : {"/elf", "/vdso", ""}) {
        if (UniqueFd fd = open_if_same(cached + name, code)) {
            return fd;
        }
    }
    return {};
}

UniqueFd copy_vdso_of(Pid pid) {
    for (const CodeMapped& mapped : read_mapped_files(pid, nullptr)) {
        if (mapped.code.path != kVdsoPath) {
            continue;
        }
        const auto memory = open_file(folder_of(mapped.pid) + "/mem", O_RDONLY);
        FileWindow window{memory ? memory->get() : -1};
        auto copy = create_memory_file(window.at(mapped.start, mapped.end - mapped.start));
        return copy && is_elf(copy->get()) ? std::move(*copy) : UniqueFd{};
    }
    return {};
}

// Its list of sections comes last.
UniqueFd copy_own_vdso() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number.
    const auto* image = reinterpret_cast<const std::byte*>(getauxval(AT_SYSINFO_EHDR));
    if (image == nullptr) {
        return {};
    }
    const auto header = load<ElfW(Ehdr)>({image, sizeof(ElfW(Ehdr))});
    auto copy = create_memory_file(
        {image, header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize});
    return copy ? std::move(*copy) : UniqueFd{};
}

// All 64-bit processes have the same one.
UniqueFd open_vdso(const CodeId& code, Pid pid) {
    if (code.inode == kCompatVdso) {
        return pid == kNoPid ? UniqueFd{} : copy_vdso_of(pid);
    }
    UniqueFd own = copy_own_vdso();
    if (code.build_id.empty() || has_build_id(own.get(), code)) {
        return own;
    }
    return open_in_perf_cache(code);
}

}  // namespace

UniqueFd open_code(const CodeId& code, Pid pid, Rights* rights) {
    if (code.path == kVdsoPath) {
        return open_vdso(code, pid);
    }
    UniqueFd fd = open_if_same(code.path, code);
    if (!fd && pid != kNoPid) {
        fd = open_through_process(code, pid, rights);
    }
    return fd ? std::move(fd) : open_in_perf_cache(code);
}

}  // namespace ringside
