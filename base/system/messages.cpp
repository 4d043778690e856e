#include "base/system/messages.h"

#include <unistd.h>

#include <deque>
#include <mutex>

#include "base/system/doorbell.h"
#include "base/system/patient_output.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr std::size_t kMostHeldLines = 1000;

struct Messages {
    std::mutex mutex;
    std::deque<std::string> unwritten;
    std::string latest;
    bool may_be_held = false;
    bool is_deferred = false;

    void flush() {
        while (!unwritten.empty() && !is_deferred) {
            if (may_be_held) {
                pollfd writable{STDERR_FILENO, POLLOUT, 0};
                wait_for_any({&writable, 1}, 100ms);
                if (writable.revents == 0) {
                    return;
                }
            }
            // There is nowhere left to report that standard error is broken.
            if (!write_patiently(STDERR_FILENO, bytes_of(unwritten.front()))) {
                unwritten.clear();
                return;
            }
            unwritten.pop_front();
        }
    }
};

Messages& messages() {
    static Messages all;
    return all;
}

}  // namespace

void say_line(std::string_view line) {
    const std::scoped_lock lock{messages().mutex};
    if (messages().unwritten.size() < kMostHeldLines) {
        messages().unwritten.push_back("ringside: " + printable(line) + "\n");
    }
    messages().latest = line;
    messages().flush();
}

void defer_messages(bool defers) {
    const std::scoped_lock lock{messages().mutex};
    messages().is_deferred = defers;
    messages().flush();
}

std::string take_latest_message() {
    const std::scoped_lock lock{messages().mutex};
    return std::exchange(messages().latest, "");
}

void hold_messages_when_stalled(bool holds) {
    const std::scoped_lock lock{messages().mutex};
    messages().may_be_held = holds;
    messages().flush();
}

}  // namespace ringside
