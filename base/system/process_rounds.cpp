#include "base/system/process_rounds.h"

#include <linux/magic.h>
#include <sys/statfs.h>

#include "base/system/files.h"

namespace ringside {
namespace {

constexpr Duration kYoungPeriod = 100ms;
// Processes come in bursts.
constexpr Duration kQuietAfter = 2s;

bool is_in_procfs(const std::string& folder) {
    struct statfs system{};
    return statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

}  // namespace

RunMeter::RunMeter(const std::string& folder, Pid pid) {
    clockid_t clock{};
    if (is_in_procfs(folder) && clock_getcpuclockid(number(pid), &clock) == 0) {
        clock_ = clock;
    }
}

bool RunMeter::has_run() {
    timespec time{};
    if (!clock_ || clock_gettime(*clock_, &time) != 0) {
        return true;
    }
    const Duration used = time.tv_sec * 1s + time.tv_nsec * 1ns;
    return std::exchange(used_, used) != used;
}

std::string ProcessRounds::folder_of(Pid pid) const {
    return fmt::format("{}/{}", proc_, number(pid));
}

bool ProcessRounds::has_any_started(Timestamp now) {
    if (!starts_.has_changed()) {
        return false;
    }
    last_start_ = now;
    return true;
}

void ProcessRounds::list_processes(Timestamp now) {
    const std::vector<int> pids = numbered_entries(proc_);
    std::erase_if(processes_, [&](const auto& process) {
        return !std::ranges::binary_search(pids, number(process.first));
    });
    for (const int id : pids) {
        if (const Pid pid{id}; !processes_.contains(pid)) {
            last_start_ = now;
            processes_[pid] = {rounds_ == 0 ? kTimeZero : now, listed_, listed_,
                               pace_.skips_sleepers ? RunMeter{folder_of(pid), pid} : RunMeter{}};
        }
    }
}

void ProcessRounds::look_at(bool all, Timestamp now, const std::function<void(Pid)>& look) {
    const bool has_young = listed_ - last_start_ < pace_.youth;
    listed_ = now;
    if (!all && !has_young) {
        return;
    }
    for (auto& [pid, looks] : processes_) {
        const bool is_young = looks.found != kTimeZero && looks.last - looks.found < pace_.youth;
        const Timestamp next = looks.last + (pace_.backs_off ? looks.last - looks.found : 0ns);
        if (all || (is_young && std::max(next, looks.last) < now)) {
            looks.previous = std::exchange(looks.last, now);
            if (looks.meter.has_run()) {
                look(pid);
            }
        }
    }
}

void ProcessRounds::update(Timestamp now, const std::function<void(Pid)>& look) {
    all_pacer_.run_if_due(now, pace_.all, [&] {
        // One that has ended can stay until the next start: a look at it finds nothing.
        if (has_any_started(now) || !pace_.skips_sleepers) {
            list_processes(now);
        }
        look_at(true, now, look);
        ++rounds_;
    });
    young_pacer_.run_if_due(now, kYoungPeriod, [&] {
        if (has_any_started(now)) {
            list_processes(now);
        }
        look_at(false, now, look);
    });
}

Timestamp ProcessRounds::due() const {
    const bool is_quiet = listed_ - last_start_ >= std::max(kQuietAfter, pace_.youth);
    return std::min(all_pacer_.due(), std::max(young_pacer_.due(),
                                               is_quiet ? listed_ + pace_.when_quiet : kTimeZero));
}

Timestamp ProcessRounds::unseen_since(Pid pid) const {
    const auto found = processes_.find(pid);
    return found == processes_.end() ? listed_ : found->second.previous;
}

}  // namespace ringside
