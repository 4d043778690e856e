// Decides which domain a thread belongs to, from what is known of its process.
#pragma once

#include <map>
#include <unordered_set>

#include "timeline/owners/cgroups.h"
#include "timeline/owners/process_name.h"
#include "timeline/store/domains.h"
#include "timeline/store/threads.h"

namespace ringside {

// What a process hands down to its children.
struct Lineage {
    bool known = false;  // False if neither a fork nor /proc has told where it comes from.
    bool is_kernel = false;
    bool in_workload = false;
    CgroupSet cgroups{};
};

struct Process {
    std::string name{};  // Its main thread's.
    Lineage lineage{};
    std::unordered_set<ThreadIndex> threads{};
    EnumArray<Hierarchy, std::optional<Timestamp>> cgroups_told{};  // Empty while only inherited.
    Timestamp first_moved = kTimeZero;  // To another cgroup; zero if it is where it was born.
    bool runs_guest = false;
    std::string guest_name{};
    ProcessName naming{};
};

class Placement {
public:
    // With no grouping, it takes the stream's.
    Placement(std::optional<Grouping> grouping, DomainTable& domains, const Cgroups& cgroups)
        : grouping_(grouping.value_or(Grouping::automatic)),
          follows_stream_(!grouping),
          domains_(domains),
          cgroups_(cgroups) {}

    // It comes before any thread is placed.
    void apply(const GroupingChosen& event) {
        grouping_ = follows_stream_ ? event.grouping : grouping_;
    }
    void apply(const ContainerNamed& event);
    // The name that the process in a guest's cgroup gives it.
    void name_guest(const CgroupOwner& owner, const std::string& name, Pid pid);
    void name_workload(std::string_view name);
    void forget(Pid pid);
    // Forgets the names of containers whose cgroups have been forgotten, and folded titles.
    void sweep();

    // `process` is null for recordings that name threads alone.
    DomainIndex choose(const Thread& thread, const Process* process);

    [[nodiscard]] const std::map<std::string, ContainerNamed>& container_names() const {
        return container_names_;
    }

private:
    struct NamedGuest {
        std::string key;
        std::string name;
    };

    std::string claim_guest_name(const std::string& name, Pid pid);
    DomainIndex domain_of(const CgroupOwner& owner);
    DomainIndex domain_of_cgroup(const CgroupSet& set);
    DomainIndex domain_of_program(const std::string& thread_name, const Process* process, Pid pid);
    DomainIndex domain_of_title(std::string_view title, std::string_view program);

    Grouping grouping_;
    bool follows_stream_;
    DomainTable& domains_;
    const Cgroups& cgroups_;
    std::map<std::string, ContainerNamed> container_names_;
    std::map<std::string, NamedGuest> scopes_;   // By the names of their cgroups.
    std::map<std::string, Pid> guests_;          // The running one that has each name.
    std::map<std::string, std::string> titles_;  // The program that took each first.
};

}  // namespace ringside
