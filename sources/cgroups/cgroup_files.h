// Where the cgroups are mounted, and which of them a process is in.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "timeline/events/domain_events.h"

namespace ringside {

struct CgroupLine {
    std::int32_t root;
    Hierarchy hierarchy;
    std::string path;
};

// Those lines of /proc/PID/cgroup that are of a hierarchy that matters here.
[[nodiscard]] std::vector<CgroupLine> parse_cgroups(std::string_view text);

struct CgroupMount {
    Hierarchy hierarchy;
    std::string folder;
    std::string top;       // The path of the cgroup that is at `folder`; empty for the root.
    bool is_whole = true;  // False if it shows only a part of the machine's, as in a container.
};

// Of version 2, and of version 1's CPU controller. `root` stands for / in tests.
[[nodiscard]] std::vector<CgroupMount> find_cgroup_mounts(const std::string& root);

// The one that has the memory controller.
[[nodiscard]] std::optional<CgroupMount> find_memory_mount(const std::string& root);

// Whether the mounts show every cgroup of the hierarchy that sets CPU quotas.
[[nodiscard]] bool shows_all_quotas(const std::vector<CgroupMount>& mounts,
                                    const std::string& root);

// Inside a cgroup namespace, /proc gives paths from the namespace's top, while the host's mount and
// the tracepoints give them from the machine's. Kubernetes puts every unprivileged pod in one.
class CgroupPaths {
public:
    explicit CgroupPaths(const std::string& root);

    // The text of the file `cgroup` in a process's folder, with paths from the machine's top where
    // that can be seen. Empty if it cannot be read.
    [[nodiscard]] std::string read(const std::string& process) const;

private:
    std::string top_;  // Of this process's namespace, in version 2. Empty if it is the machine's.
};

// Calls `visit` with each cgroup's folder and path. It goes further down where that returns true.
void walk_cgroups(const CgroupMount& mount,
                  const std::function<bool(const std::string&, const std::string&)>& visit);

}  // namespace ringside
