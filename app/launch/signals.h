// Signals as something to read from a descriptor, so that no handler ever interrupts anything.
#pragma once

#include <array>
#include <csignal>
#include <optional>

#include "base/error.h"
#include "base/unique_fd.h"

namespace ringside {

struct Signal {
    int number;
    bool is_from_terminal;  // Ctrl-C, which goes to every process of the foreground group.
};

class Signals {
public:
    // Call before any thread is started: threads inherit the mask.
    // `for_terminal` adds SIGWINCH and SIGTSTP.
    static Result<Signals> take_over(bool for_terminal);

    [[nodiscard]] int fd() const { return fd_.get(); }

    [[nodiscard]] std::optional<Signal> take() const;

    // For a child that is about to exec: it gets what ringside itself was started with.
    void restore_original() const;

    // From now on SIGINT and SIGTERM end ringside at once. For a last wait that may never end.
    void allow_interruption() const;

private:
    struct Disposition {
        int signal;
        struct sigaction action;
    };

    UniqueFd fd_;
    sigset_t original_mask_{};
    std::array<Disposition, 3> original_{};
};

// While this lives, SIGINT and SIGTERM end ringside at once. For a wait before anything is
// measured.
class Interruptible {
public:
    Interruptible();
    Interruptible(const Interruptible&) = delete;
    Interruptible& operator=(const Interruptible&) = delete;
    ~Interruptible();

private:
    sigset_t mask_{};
};

// A shell goes on with its loop or its script unless its child has died of Ctrl-C.
void die_of_interrupt();

}  // namespace ringside
