// Tells from a cgroup's path which container or virtual machine it belongs to.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "timeline/events/events.h"

namespace ringside {

struct CgroupOwner {
    DomainKind kind;
    std::string key;   // Its name, or the first twelve digits of its id.
    std::string id{};  // All of its digits.
    // Of a guest: its cgroup's own name. libvirt drops letters from the key, so only this is
    // unique.
    std::string scope{};
};

// Of owners that nest, the innermost.
[[nodiscard]] std::optional<CgroupOwner> owner_of_cgroup(std::string_view path);

// A systemd unit's name, or else the path.
[[nodiscard]] std::string name_of_cgroup(std::string_view path);

}  // namespace ringside
