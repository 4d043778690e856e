// Finds who holds a DRM node open. Looking through every process is slow and is done seldom; new
// processes, which is where most clients turn up, are looked at often.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/pacer.h"

namespace ringside {

struct DrmHolder {
    bool is_keeper;  // It keeps descriptors for others, as the login manager does.
    Pid pid;
    int fd;
    auto operator<=>(const DrmHolder&) const = default;
};

class DrmHolders {
public:
    explicit DrmHolders(const std::string& root) : proc_(root + "/proc") {}

    void update(Timestamp now);
    [[nodiscard]] Timestamp due() const { return std::min(all_pacer_.due(), young_pacer_.due()); }

    // Of several that hold one client, the first is the likeliest to be its user.
    [[nodiscard]] std::set<DrmHolder> of(std::span<const std::string> nodes) const;
    void forget(DrmHolder holder) { nodes_.erase(holder); }

    // Empty if it has been closed.
    [[nodiscard]] std::string read_fdinfo(DrmHolder holder) const;

    // When the process was last looked at before its present descriptors were found.
    [[nodiscard]] Timestamp unseen_since(Pid pid) const;
    [[nodiscard]] std::int64_t rounds() const { return rounds_; }

private:
    struct Process {
        Timestamp found;
        Timestamp previous_look;
        Timestamp last_look;
    };

    void list_processes(Timestamp now);
    void look_at(Pid pid, Process& process, Timestamp now);

    std::string proc_;
    std::map<Pid, Process> processes_;
    std::map<DrmHolder, std::string> nodes_;
    std::string newest_pid_;
    Timestamp listed_ = kDawn;
    std::int64_t rounds_ = 0;
    Pacer all_pacer_{200};
    Pacer young_pacer_{50};
};

}  // namespace ringside
