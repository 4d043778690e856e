// Finds the cgroup whose memory limit a process is nearest to.
#pragma once

#include <map>
#include <optional>

#include "sources/cgroups/cgroup_files.h"

namespace ringside {

class MemoryLimits {
public:
    struct Nearest {
        std::string cgroup{};  // Empty if there is no limit.
        std::int64_t limit = 0;
        std::int64_t room = INT64_MAX;
    };

    // `root` is empty, or a folder that stands for / in tests.
    explicit MemoryLimits(const std::string& root) : mount_(find_memory_mount(root)) {}

    // `cgroups` is the text of /proc/PID/cgroup.
    [[nodiscard]] Nearest nearest_for(std::string_view cgroups);
    // Each cgroup is read once until this is called.
    void forget() { known_.clear(); }

private:
    [[nodiscard]] Nearest read_one(const CgroupMount& mount, const std::string& path);

    std::optional<CgroupMount> mount_;
    std::map<std::string, Nearest> known_;  // Each cgroup's own, by its path.
};

}  // namespace ringside
