#include "app/launch/signals.h"

#include <sys/signalfd.h>

#include <cerrno>
#include <initializer_list>
#include <tuple>

namespace ringside {
namespace {

sigset_t set_of(std::initializer_list<int> signals) {
    sigset_t set;
    sigemptyset(&set);
    for (const int signal : signals) {
        sigaddset(&set, signal);
    }
    return set;
}

struct sigaction exchange_handler(int signal, sighandler_t handler) {
    struct sigaction wanted{};
    struct sigaction before{};
    wanted.sa_handler = handler;
    sigaction(signal, &wanted, &before);
    return before;
}

}  // namespace

Result<Signals> Signals::take_over(bool for_terminal) {
    Signals signals;
    // A reader that goes away and a limit on file size become errors of write(). With SIGCHLD
    // ignored, the kernel would discard the workload's exit status.
    signals.original_ = {{{SIGPIPE, exchange_handler(SIGPIPE, SIG_IGN)},
                          {SIGXFSZ, exchange_handler(SIGXFSZ, SIG_IGN)},
                          {SIGCHLD, exchange_handler(SIGCHLD, SIG_DFL)}}};
    sigset_t taken = set_of({SIGINT, SIGTERM, SIGCHLD, SIGUSR1, SIGUSR2});
    struct sigaction hangup{};
    if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) {
        sigaddset(&taken, SIGHUP);  // Under nohup it stays ignored.
    }
    if (for_terminal) {
        sigaddset(&taken, SIGWINCH);
        sigaddset(&taken, SIGTSTP);
    }
    pthread_sigmask(SIG_BLOCK, &taken, &signals.original_mask_);
    signals.fd_.reset(signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!signals.fd_) {
        return fail_system(errno, "signalfd");
    }
    return signals;
}

std::optional<Signal> Signals::take() const {
    signalfd_siginfo info{};
    if (read(fd_.get(), &info, sizeof info) != sizeof info) {
        return std::nullopt;
    }
    return Signal{static_cast<int>(info.ssi_signo),
                  info.ssi_signo == SIGINT && info.ssi_code == SI_KERNEL};
}

void Signals::restore_original() const {
    for (const Disposition& disposition : original_) {
        sigaction(disposition.signal, &disposition.action, nullptr);
    }
    pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
}

void Signals::allow_interruption() const {
    while (take()) {
        // Those that came before asked for the end that is now under way.
    }
    const sigset_t ending = set_of({SIGINT, SIGTERM});
    pthread_sigmask(SIG_UNBLOCK, &ending, nullptr);
}

Interruptible::Interruptible() {
    const sigset_t ending = set_of({SIGINT, SIGTERM});
    pthread_sigmask(SIG_UNBLOCK, &ending, &mask_);
}

Interruptible::~Interruptible() {
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
}

void die_of_interrupt() {
    exchange_handler(SIGINT, SIG_DFL);
    const Interruptible interruptible;
    std::ignore = raise(SIGINT);
}

}  // namespace ringside
