// Reads from /proc whose each process is: its cgroups, its container's name, its guest's name.
#pragma once

#include <map>

#include "base/system/process_rounds.h"
#include "sources/cgroups/container_names.h"
#include "timeline/events/note.h"

namespace ringside {

class OwnerWatch {
public:
    // With `moves_are_traced`, it need only find out where each process starts.
    OwnerWatch(std::string root, bool moves_are_traced, Rights* rights);

    [[nodiscard]] Notes start(Timestamp now);
    [[nodiscard]] Notes poll(Timestamp now, bool is_last);
    [[nodiscard]] Timestamp due() const { return rounds_.due(); }

private:
    struct Told {
        std::string cgroups;
        std::string guest;
        bool is_in_guests_cgroup = false;
        std::string search;  // The key of the one that its cgroups have started.
    };

    // For the name of a container or, with no owner, for a container that some cgroups may be.
    struct Search {
        std::optional<CgroupOwner> owner;
        Timestamp due;
        Duration pause;  // A runtime writes its files late.
    };

    void look_at(Pid pid, Timestamp now, Notes& notes);
    void note_cgroups(Told& told, Timestamp now);
    void forget_ended();
    void name_containers(Timestamp now, bool is_last, Notes& notes);

    std::string root_;
    CgroupPaths paths_{root_};
    ContainerNames names_;
    ProcessRounds rounds_;
    std::map<Pid, Told> told_;
    std::map<std::string, Search> searches_;  // They stay for as long as a process is there.
    bool has_kvm_;
};

}  // namespace ringside
