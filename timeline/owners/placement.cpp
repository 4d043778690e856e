#include "timeline/owners/placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace ringside {
namespace {

// For recordings that do not say where a thread comes from.
bool has_kernel_thread_name(std::string_view name) {
    constexpr std::array<std::string_view, 16> kPrefixes{
        "kthreadd", "kworker/", "ksoftirqd/", "migration/", "watchdog/",    "cpuhp/",
        "irq/",     "rcu_",     "rcuo",       "rcuc/",      "idle_inject/", "kswapd",
        "jbd2/",    "napi/",    "kcompactd",  "khugepaged"};
    return std::ranges::any_of(
        kPrefixes, [name](std::string_view prefix) { return name.starts_with(prefix); });
}

// Empty unless it runs one.
std::string guest_name_of(const Thread& thread, const Process* process,
                          const std::string& program) {
    if (process == nullptr || !process->runs_guest) {
        return process == nullptr && thread.vcpu >= 0 ? program : "";
    }
    return process->guest_name.empty() ? program : process->guest_name;
}

}  // namespace

void Placement::apply(const ContainerNamed& event) {
    container_names_[event.key] = event;
    if (const auto domain = domains_.find(DomainKind::container, event.key)) {
        domains_.rename(*domain, event.name);
        domains_[*domain].origin = event.origin;
    }
}

// Proxmox's guests go by numbers, which stay in their ids.
void Placement::name_guest(const CgroupOwner& owner, const std::string& name, Pid pid) {
    if (owner.scope == owner.key + ".scope") {
        scopes_[owner.scope] = {owner.key, name};
        if (const auto domain = domains_.find(DomainKind::vm, owner.key)) {
            domains_.rename(*domain, name);
        }
    } else {
        const std::string claimed = claim_guest_name(name, pid);
        scopes_[owner.scope] = {claimed, claimed};
    }
}

void Placement::name_workload(std::string_view name) {
    if (grouping_ == Grouping::automatic) {
        domains_.find_or_add(DomainKind::workload, name);
    }
}

void Placement::forget(Pid pid) {
    std::erase_if(guests_, [pid](const auto& guest) { return guest.second == pid; });
}

void Placement::sweep() {
    const std::set<std::string> keys = cgroups_.owner_keys();
    std::erase_if(container_names_, [&](const auto& entry) { return !keys.contains(entry.first); });
    std::erase_if(scopes_, [&](const auto& entry) { return !keys.contains(entry.first); });
    std::erase_if(titles_, [this](const auto& entry) {
        return !domains_.find(DomainKind::process, entry.first);
    });
}

DomainIndex Placement::domain_of(const CgroupOwner& owner) {
    if (const auto guest = scopes_.find(owner.scope); guest != scopes_.end()) {
        return domains_.find_or_add(owner.kind, guest->second.name, guest->second.key);
    }
    const auto named = container_names_.find(owner.key);
    if (named == container_names_.end() || owner.kind != DomainKind::container) {
        return domains_.find_or_add(owner.kind, owner.key);
    }
    const DomainIndex domain = domains_.find_or_add(owner.kind, named->second.name, owner.key);
    if (domain != kOtherDomain) {
        domains_[domain].origin = named->second.origin;
    }
    return domain;
}

std::string Placement::claim_guest_name(const std::string& name, Pid pid) {
    const std::string numbered = fmt::format("{} ({})", name, number(pid));
    const bool has_name = !domains_.find(DomainKind::vm, numbered) &&
                          guests_.try_emplace(name, pid).first->second == pid;
    return has_name ? name : numbered;
}

DomainIndex Placement::domain_of_cgroup(const CgroupSet& set) {
    const auto* first =
        std::ranges::find_if(set.values, [](CgroupIndex index) { return index != kRootCgroup; });
    const std::string& path = cgroups_[first == set.values.end() ? kRootCgroup : *first].path;
    return domains_.find_or_add(DomainKind::cgroup, name_of_cgroup(path), path);
}

DomainIndex Placement::domain_of_title(std::string_view title, std::string_view program) {
    const DomainIndex plain = domains_.find_or_add(DomainKind::process, title);
    if (plain == kOtherDomain ||
        titles_.try_emplace(std::string{title}, program).first->second == program) {
        return plain;
    }
    return domains_.find_or_add(DomainKind::process, fmt::format("{} ({})", title, program));
}

DomainIndex Placement::domain_of_program(const std::string& thread_name, const Process* process,
                                         Pid pid) {
    if (thread_name.empty()) {
        return kOtherDomain;
    }
    const auto [name, program] =
        process != nullptr ? process->naming.choose(thread_name) : ProcessName::Choice{thread_name};
    const std::string suffix =
        grouping_ == Grouping::process ? fmt::format(":{}", number(pid)) : "";
    const DomainIndex domain =
        program.empty() || grouping_ == Grouping::process
            ? domains_.find_or_add(DomainKind::process, name, std::string{name} + suffix)
            : domain_of_title(name, program);
    // Options match it by the name that `top` shows too, and by the id that such a name makes.
    if (domain != kOtherDomain && domains_[domain].name != thread_name) {
        domains_.add_alias(domain, thread_name);
        domains_.add_alias(domain, fmt::format("process:{}{}", thread_name, suffix));
    }
    return domain;
}

DomainIndex Placement::choose(const Thread& thread, const Process* process) {
    const Lineage lineage = process ? process->lineage : Lineage{};
    const std::string& name = process && !process->name.empty() ? process->name : thread.name;
    const Pid pid = process ? thread.pid : Pid{number(thread.tid)};
    const bool by_cgroup = grouping_ == Grouping::cgroup && cgroups_.are_known();

    const CgroupOwner* owner =
        grouping_ == Grouping::process ? nullptr : cgroups_.owner_of(lineage.cgroups);
    const bool is_owned_by_guest = owner != nullptr && owner->kind == DomainKind::vm;
    if (const std::string guest = guest_name_of(thread, process, name);
        !guest.empty() && !by_cgroup && grouping_ != Grouping::process && !is_owned_by_guest) {
        return domains_.find_or_add(DomainKind::vm, claim_guest_name(guest, pid));
    }
    if (is_owned_by_guest && process != nullptr && !process->guest_name.empty() &&
        !scopes_.contains(owner->scope)) {
        name_guest(*owner, process->guest_name, pid);
    }
    if (owner != nullptr) {
        return domain_of(*owner);
    }
    if (const auto workload = domains_.workload(); workload && lineage.in_workload) {
        return *workload;
    }
    if (lineage.is_kernel || (!lineage.known && has_kernel_thread_name(name))) {
        return domains_.find_or_add(DomainKind::kernel, "kernel");
    }
    return by_cgroup ? domain_of_cgroup(lineage.cgroups) : domain_of_program(name, process, pid);
}

}  // namespace ringside
