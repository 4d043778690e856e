// Which of the descriptors of a process are DRM nodes, of GPUs or of accelerators.
#pragma once

#include "base/system/files.h"

namespace ringside {

// A line for each, such as "7 renderD128", from the process's folder in /proc. It goes by the links
// alone, because stat() on someone's descriptor can hang with its file system.
[[nodiscard]] inline std::string list_drm_descriptors(const std::string& process) {
    std::string list;
    for (const int fd : numbered_entries(process + "/fd")) {
        const auto target = link_target(fmt::format("{}/fd/{}", process, fd));
        if (target && (target->contains("/dev/dri/") || target->contains("/dev/accel/")) &&
            !target->contains('\n')) {
            list += fmt::format("{} {}\n", fd, target->substr(target->rfind('/') + 1));
        }
    }
    return list;
}

}  // namespace ringside
