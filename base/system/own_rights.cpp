#include "base/system/own_rights.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <cerrno>
#include <thread>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr const char* kUsualPlace = "/sys/kernel/tracing";

// From <linux/mount.h>, which cannot be included beside <sys/mount.h> with every glibc.
constexpr unsigned kCloseOnExec = 1;
constexpr unsigned kCreateSuperblock = 6;
constexpr unsigned kReadOnly = 1;
constexpr unsigned kCloneTree = 1;

// Only the mount table is asked. A look into debugfs would mount tracefs there for everyone.
Result<UniqueFd> open_existing_mount() {
    const std::string table = TRY(read_file("/proc/self/mounts"));
    for (const std::string_view line : split(table, '\n')) {
        const auto fields = split(line, ' ');
        if (fields.size() > 2 && fields[2] == "tracefs") {
            return open_file(std::string{fields[1]}, O_RDONLY | O_DIRECTORY);
        }
    }
    return fail_system(ENODEV, "tracefs is not mounted");
}

// A mount that is in no namespace, and goes away with its descriptor. Linux 5.2 and later.
Result<UniqueFd> mount_detached() {
    const UniqueFd context{static_cast<int>(syscall(SYS_fsopen, "tracefs", kCloseOnExec))};
    if (!context ||
        syscall(SYS_fsconfig, context.get(), kCreateSuperblock, nullptr, nullptr, 0) != 0) {
        return fail_system(errno, "tracefs is not mounted, and cannot be");
    }
    UniqueFd root{static_cast<int>(syscall(SYS_fsmount, context.get(), kCloseOnExec, kReadOnly))};
    if (!root) {
        return fail_system(errno, "tracefs is not mounted, and cannot be");
    }
    return root;
}

// The same through a mount namespace that only one short-lived thread is ever in.
Result<UniqueFd> mount_privately() {
    Result<UniqueFd> root;
    std::thread{[&root] {
        if (unshare(CLONE_NEWNS) != 0 ||
            mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
            mount("tracefs", kUsualPlace, "tracefs", 0, nullptr) != 0) {
            root = fail_system(errno, "tracefs is not mounted, and cannot be");
            return;
        }
        root = open_file(kUsualPlace, O_RDONLY | O_DIRECTORY);
    }}.join();
    return root;
}

Result<UniqueFd> reach_tracefs() {
    auto root = open_existing_mount();
    if (!root && root.error().code == ENODEV) {
        root = mount_detached();
        if (!root) {
            root = mount_privately();
        }
    }
    return root;
}

// The attributes are a copy, because the kernel may write to them.
Result<UniqueFd> call_kernel(perf_event_attr attributes, Tid thread, CpuId cpu, int leader) {
    UniqueFd fd{static_cast<int>(syscall(SYS_perf_event_open, &attributes, number(thread),
                                         number(cpu), leader, PERF_FLAG_FD_CLOEXEC))};
    if (!fd) {
        return fail_system(errno, "perf_event_open");
    }
    return fd;
}

}  // namespace

Result<UniqueFd> OwnRights::open_event(const perf_event_attr& attributes, Tid thread, CpuId cpu) {
    return call_kernel(attributes, thread, cpu, -1);
}

Result<UniqueFd> OwnRights::open_member(const perf_event_attr& attributes, CpuId cpu, int leader) {
    return call_kernel(attributes, kNoTid, cpu, leader);
}

Result<UniqueFd> OwnRights::open_probe(const perf_event_attr& attributes, Tid thread, CpuId cpu,
                                       int file) {
    // A probe holds its file's mount. Through a copy of that mount, the user can still unmount it.
    const UniqueFd copy{
        static_cast<int>(syscall(SYS_open_tree, file, "", kCloneTree | O_CLOEXEC | AT_EMPTY_PATH))};
    const std::string path = fmt::format("/proc/self/fd/{}", copy ? copy.get() : file);
    perf_event_attr probe = attributes;
    probe.config1 = reinterpret_cast<std::uintptr_t>(path.c_str());
    return call_kernel(probe, thread, cpu, -1);
}

Result<> OwnRights::raise_priority(Tid thread) {
    const int policy = sched_getscheduler(number(thread)) & ~SCHED_RESET_ON_FORK;
    if (policy == SCHED_FIFO || policy == SCHED_RR) {
        return {};
    }
    const sched_param ordinary{};
    if (sched_setscheduler(number(thread), SCHED_OTHER | SCHED_RESET_ON_FORK, &ordinary) != 0) {
        return fail_system(errno, "sched_setscheduler");
    }
    // Without CAP_SYS_NICE, RLIMIT_NICE may still allow a part of it.
    const auto id = static_cast<id_t>(thread);
    for (int nice = PRIO_MIN; nice < std::min(getpriority(PRIO_PROCESS, id), 0); ++nice) {
        if (setpriority(PRIO_PROCESS, id, nice) == 0) {
            break;
        }
    }
    return getpriority(PRIO_PROCESS, id) == PRIO_MIN ? Result<>{}
                                                     : fail_system(EACCES, "setpriority");
}

Result<std::string> OwnRights::read_format(std::string_view system, std::string_view name) {
    if (!tracefs_) {
        tracefs_ = reach_tracefs();
    }
    if (!*tracefs_) {
        return std::unexpected(tracefs_->error());
    }
    auto text = read_file(fmt::format("events/{}/{}/format", system, name), (*tracefs_)->get());
    if (!text) {
        return fail_system(text.error().code,
                           fmt::format("cannot read {}:{} in tracefs", system, name));
    }
    return text;
}

}  // namespace ringside
