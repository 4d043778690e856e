#include "base/system/messages.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>

#include "base/system/patient_output.h"
#include "base/text.h"

namespace ringside {

void say_line(std::string_view line) {
    // While it stays stalled, only the first line waits for it.
    static std::atomic<bool> has_stalled = false;
    if (pollfd writable{STDERR_FILENO, POLLOUT, 0}; has_stalled && poll(&writable, 1, 0) == 0) {
        return;
    }
    // There is nowhere left to report that standard error is broken.
    has_stalled =
        !write_unless_stalled(STDERR_FILENO, bytes_of("ringside: " + printable(line) + "\n"));
}

}  // namespace ringside
