// The process that ringside stands beside: one that it launches, or one that is running already.
// It shares ringside's terminal and process group, and outlives ringside whatever happens to that.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "app/launch/signals.h"
#include "sources/presents/injection.h"
#include "sources/proc/command_tree.h"
#include "timeline/events/events.h"

namespace ringside {

// The descriptor that a command gets for each standard stream, where that is not ringside's own.
using Redirections = std::map<int, int>;

class Workload {
public:
    // Forks, and holds the child until release(). If that never comes, the child exits.
    // An error from this or from release() has the errno of the failed exec, or 0.
    static Result<Workload> launch(std::span<const std::string> command,
                                   const Environment& environment, const Redirections& streams,
                                   const Signals& signals, CommandTree tree);

    static Result<Workload> attach(Pid pid);

    // Returns once the command has replaced the child.
    [[nodiscard]] Result<> release();

    [[nodiscard]] const WorkloadRoot& root() const { return root_; }
    [[nodiscard]] bool is_child() const { return is_child_; }
    // Whether what a terminal sends to ringside reaches it too.
    [[nodiscard]] bool shares_process_group() const {
        return getpgid(number(root_.pid)) == getpgrp();
    }

    // For one that was running already.
    [[nodiscard]] bool has_gone() const;

    // For a child, once it has ended. It is left unreaped, so that /proc still has its last
    // figures.
    [[nodiscard]] std::optional<CommandEnded> ending() const;
    [[nodiscard]] std::vector<NamedProcess> survivors() const { return tree_.living(); }
    // A command that has ended and is not reaped hides those that end after it.
    void reap_orphans(bool command_too) const;

    void terminate() const;

private:
    WorkloadRoot root_;
    std::string program_;
    bool is_child_ = false;
    std::int64_t start_ticks_ = 0;  // Tells an attached process from a later one of the same pid.
    CommandTree tree_;
    UniqueFd gate_;
    UniqueFd exec_failure_;
};

}  // namespace ringside
