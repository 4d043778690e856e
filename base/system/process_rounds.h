// Says when to look at which process in /proc. Looking at all is slow and is done seldom; new ones,
// which is where most changes are, are looked at often.
#pragma once

#include <ctime>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/ids.h"
#include "base/pacer.h"
#include "base/system/kept_file.h"

namespace ringside {

// Tells whether a process has run, for a fraction of what any of its files in /proc costs.
class RunMeter {
public:
    RunMeter() = default;
    // `folder` is the process's, in the /proc of this pid namespace.
    RunMeter(const std::string& folder, Pid pid);

    // Since the last call. Where that cannot be known, as at the first, it has.
    [[nodiscard]] bool has_run();

private:
    std::optional<clockid_t> clock_;
    std::optional<Duration> used_;
};

class ProcessRounds {
public:
    struct Pace {
        Duration all;                 // From one look at every process to the next.
        Duration youth;               // For how long a process is new.
        Duration when_quiet = 100ms;  // Between searches for new ones, while none is being started.
        bool skips_sleepers = false;  // What is looked for changes only when the process runs.
        bool backs_off = false;       // A new one is looked at again only once its age has doubled.
    };

    ProcessRounds(std::string proc, Pace pace) : proc_(std::move(proc)), pace_(pace) {}

    void update(Timestamp now, const std::function<void(Pid)>& look);
    void make_due() { young_pacer_.make_due(); }
    [[nodiscard]] Timestamp due() const;

    [[nodiscard]] std::string folder_of(Pid pid) const;
    [[nodiscard]] bool contains(Pid pid) const { return processes_.contains(pid); }
    // When the process was looked at before the last time, or was last known not to be there.
    [[nodiscard]] Timestamp unseen_since(Pid pid) const;
    [[nodiscard]] std::int64_t rounds() const { return rounds_; }

private:
    struct Looks {
        Timestamp found;
        Timestamp previous;
        Timestamp last;
        RunMeter meter;
    };

    [[nodiscard]] bool has_any_started(Timestamp now);
    void list_processes(Timestamp now);
    void look_at(bool all, Timestamp now, const std::function<void(Pid)>& look);

    std::string proc_;
    Pace pace_;
    std::map<Pid, Looks> processes_;
    ChangeCount starts_ = ChangeCount::of_new_processes(proc_);
    Timestamp last_start_ = kTimeZero;
    Timestamp listed_ = kTimeZero;
    std::int64_t rounds_ = 0;
    Pacer all_pacer_{200};
    Pacer young_pacer_{100};
};

}  // namespace ringside
