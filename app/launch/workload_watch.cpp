#include "app/launch/workload_watch.h"

#include "app/launch/exit_status.h"
#include "base/system/messages.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr Duration kPollPeriod = 100ms;
// As a command ends, its children may be just dying, or just starting their programs.
constexpr Duration kTimeToSettle = 100ms;

// "hot (pid 12), cc1 (pid 14) and 3 more"
std::string name_survivors(const std::vector<NamedProcess>& processes) {
    constexpr std::size_t kMostNamed = 3;
    const auto named = std::span{processes}.first(std::min(processes.size(), kMostNamed));
    const std::string names = list_names(named, [](const NamedProcess& process) {
        return fmt::format("{} (pid {})", printable(process.name), number(process.pid));
    });
    return processes.size() > kMostNamed
               ? fmt::format("{} and {} more", names, processes.size() - kMostNamed)
               : names;
}

}  // namespace

WorkloadWatch::WorkloadWatch(EventLoop& loop, RunningCapture& capture, const Workload* workload,
                             bool follows_children)
    : loop_(loop), capture_(capture), workload_(workload), follows_children_(follows_children) {
    if (workload_ != nullptr && !workload_->is_child()) {
        poll_attached();
    }
}

void WorkloadWatch::notice_end() {
    end_ = end_ ? end_ : workload_->ending();
    if (end_) {
        survivors_ = workload_->survivors();
        end_->left_running = std::ssize(survivors_);
        capture_.note_end(*end_);
    }
}

void WorkloadWatch::check() {
    if (workload_ == nullptr) {
        return;
    }
    if (!workload_->is_child()) {
        if (workload_->has_gone()) {
            loop_.quit();
        }
        return;
    }
    const bool had_ended = end_.has_value();
    notice_end();
    workload_->reap_orphans(!survivors_.empty());
    if (end_ && survivors_.empty()) {
        loop_.quit();
    } else if (end_ && !had_ended && !follows_children()) {
        loop_.after(kTimeToSettle, [this] {
            notice_end();
            loop_.quit();
        });
    }
}

bool WorkloadWatch::follows_children() const {
    const bool has_ended_on_ctrl_c = monotonic_now() - last_ctrl_c_ < kGrace;
    return follows_children_ && !was_interrupted_ && !has_ended_on_ctrl_c && terminated_ == kNever;
}

// Only a parent gets a signal when a process ends.
void WorkloadWatch::poll_attached() {
    check();
    loop_.after(kPollPeriod, [this] { poll_attached(); });
}

void WorkloadWatch::terminate() {
    if (terminated_ == kNever && !end_) {
        workload_->terminate();
        terminated_ = monotonic_now();
    }
}

void WorkloadWatch::on_interrupt(Signal signal) {
    last_ctrl_c_ = signal.is_from_terminal ? monotonic_now() : last_ctrl_c_;
    if (workload_ == nullptr || !workload_->is_child() || end_) {
        loop_.quit();
        return;
    }
    if (signal.is_from_terminal && workload_->shares_process_group() && terminated_ == kNever) {
        return;  // The command has it too. Whether it ends, and when, is its own affair.
    }
    if (monotonic_now() - terminated_ > kGrace) {
        // The command ignores SIGTERM, and the user has asked again.
        status_if_left_ = kExitSignalBase + signal.number;
        loop_.quit();
    } else if (signal.number == SIGTERM) {
        terminate();
    } else if (!std::exchange(was_interrupted_, true)) {
        loop_.after(kGrace, [this] { terminate(); });
    }
}

int WorkloadWatch::conclude() const {
    if (workload_ == nullptr || !workload_->is_child()) {
        return kExitSuccess;
    }
    const std::string name = printable(workload_->root().name);
    const auto end = end_ ? end_ : workload_->ending();
    if (!end) {
        say("{} is still running, as process {}", name, number(workload_->root().pid));
        return status_if_left_;
    }
    if (!survivors_.empty()) {
        say("{} has ended, but {} {} still running{}", name, name_survivors(survivors_),
            survivors_.size() == 1 ? "is" : "are",
            follows_children_ ? "" : "; --follow-children measures until all have ended");
    }
    return end->exit_status;
}

bool WorkloadWatch::has_died_of_ctrl_c() const {
    return last_ctrl_c_ != kTimeZero && end_ && end_->signal == SIGINT;
}

}  // namespace ringside
