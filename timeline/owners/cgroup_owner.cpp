#include "timeline/owners/cgroup_owner.h"

#include <array>

#include "base/text.h"

namespace ringside {
namespace {

constexpr std::size_t kIdDigits = 64;
constexpr std::size_t kShortIdDigits = 12;

struct NamePattern {
    std::string_view parent;  // Empty for any.
    std::string_view prefix;
    std::string_view suffix;
    DomainKind kind;
    bool is_numbered = false;  // libvirt puts a number and a dash before the name.
};

constexpr std::array kNamePatterns{
    NamePattern{"", "machine-qemu-", ".scope", DomainKind::vm, true},
    NamePattern{"", "machine-ch-", ".scope", DomainKind::vm, true},
    NamePattern{"", "qemu-", ".libvirt-qemu", DomainKind::vm, true},
    NamePattern{"", "", ".libvirt-qemu", DomainKind::vm},
    NamePattern{"qemu.slice", "", ".scope", DomainKind::vm},  // Proxmox
    NamePattern{"firecracker", "", "", DomainKind::vm},
    NamePattern{"", "machine-lxc-", ".scope", DomainKind::container, true},
    NamePattern{"", "lxc-", ".libvirt-lxc", DomainKind::container, true},
    NamePattern{"", "", ".libvirt-lxc", DomainKind::container},
    NamePattern{"", "machine-", ".scope", DomainKind::container},
    NamePattern{"", "systemd-nspawn@", ".service", DomainKind::container},
    NamePattern{"", "lxc.payload.", "", DomainKind::container},
    NamePattern{"lxc.payload", "", "", DomainKind::container},
    NamePattern{"lxc", "", "", DomainKind::container},
};

// systemd writes a byte as \xNN.
std::string unescape_unit(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        const auto byte = text.size() >= 4 && text.starts_with("\\x")
                              ? parse_number<unsigned char>(text.substr(2, 2), 16)
                              : std::nullopt;
        plain += byte ? static_cast<char>(*byte) : text.front();
        text.remove_prefix(byte ? 4 : 1);
    }
    return plain;
}

// Docker, Podman, containerd and CRI-O all end the name with the id. conmon only watches it.
std::optional<CgroupOwner> owner_by_id(std::string_view name) {
    name = name.substr(0, name.rfind(".scope"));
    const std::string_view id = name.substr(name.find_last_not_of("0123456789abcdef") + 1);
    if (id.size() != kIdDigits || name.contains("conmon")) {
        return std::nullopt;
    }
    return CgroupOwner{DomainKind::container, std::string{id.substr(0, kShortIdDigits)},
                       std::string{id}};
}

// Nomad names a task's cgroup ALLOCATION.TASK.scope, or ALLOCATION.TASK under version 1.
std::optional<CgroupOwner> owner_in_nomad(std::string_view name) {
    constexpr std::size_t kUuidLength = 36;
    constexpr std::size_t kShortUuidLength = 8;
    const auto [allocation, task] = split_once(name.substr(0, name.rfind(".scope")), '.');
    if (allocation.size() != kUuidLength || task.empty() ||
        allocation.find_first_not_of("0123456789abcdef-") != std::string_view::npos) {
        return std::nullopt;
    }
    return CgroupOwner{
        DomainKind::container,
        std::string{task} + "-" + std::string{allocation.substr(0, kShortUuidLength)}};
}

// Started by hand, systemd-nspawn makes machine.slice/NAME.scope/payload.
std::optional<CgroupOwner> owner_of_payload(std::string_view path) {
    constexpr std::string_view kSlice = "/machine.slice/";
    const std::size_t end = path.find(".scope/payload");
    if (!path.starts_with(kSlice) || end == std::string_view::npos) {
        return std::nullopt;
    }
    return CgroupOwner{DomainKind::container,
                       unescape_unit(path.substr(kSlice.size(), end - kSlice.size()))};
}

std::optional<CgroupOwner> owner_by_name(std::string_view parent, std::string_view name) {
    for (const NamePattern& pattern : kNamePatterns) {
        const std::size_t around = pattern.prefix.size() + pattern.suffix.size();
        if ((pattern.parent.empty() || pattern.parent == parent) && name.size() > around &&
            name.starts_with(pattern.prefix) && name.ends_with(pattern.suffix)) {
            const std::string_view middle =
                name.substr(pattern.prefix.size(), name.size() - around);
            const auto [serial, rest] = split_once(middle, '-');
            const bool has_number =
                pattern.is_numbered && parse_number<int>(serial) && !rest.empty();
            return CgroupOwner{pattern.kind, std::string{has_number ? rest : middle}, "",
                               std::string{pattern.kind == DomainKind::vm ? name : ""}};
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<CgroupOwner> owner_of_cgroup(std::string_view path) {
    std::optional<CgroupOwner> innermost;
    std::string_view parent;
    for (const std::string_view part : split(path, '/')) {
        const std::string name = unescape_unit(part);
        auto owner = owner_by_name(std::exchange(parent, part), name);
        owner = owner ? owner : owner_by_id(name);
        owner = owner || !path.contains("/nomad") ? owner : owner_in_nomad(name);
        innermost = owner ? owner : innermost;
    }
    return innermost ? innermost : owner_of_payload(path);
}

std::string name_of_cgroup(std::string_view path) {
    const std::string_view last = path.substr(path.rfind('/') + 1);
    if (last.ends_with(".service") || last.ends_with(".scope") || last.ends_with(".slice")) {
        return unescape_unit(last);
    }
    return std::string{path.size() > 1 ? path.substr(1) : path};
}

}  // namespace ringside
