#include "sources/cgroups/owner_watch.h"

#include <sys/stat.h>

#include <set>

#include "base/system/files.h"
#include "sources/cgroups/cgroup_files.h"
#include "sources/cgroups/guest_names.h"

namespace ringside {
namespace {

// When quiet, it takes its turn with the other readers of /proc, which come a little sooner.
// libvirt can take seconds from its fork to QEMU's start.
constexpr ProcessRounds::Pace kPaceWithMoves{
    .all = 60s, .youth = 2s, .when_quiet = 300ms, .backs_off = true};
constexpr ProcessRounds::Pace kPaceWithoutMoves{.all = 2s, .youth = 1s};

constexpr Duration kFirstSearchPause = 50ms;
constexpr Duration kLongestSearchPause = 5s;

}  // namespace

OwnerWatch::OwnerWatch(std::string root, bool moves_are_traced, Rights* rights)
    : root_(std::move(root)),
      names_(root_, rights),
      rounds_(root_ + "/proc", moves_are_traced ? kPaceWithMoves : kPaceWithoutMoves),
      has_kvm_(exists(root_ + "/sys/module/kvm")) {}

void OwnerWatch::note_cgroups(Told& told, Timestamp now) {
    std::optional<CgroupOwner> owner;
    bool is_in_root = true;
    for (const CgroupLine& line : parse_cgroups(told.cgroups)) {
        owner = owner ? owner : owner_of_cgroup(line.path);
        is_in_root = is_in_root && line.path == "/";
    }
    told.is_in_guests_cgroup = owner && owner->kind == DomainKind::vm;
    told.search.clear();
    if (owner ? ContainerNames::needs_name(*owner) : !is_in_root) {
        told.search = owner ? owner->key : told.cgroups;
        // Cgroups that were there at the start have long been whatever they are.
        const bool is_settled = !owner && rounds_.rounds() == 0;
        searches_.try_emplace(told.search, owner, now,
                              is_settled ? kLongestSearchPause : kFirstSearchPause);
    }
}

void OwnerWatch::look_at(Pid pid, Timestamp now, Notes& notes) {
    Told& told = told_[pid];
    // What the first round finds has been so all along, and any move that is traced comes later.
    const Timestamp read = rounds_.rounds() == 0 || !root_.empty() ? now : monotonic_now();
    if (std::string cgroups = paths_.read(rounds_.folder_of(pid));
        !cgroups.empty() && cgroups != told.cgroups) {
        told.cgroups = std::move(cgroups);
        for (const CgroupLine& line : parse_cgroups(told.cgroups)) {
            // At first, every process is taken to be in the root.
            if (line.path != "/" || rounds_.rounds() > 0) {
                notes.emplace_back(CgroupSeen{read, pid, line.hierarchy, line.path});
            }
        }
        note_cgroups(told, now);
    }
    if ((has_kvm_ || told.is_in_guests_cgroup) && told.guest.empty()) {
        told.guest = guest_name_in(read_file(rounds_.folder_of(pid) + "/cmdline").value_or(""));
        if (!told.guest.empty()) {
            notes.emplace_back(GuestNamed{pid, told.guest});
        }
    }
}

// A container's name is sought for as long as it lives. Most other cgroups are no containers.
void OwnerWatch::name_containers(Timestamp now, bool is_last, Notes& notes) {
    for (auto& [key, search] : searches_) {
        if (search.due == kNever || (search.due > now && !is_last)) {
            continue;
        }
        const auto member = std::ranges::find(
            told_, key,
            [](const auto& entry) -> const std::string& { return entry.second.search; });
        if (member == told_.end()) {
            continue;
        }
        const auto named = search.owner ? names_.name(*search.owner, member->first)
                                        : names_.discover(member->first);
        if (named) {
            notes.emplace_back(*named);
        }
        const bool is_over = named || (!search.owner && search.pause >= kLongestSearchPause);
        search.due = is_over ? kNever : now + search.pause;
        search.pause = std::min(2 * search.pause, kLongestSearchPause);
    }
}

// The model forgets the names of containers that have ended, so one that starts again is named
// anew.
void OwnerWatch::forget_ended() {
    std::erase_if(told_, [this](const auto& entry) { return !rounds_.contains(entry.first); });
    std::set<std::string_view> wanted;
    for (const auto& [pid, told] : told_) {
        wanted.insert(told.search);
    }
    std::erase_if(searches_, [&](const auto& entry) { return !wanted.contains(entry.first); });
}

Notes OwnerWatch::start(Timestamp now) {
    Notes notes;
    for (const CgroupLine& line : parse_cgroups(paths_.read(root_ + "/proc/self"))) {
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
    name_containers(now, is_last, notes);
    return notes;
}

}  // namespace ringside
