#include "base/afterlife.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.h"

namespace ringside {

void leave_events_to_a_child() {
    std::vector<int> events = numbered_entries("/proc/self/fd");
    std::erase_if(events, [](int fd) {
        return link_target(fmt::format("/proc/self/fd/{}", fd)) != "anon_inode:[perf_event]";
    });
    auto lifeline = make_pipe();
    if (events.empty() || !lifeline) {
        return;
    }
    events.push_back(lifeline->read_end.get());
    std::ranges::sort(events);
    if (fork() != 0) {
        fcntl(lifeline->write_end.get(), F_DUPFD_CLOEXEC, 0);  // It closes when this process ends.
        return;
    }
    // Nobody who reads ringside's output, or wants its folder unmounted, is to wait for the child.
    unsigned first = 0;
    for (const int fd : events) {
        close_range(std::exchange(first, static_cast<unsigned>(fd) + 1),
                    static_cast<unsigned>(fd) - 1, 0);
    }
    close_range(first, ~0U, 0);
    std::ignore = chdir("/");
    prctl(PR_SET_NAME, "ringside-close");
    char nothing = 0;
    std::ignore = TEMP_FAILURE_RETRY(read(lifeline->read_end.get(), &nothing, 1));
    _exit(0);
}

}  // namespace ringside
