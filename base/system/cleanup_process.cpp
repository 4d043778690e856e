#include "base/system/cleanup_process.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/system/doorbell.h"
#include "base/system/files.h"

namespace ringside {
namespace {

void close_all_but(std::vector<int> kept) {
    std::ranges::sort(kept);
    unsigned first = 0;
    for (const int fd : kept) {
        if (std::cmp_less(first, fd)) {
            close_range(first, static_cast<unsigned>(fd) - 1, 0);
        }
        first = static_cast<unsigned>(fd) + 1;
    }
    close_range(first, ~0U, 0);
}

void take_cleanup_name() {
    prctl(PR_SET_NAME, std::string{kCleanupName}.c_str());
}

std::vector<int> open_events() {
    std::vector<int> events = numbered_entries("/proc/self/fd");
    std::erase_if(events, [](int fd) {
        return link_target(fmt::format("/proc/self/fd/{}", fd)) != "anon_inode:[perf_event]";
    });
    return events;
}

}  // namespace

Result<CleanupProcess> CleanupProcess::start(std::vector<int> kept,
                                             const std::function<void()>& work,
                                             const std::function<Duration()>& meanwhile) {
    Pipe lifeline = TRY(make_pipe());
    const pid_t child = fork();
    if (child != 0) {
        return child > 0
                   ? Result<CleanupProcess>{CleanupProcess{child, std::move(lifeline.write_end)}}
                   : fail_system(errno, "cannot start a process");
    }
    setsid();
    take_cleanup_name();
    std::ignore = chdir("/");
    lifeline.write_end.reset();
    kept.push_back(lifeline.read_end.get());
    close_all_but(std::move(kept));
    for (pollfd ended{lifeline.read_end.get(), POLLIN, 0}; meanwhile && ended.revents == 0;) {
        wait_for_any({&ended, 1}, meanwhile());
    }
    if (char cancelled = 0; TEMP_FAILURE_RETRY(read(lifeline.read_end.get(), &cancelled, 1)) == 0) {
        work();
    }
    _exit(0);
}

void CleanupProcess::cancel() {
    if (write_all(lifeline_.get(), bytes_of("!"))) {
        waitpid(child_, nullptr, 0);
    }
    lifeline_.reset();
}

// A fork would keep this process's libraries mapped, and LD_LIBRARY_PATH may have brought them from
// a mount that the user is about to unmount. So the child is another program, with no environment.
void leave_events_to_a_child() {
    const std::vector<int> events = open_events();
    const auto lifeline = make_pipe();
    if (events.empty() || !lifeline) {
        return;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, lifeline->read_end.get(), STDIN_FILENO);
    posix_spawn_file_actions_addclose(&actions, STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, "/");
    for (const int event : events) {
        posix_spawn_file_actions_adddup2(&actions, event, event);
    }
    std::string name{kCleanupName};
    std::array<char*, 2> arguments{name.data(), nullptr};
    if (posix_spawn(nullptr, (helpers_folder() + "/ringside-broker").c_str(), &actions, nullptr,
                    arguments.data(), &arguments.back()) == 0) {
        fcntl(lifeline->write_end.get(), F_DUPFD_CLOEXEC, 0);  // It stays open until the very end.
    }
    posix_spawn_file_actions_destroy(&actions);
}

void hold_events() {
    setsid();
    take_cleanup_name();
    std::vector<int> kept = open_events();
    kept.push_back(STDIN_FILENO);
    close_all_but(std::move(kept));
    std::ignore = read_rest(STDIN_FILENO);
}

}  // namespace ringside
