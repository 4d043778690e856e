#include "base/trial.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <tuple>

#include "base/files.h"

namespace ringside {
namespace {

constexpr rlimit kCpuSeconds{10, 10};
constexpr rlimit kDataBytes{rlim_t{4} << 30U, rlim_t{4} << 30U};
constexpr rlimit kNoCoreDump{0, 0};

[[noreturn]] void run_in_child(const std::function<bool()>& attempt, int verdict) {
    if (const auto sink = open_file("/dev/null", O_WRONLY)) {
        dup2(sink->get(), STDOUT_FILENO);
        dup2(sink->get(), STDERR_FILENO);
    }
    setrlimit(RLIMIT_CPU, &kCpuSeconds);
    setrlimit(RLIMIT_DATA, &kDataBytes);
    setrlimit(RLIMIT_CORE, &kNoCoreDump);
    if (attempt()) {
        std::ignore = write_all(verdict, bytes_of("!"));
    }
    _exit(0);
}

}  // namespace

bool succeeds_in_trial(const std::function<bool()>& attempt) {
    // The verdict comes through a pipe, because an exit status is lost where SIGCHLD is ignored.
    auto verdict = make_pipe();
    if (!verdict) {
        return attempt();
    }
    const pid_t child = fork();
    if (child < 0) {
        return attempt();
    }
    if (child == 0) {
        run_in_child(attempt, verdict->write_end.get());
    }
    verdict->write_end.reset();
    char byte = 0;
    const bool succeeded = read(verdict->read_end.get(), &byte, 1) == 1;
    waitpid(child, nullptr, 0);
    return succeeded;
}

}  // namespace ringside
