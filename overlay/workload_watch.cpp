#include "overlay/workload_watch.h"

#include "base/messages.h"
#include "overlay/exit_status.h"

namespace ringside {
namespace {

constexpr Duration kPollPeriod = 100ms;

}  // namespace

WorkloadWatch::WorkloadWatch(EventLoop& loop, const Workload* workload)
    : loop_(loop), workload_(workload) {
    if (workload_ != nullptr && !workload_->is_child()) {
        poll_attached();
    }
}

void WorkloadWatch::check() {
    if (workload_ != nullptr && workload_->exit_status()) {
        loop_.quit();
    }
}

// Only a parent gets a signal when a process ends.
void WorkloadWatch::poll_attached() {
    check();
    loop_.after(kPollPeriod, [this] { poll_attached(); });
}

void WorkloadWatch::terminate() {
    if (terminated_ == kNever) {
        workload_->terminate();
        terminated_ = monotonic_now();
    }
}

void WorkloadWatch::on_interrupt(int signal) {
    if (workload_ == nullptr || !workload_->is_child()) {
        loop_.quit();
    } else if (monotonic_now() - terminated_ > kGrace) {
        // The command ignores SIGTERM, and the user has asked again.
        status_if_left_ = kExitSignalBase + signal;
        loop_.quit();
    } else if (signal == SIGTERM) {
        terminate();
    } else if (!std::exchange(was_interrupted_, true)) {
        loop_.after(kGrace, [this] { terminate(); });
    }
}

int WorkloadWatch::conclude() const {
    if (workload_ == nullptr || !workload_->is_child()) {
        return kExitSuccess;
    }
    const auto status = workload_->exit_status();
    if (!status) {
        say("{} is still running, as process {}", workload_->root().name,
            number(workload_->root().pid));
    }
    return status.value_or(status_if_left_);
}

}  // namespace ringside
