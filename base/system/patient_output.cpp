#include "base/system/patient_output.h"

#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <thread>

#include "base/system/files.h"

namespace ringside {
namespace {

constexpr std::chrono::milliseconds kTimeBetweenChecks = 50ms;

std::atomic<bool>& is_ending() {
    static std::atomic<bool> flag = false;
    return flag;
}

bool has_to_end() {
    sigset_t pending;
    sigpending(&pending);
    return is_ending() || std::ranges::any_of(std::array{SIGINT, SIGTERM, SIGHUP}, [&](int signal) {
               return sigismember(&pending, signal) == 1;
           });
}

std::unexpected<Error> stalled() {
    return std::unexpected(Error{"its reader has stalled", ETIMEDOUT});
}

}  // namespace

void give_up_on_stalled_readers() {
    is_ending() = true;
}

// A pipe that polls as writable takes PIPE_BUF bytes without blocking. The descriptor itself must
// stay as it is, because the workload may share it.
Result<> write_patiently(int fd, Bytes bytes) {
    if (struct stat status{}; fstat(fd, &status) != 0 || S_ISREG(status.st_mode)) {
        return write_all(fd, bytes);
    }
    for (Timestamp last_taken = monotonic_now(); !bytes.empty();) {
        pollfd writable{fd, POLLOUT, 0};
        if (poll(&writable, 1, kTimeBetweenChecks.count()) > 0) {
            const Bytes piece = bytes.first(std::min<std::size_t>(bytes.size(), PIPE_BUF));
            TRY(write_all(fd, piece));
            bytes = bytes.subspan(piece.size());
            last_taken = monotonic_now();
        } else if (monotonic_now() - last_taken >= kReaderPatience && has_to_end()) {
            return stalled();
        }
    }
    return {};
}

Result<UniqueFd> open_patiently(const std::string& path, int flags) {
    for (const Timestamp began = monotonic_now();;
         std::this_thread::sleep_for(kTimeBetweenChecks)) {
        UniqueFd fd{open(path.c_str(), flags | O_WRONLY | O_NONBLOCK | O_CLOEXEC, 0666)};
        if (fd) {
            return fd;
        }
        const int code = errno;
        if (struct stat status{};
            code != ENXIO || stat(path.c_str(), &status) != 0 || !S_ISFIFO(status.st_mode)) {
            return std::unexpected(Error{describe_errno(code), code});
        }
        if (monotonic_now() - began >= kReaderPatience && has_to_end()) {
            return std::unexpected(Error{"nothing reads this FIFO", ETIMEDOUT});
        }
    }
}

}  // namespace ringside
