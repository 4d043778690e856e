#include "timeline/owners/cgroups.h"

#include <ranges>

#include "base/text.h"
#include "timeline/store/retention.h"

namespace ringside {

std::optional<CgroupOwner> Cgroups::find_owner(const std::string& path) const {
    if (auto owner = owner_of_cgroup(path); owner || containers_.empty()) {
        return owner;
    }
    for (std::string_view above = path; above.contains('/');
         above = above.substr(0, above.rfind('/'))) {
        if (const auto told = containers_.find(above); told != containers_.end()) {
            return CgroupOwner{DomainKind::container, told->second};
        }
    }
    return std::nullopt;
}

void Cgroups::apply(const ContainerNamed& event) {
    if (event.cgroup.empty() || !limits_.request_room(Limit::cgroups, containers_.size())) {
        return;
    }
    containers_[event.cgroup] = event.key;
    for (const Hierarchy hierarchy : kEvery<Hierarchy>) {
        for (auto below = by_path_.lower_bound({hierarchy, event.cgroup});
             below != by_path_.end() && below->first.second.starts_with(event.cgroup); ++below) {
            cgroups_[below->second].owner = find_owner(below->first.second);
        }
    }
}

CgroupIndex Cgroups::find_or_add(Hierarchy hierarchy, std::string_view path, Timestamp now) {
    are_known_ = true;
    CgroupIndex index = kRootCgroup;
    std::string walked;
    for (const std::string_view part : split(path, '/')) {
        walked += '/';
        walked += part;
        if (const auto known = by_path_.find({hierarchy, walked}); known != by_path_.end()) {
            index = known->second;
        } else if (limits_.request_room(Limit::cgroups, cgroups_.size())) {
            index = cgroups_.add({walked, index, find_owner(walked), now, now, hierarchy});
            by_path_[{hierarchy, walked}] = index;
        }
        cgroups_[index].last_used = now;
    }
    return index;
}

void Cgroups::sweep(IndexSet<CgroupIndex> in_use, Timestamp now) {
    in_use.insert(kRootCgroup);
    std::vector<Ended<CgroupIndex>> empty;
    for (const CgroupIndex index : cgroups_.indices()) {
        if (!in_use.contains(index)) {
            empty.push_back({index, cgroups_[index].last_used});
        }
    }
    IndexSet<CgroupIndex> chosen;
    for (const CgroupIndex index : choose_to_fold(std::move(empty), kHighWater / 4, now)) {
        chosen.insert(index);
    }
    IndexSet<CgroupIndex> kept = in_use;
    for (const CgroupIndex index : cgroups_.indices()) {
        if (!chosen.contains(index)) {
            for (CgroupIndex above = index; above != kRootCgroup; above = cgroups_[above].parent) {
                kept.insert(above);
            }
        }
    }
    for (const CgroupIndex index : cgroups_.indices()) {
        if (!kept.contains(index)) {
            by_path_.erase({cgroups_[index].hierarchy, cgroups_[index].path});
            cgroups_.remove(index);
        }
    }
    sweep_ids();
    std::erase_if(containers_,
                  [keys = owner_keys()](const auto& told) { return !keys.contains(told.second); });
}

// Ids only grow. It keeps the newest, and the latest id of each path that is in the table.
void Cgroups::sweep_ids() {
    std::map<std::uint64_t, std::string> kept;
    std::set<std::string_view> paths;
    for (const auto& [id, path] : std::views::reverse(paths_by_id_)) {
        const bool is_wanted =
            kept.size() < kHighWater / 2 || by_path_.contains({Hierarchy::unified, path});
        if (is_wanted && !paths.contains(path)) {
            paths.insert(path);
            kept.emplace(id, path);
        }
    }
    paths_by_id_ = std::move(kept);
}

std::set<std::string> Cgroups::owner_keys() const {
    std::set<std::string> keys;
    for (const CgroupIndex index : cgroups_.indices()) {
        if (const auto& owner = cgroups_[index].owner) {
            keys.insert({owner->key, owner->scope});
        }
    }
    return keys;
}

std::optional<CgroupIndex> Cgroups::with_id(std::uint64_t id, Timestamp now) {
    const auto found = paths_by_id_.find(id);
    return found == paths_by_id_.end()
               ? std::nullopt
               : std::optional{find_or_add(Hierarchy::unified, found->second, now)};
}

std::optional<Hierarchy> Cgroups::hierarchy_of(std::int32_t root) const {
    const auto found = roots_.find(root);
    return found == roots_.end() ? std::nullopt : std::optional{found->second};
}

void Cgroups::make_home(CgroupIndex index) {
    if (const auto& owner = (*this)[index].owner) {
        homes_[owner->key] = (*this)[index].path;
    }
}

const CgroupOwner* Cgroups::owner_of(const CgroupSet& set) const {
    for (const CgroupIndex index : set.values) {
        if (const auto& owner = (*this)[index].owner; owner && !homes_.contains(owner->key)) {
            return &*owner;
        }
    }
    return nullptr;
}

CgroupIndex Cgroups::whole_guest_of(CgroupIndex index) const {
    const auto is_of_guest = [this](CgroupIndex other) {
        const auto& owner = (*this)[other].owner;
        return owner && owner->kind == DomainKind::vm;
    };
    while (is_of_guest((*this)[index].parent)) {
        index = (*this)[index].parent;
    }
    return index;
}

bool Cgroups::is_inside(CgroupIndex index, CgroupIndex ancestor) const {
    while (index != ancestor && index != kRootCgroup) {
        index = (*this)[index].parent;
    }
    return index == ancestor;
}

bool Cgroups::may_have_quota(CgroupIndex index, Timestamp now) const {
    constexpr Duration kTimeToFindQuota = 3s;
    for (; index != kRootCgroup; index = (*this)[index].parent) {
        if ((*this)[index].has_quota || now - (*this)[index].found < kTimeToFindQuota) {
            return true;
        }
    }
    return (*this)[kRootCgroup].has_quota;  // As a container sees its own.
}

}  // namespace ringside
