#include "sources/cgroups/owner_watch.h"

#include <sys/stat.h>

#include "base/system/files.h"
#include "sources/cgroups/cgroup_files.h"
#include "sources/cgroups/owner_names.h"
#include "timeline/owners/cgroup_owner.h"

namespace ringside {
namespace {

// When quiet, it takes its turn with the other readers of /proc, which come a little sooner.
constexpr ProcessRounds::Pace kPaceWithMoves{.all = 60s, .youth = 150ms, .when_quiet = 300ms};
constexpr ProcessRounds::Pace kPaceWithoutMoves{.all = 2s, .youth = 1s};

}  // namespace

OwnerWatch::OwnerWatch(std::string root, bool moves_are_traced, Rights* rights)
    : root_(std::move(root)),
      rights_(rights),
      rounds_(root_ + "/proc", moves_are_traced ? kPaceWithMoves : kPaceWithoutMoves),
      has_kvm_(exists(root_ + "/sys/module/kvm")) {}

void OwnerWatch::look_at(Pid pid, Timestamp now, Notes& notes) {
    Told& told = told_[pid];
    // What the first round finds has been so all along, and any move that is traced comes later.
    const Timestamp read = rounds_.rounds() == 0 || !root_.empty() ? now : monotonic_now();
    const std::string cgroups =
        read_file(rounds_.folder_of(pid) + "/cgroup").value_or(told.cgroups);
    for (const CgroupLine& line :
         cgroups == told.cgroups ? std::vector<CgroupLine>{} : parse_cgroups(cgroups)) {
        // At first, every process is taken to be in the root.
        if (line.path != "/" || rounds_.rounds() > 0) {
            notes.emplace_back(CgroupSeen{read, pid, line.hierarchy, line.path});
        }
        if (const auto owner = owner_of_cgroup(line.path); owner && !owner->id.empty()) {
            told.containers.insert(owner->id);
            if (!containers_.contains(owner->id)) {
                containers_.insert(owner->id);
                unnamed_[owner->id] = now;
            }
        }
    }
    told.cgroups = cgroups;
    if (has_kvm_ && told.guest.empty()) {
        told.guest = guest_name_in(read_file(rounds_.folder_of(pid) + "/cmdline").value_or(""));
        if (!told.guest.empty()) {
            notes.emplace_back(GuestNamed{pid, told.guest});
        }
    }
}

void OwnerWatch::name_containers(Timestamp now, Notes& notes) {
    std::erase_if(unnamed_, [&](const auto& entry) {
        const std::string name = find_container_name(entry.first, root_, rights_);
        if (const auto owner = owner_of_cgroup(entry.first); owner && !name.empty()) {
            notes.emplace_back(ContainerNamed{owner->key, name});
        }
        return !name.empty() || now - entry.second > 1s;
    });
}

// The model forgets the names of containers that have ended, so one that starts again is named
// anew.
void OwnerWatch::forget_ended() {
    std::erase_if(told_, [this](const auto& entry) { return !rounds_.contains(entry.first); });
    std::set<std::string> running;
    for (const auto& [pid, told] : told_) {
        running.insert(told.containers.begin(), told.containers.end());
    }
    containers_ = std::move(running);
}

Notes OwnerWatch::start(Timestamp now) {
    Notes notes;
    for (const CgroupLine& line :
         parse_cgroups(read_file(root_ + "/proc/self/cgroup").value_or(""))) {
        notes.emplace_back(HierarchyFound{line.root, line.hierarchy});
        notes.emplace_back(CgroupSeen{now, kNoPid, line.hierarchy, line.path, true});
    }
    for (const CgroupMount& mount : find_cgroup_mounts(root_)) {
        walk_cgroups(mount, [&](const std::string& folder, const std::string& path) {
            struct stat status{};
            if (mount.hierarchy != Hierarchy::unified || stat(folder.c_str(), &status) != 0) {
                return false;
            }
            notes.emplace_back(CgroupFound{status.st_ino, path});
            return true;
        });
    }
    std::ranges::move(poll(now, false), std::back_inserter(notes));
    return notes;
}

Notes OwnerWatch::poll(Timestamp now, bool is_last) {
    Notes notes;
    if (is_last) {
        rounds_.make_due();
    }
    bool has_looked = false;
    rounds_.update(now, [&](Pid pid) {
        look_at(pid, now, notes);
        has_looked = true;
    });
    if (has_looked) {
        forget_ended();
    }
    name_containers(now, notes);
    return notes;
}

}  // namespace ringside
