// The names that people know their containers by, from the runtimes' files and processes.
#pragma once

#include <optional>
#include <string>

#include "base/guarded/command_words.h"
#include "base/guarded/runtime_files.h"
#include "sources/cgroups/cgroup_files.h"
#include "timeline/owners/cgroup_owner.h"

namespace ringside {

class ContainerNames {
public:
    // `root` is empty, or a folder that stands for / in tests. `rights` may be null.
    ContainerNames(std::string root, Rights* rights)
        : root_(std::move(root)), rights_(rights), paths_(root_) {}

    // Whether a cgroup's path gives only a number for it.
    [[nodiscard]] static bool needs_name(const CgroupOwner& owner);

    // Of such a container, which the process `member` is in. Nothing if no name can be found now.
    [[nodiscard]] std::optional<ContainerNamed> name(const CgroupOwner& owner, Pid member) const;

    // For a process whose cgroups' paths name no container. Nothing unless a runtime has put it
    // there.
    [[nodiscard]] std::optional<ContainerNamed> discover(Pid member) const;

private:
    // The oldest ancestor of a process that is in its cgroups, and whoever started that.
    struct Ancestry {
        Pid first = kNoPid;
        std::vector<CgroupLine> cgroups{};
        Pid parent = kNoPid;
        std::vector<CgroupLine> parents_cgroups{};
        CommandWords parents_words{""};
    };

    [[nodiscard]] Ancestry ancestry_of(Pid member) const;
    [[nodiscard]] std::string read(GuardedFile::Kind kind, const ContainerQuery& query) const;
    [[nodiscard]] ContainerNamed describe(const std::string& id, const Ancestry& ancestry) const;
    [[nodiscard]] std::optional<ContainerNamed> discover_detached(const Ancestry& ancestry) const;

    std::string root_;
    Rights* rights_;
    CgroupPaths paths_;
};

}  // namespace ringside
