// The one door through which ringside opens what needs privileges.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/ids.h"
#include "base/system/files.h"
#include "base/unique_fd.h"

struct perf_event_attr;

namespace ringside {

// The files of other users that ringside may ask for. Each is named by its meaning, never by a
// path.
struct GuardedFile {
    enum class Kind : std::uint8_t {
        kernel_symbols,
        process_maps,
        mapped_code,  // The program or library that a process has mapped from `first` to `last`.
        drm_descriptors,  // As list_drm_descriptors() has them.
        drm_fdinfo,       // Of the descriptor `first`.
        // The rest are of the `container`, whose supervisor may be `pid`. See runtime_files.h.
        docker_container,
        podman_containers,
        container_spec,
        nerdctl_name,  // As NAMESPACE/NAME.
        runc_state,    // In place of its id, the pid of its first process is given.
        proxmox_container,
    };

    Kind kind;
    Pid pid = kNoPid;
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::array<char, 64> container{};
};

class Rights {
public:
    Rights() = default;
    Rights(const Rights&) = delete;
    Rights& operator=(const Rights&) = delete;
    virtual ~Rights() = default;

    // Whether requests are made as root.
    [[nodiscard]] virtual bool is_root() const { return false; }

    // Opens an event on one CPU, for one thread or, with kNoTid, for all. Errors carry the errno.
    virtual Result<UniqueFd> open_event(const perf_event_attr& attributes, Tid thread,
                                        CpuId cpu) = 0;

    // The same for a member of the group that `leader` leads on that CPU.
    virtual Result<UniqueFd> open_member(const perf_event_attr& /*attributes*/, CpuId /*cpu*/,
                                         int /*leader*/) {
        return fail_system(EACCES, "perf_event_open");
    }

    // A uprobe in an open file, at the offset in `config2`, for one thread or for all.
    virtual Result<UniqueFd> open_probe(const perf_event_attr& /*attributes*/, Tid /*thread*/,
                                        CpuId /*cpu*/, int /*file*/) {
        return fail_system(EACCES, "perf_event_open");
    }

    // The text of a tracepoint's `format` file. ENOENT means that the kernel lacks the tracepoint.
    virtual Result<std::string> read_format(std::string_view system, std::string_view name) = 0;

    // Gives a thread of ringside's the highest ordinary priority. Nothing that it starts inherits
    // it.
    virtual Result<> raise_priority(Tid /*thread*/) { return fail_system(EACCES, "setpriority"); }

    // For what this process could not open itself. It may be called on any thread.
    virtual Result<UniqueFd> open_guarded(const GuardedFile& /*file*/) {
        return fail_system(EACCES, "it is another user's");
    }

    // All of such a file, or nothing.
    std::string read_guarded(const GuardedFile& file) {
        const auto fd = open_guarded(file);
        return fd ? read_rest(fd->get()).value_or("") : "";
    }
};

}  // namespace ringside
