#include "broker/guarded_files.h"

#include <sys/stat.h>

#include <cerrno>

#include "base/guarded/drm_descriptors.h"
#include "base/guarded/runtime_files.h"
#include "base/text.h"

namespace ringside {
namespace {

bool has_text_at(int fd, std::uint32_t offset, std::string_view text) {
    std::string found(text.size(), '\0');
    return pread(fd, found.data(), found.size(), offset) == std::ssize(text) && found == text;
}

bool is_elf_or_pe(int fd) {
    using namespace std::string_view_literals;
    std::uint32_t pe_header = 0;
    return has_text_at(fd, 0, "\177ELF") ||
           (has_text_at(fd, 0, "MZ") && pread(fd, &pe_header, sizeof pe_header, 0x3C) > 0 &&
            has_text_at(fd, pe_header, "PE\0\0"sv));
}

// Only a program or a library, and none that its owner keeps from being read.
Result<UniqueFd> open_mapped_code(const std::string& path) {
    UniqueFd fd = TRY(open_regular_file(path));
    struct stat status{};
    if (fstat(fd.get(), &status) != 0 || (status.st_mode & S_IROTH) == 0 ||
        !is_elf_or_pe(fd.get())) {
        return fail_system(EPERM, "the broker hands over only code that anyone may read");
    }
    return fd;
}

Result<UniqueFd> copy_drm_fdinfo(const std::string& path) {
    const std::string text = TRY(read_file(path));
    return text.contains("\ndrm-driver:") ? create_memory_file(bytes_of(text))
                                          : fail_system(EPERM, "it is no client of a GPU");
}

// Its arguments and its folder say which files are read, so no user may have had a hand in them.
bool is_roots_supervisor(const std::string& process) {
    const std::string program = link_target_name(process + "/exe").value_or("");
    return (program.starts_with("containerd-shim") || program.starts_with("conmon")) &&
           read_file(process + "/status").value_or("").contains("\nUid:\t0\t0\t0\t0\n");
}

Result<UniqueFd> copy_runtime_file(const GuardedFile& file, const std::string& process) {
    const std::string id{split_once({file.container.data(), file.container.size()}, '\0').first};
    if (!is_container_id(id)) {
        return fail_system(EPERM, "it is not a container's id");
    }
    const ContainerQuery query{.id = id,
                               .supervisor = is_roots_supervisor(process) ? file.pid : kNoPid,
                               .looks_at_users_files = false};
    return create_memory_file(bytes_of(read_runtime_file(file.kind, query)));
}

}  // namespace

Result<UniqueFd> open_guarded_file(const GuardedFile& file) {
    using Kind = GuardedFile::Kind;
    const std::string process = fmt::format("/proc/{}", number(file.pid));
    switch (file.kind) {
        case Kind::kernel_symbols:
            return open_file("/proc/kallsyms", O_RDONLY);
        case Kind::process_maps:
            return open_file(process + "/maps", O_RDONLY);
        case Kind::mapped_code:
            return open_mapped_code(
                fmt::format("{}/map_files/{:x}-{:x}", process, file.first, file.last));
        case Kind::drm_descriptors:
            return create_memory_file(bytes_of(list_drm_descriptors(process)));
        case Kind::drm_fdinfo:
            return copy_drm_fdinfo(fmt::format("{}/fdinfo/{}", process, file.first));
        case Kind::docker_container:
        case Kind::podman_containers:
        case Kind::container_spec:
        case Kind::nerdctl_name:
        case Kind::runc_state:
        case Kind::proxmox_container:
            return copy_runtime_file(file, process);
    }
    return fail_system(EPERM, "the broker knows no such file");
}

}  // namespace ringside
