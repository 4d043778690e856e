// test-keep-tracepoints COMMAND...: runs the command while ringside's tracepoints stay registered.
//
// The kernel takes over two seconds to let go of them after their last user, and the next user has
// to wait for that. With these disabled events, no test is the last. Without rights it keeps none.
#include <sys/wait.h>
#include <unistd.h>

#include "base/system/own_rights.h"
#include "capture/decoders.h"

namespace ringside {
namespace {

void keep(TracepointName name, Rights& rights, std::vector<UniqueFd>& kept) {
    if (const auto event = describe_tracepoint(name, rights)) {
        kept.push_back(
            rights.open_event(event->attributes, Tid{gettid()}, kNoCpu).value_or(UniqueFd{}));
    }
}

std::vector<UniqueFd> keep_tracepoints() {
    OwnRights rights;
    std::vector<UniqueFd> kept;
    keep({"sched", "sched_process_exit"}, rights, kept);
    const std::vector<GpuDevice> gpus = find_gpus("");
    for (const ChannelKind channel : kEvery<ChannelKind>) {
        for (const TracepointGroup& group : tracepoints_of(channel, gpus)) {
            for (const TracepointName name : group) {
                keep(name, rights, kept);
            }
        }
    }
    return kept;
}

}  // namespace
}  // namespace ringside

// NOLINTNEXTLINE(bugprone-exception-escape): a failure ends the tests.
int main(int count, char** arguments) {
    const auto kept = ringside::keep_tracepoints();
    const int child = count > 1 ? fork() : -1;
    if (child == 0) {
        execvp(arguments[1], arguments + 1);
        _exit(127);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status)
               ? WEXITSTATUS(status)
               : 1;
}
