// The only part of ringside that runs as root. Its standard input is a socket; it serves the
// process that made the socket, and ends with that process. It runs nothing and writes no file.
//
// Being small, the same program is also run without rights, to hold ringside's events at its end.
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstdio>
#include <exception>

#include "base/system/cleanup_process.h"
#include "broker/broker.h"

namespace ringside {
namespace {

// Neither the terminal's signals nor the readers of ringside's output are to notice the broker.
void withdraw(bool from_parent) {
    std::ignore = std::signal(SIGHUP, SIG_IGN);
    // sudo would hold on to the terminal for as long as its child ran.
    if (from_parent && fork() > 0) {
        _exit(0);
    }
    setsid();
    std::ignore = chdir("/");
    if (const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC); nowhere >= 0) {
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
    close_range(STDERR_FILENO + 1, ~0U, 0);
}

int serve() {
    ucred maker{};
    socklen_t size = sizeof maker;
    const int on = 1;
    if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &maker, &size) != 0 || maker.pid <= 0 ||
        setsockopt(STDIN_FILENO, SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0) {
        std::ignore = std::fputs(
            "ringside-broker is started by `sudo ringside` and `ringside --elevate`\n", stderr);
        return 2;
    }
    withdraw(getppid() != maker.pid);
    const UniqueFd client{static_cast<int>(syscall(SYS_pidfd_open, maker.pid, 0))};
    std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {client.get(), POLLIN, 0}}};
    Broker broker{Pid{maker.pid}};
    while (TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1)) > 0 &&
           watched[1].revents == 0) {
        const auto parcel = receive_parcel(STDIN_FILENO);
        // An answer to anyone else would be taken by the client for one to its own next request.
        if (!parcel || (parcel->sender == Pid{maker.pid} &&
                        !send_answer(STDIN_FILENO, broker.answer(*parcel)))) {
            break;
        }
    }
    return 0;
}

}  // namespace
}  // namespace ringside

int main(int count, char** arguments) {
    try {
        if (count > 0 && std::string_view{*arguments} == ringside::kCleanupName) {
            ringside::hold_events();
            return 0;
        }
        return ringside::serve();
    } catch (const std::exception&) {
        return 1;
    }
}
