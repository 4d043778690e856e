#include "sources/waits/memory_limits.h"

#include <algorithm>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

// Version 1 writes "no limit" as a number near the largest that there is.
constexpr std::int64_t kNoMemoryLimit = std::int64_t{1} << 46;

std::string memory_cgroup_in(std::string_view cgroups, bool is_unified) {
    for (const std::string_view line : split(cgroups, '\n')) {
        const auto [controllers, path] = split_once(split_once(line, ':').second, ':');
        if (is_unified ? controllers.empty()
                       : std::ranges::count(split(controllers, ','), "memory") != 0) {
            return std::string{path};
        }
    }
    return "";
}

}  // namespace

MemoryLimits::Nearest MemoryLimits::read_one(const CgroupMount& mount, const std::string& path) {
    if (const auto known = known_.find(path); known != known_.end()) {
        return known->second;
    }
    const std::string prefix = mount.folder + path.substr(mount.top.size()) + "/memory.";
    const auto read = [&prefix](const char* file) -> std::int64_t {
        return read_number(prefix + file).value_or(kNoMemoryLimit);
    };
    const bool is_unified = mount.hierarchy == Hierarchy::unified;
    const std::int64_t limit =
        is_unified ? std::min(read("high"), read("max")) : read("limit_in_bytes");
    if (limit < kNoMemoryLimit) {
        known_[path] = {path, limit, limit - read(is_unified ? "current" : "usage_in_bytes")};
    }
    return known_[path];
}

MemoryLimits::Nearest MemoryLimits::nearest_for(std::string_view cgroups) {
    Nearest nearest;
    if (!mount_) {
        return nearest;
    }
    std::string path = memory_cgroup_in(cgroups, mount_->hierarchy == Hierarchy::unified);
    while (path.starts_with('/') && path.starts_with(mount_->top)) {
        nearest = std::ranges::min(nearest, read_one(*mount_, path), {}, &Nearest::room);
        path = path == "/" ? "" : path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
    }
    return nearest;
}

}  // namespace ringside
