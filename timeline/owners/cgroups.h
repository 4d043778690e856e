// The table of the cgroups that processes have been seen in.
#pragma once

#include <map>
#include <set>

#include "base/enum_array.h"
#include "timeline/events/domain_events.h"
#include "timeline/owners/cgroup_owner.h"
#include "timeline/store/indices.h"
#include "timeline/store/limits.h"

namespace ringside {

struct Cgroup {
    std::string path{};
    CgroupIndex parent = kRootCgroup;
    std::optional<CgroupOwner> owner{};
    Timestamp found{};
    Timestamp last_used{};
    Hierarchy hierarchy = Hierarchy::unified;
    bool has_quota = false;
};

using CgroupSet = EnumArray<Hierarchy, CgroupIndex>;

class Cgroups {
public:
    // Past this many, those that no process is in are forgotten. They hold no figures.
    static constexpr std::size_t kHighWater = 8192;

    explicit Cgroups(LimitsReached& limits) : limits_(limits) { cgroups_.add({"/"}); }

    void apply(const HierarchyFound& event) { roots_[event.root] = event.hierarchy; }
    void apply(const CgroupFound& event) { paths_by_id_[event.id] = event.path; }
    // The cgroup at its path, in any hierarchy, is that container's. So are those below it.
    void apply(const ContainerNamed& event);

    // With no room, a new one is taken for its nearest known ancestor.
    CgroupIndex find_or_add(Hierarchy hierarchy, std::string_view path, Timestamp now);
    [[nodiscard]] std::optional<CgroupIndex> with_id(std::uint64_t id, Timestamp now);
    [[nodiscard]] std::optional<Hierarchy> hierarchy_of(std::int32_t root) const;
    void make_home(CgroupIndex index);
    void note_quota(CgroupIndex index) { cgroups_[index].has_quota = true; }

    // Of those that are not `in_use` or above one that is, keeps only the latest.
    void sweep(IndexSet<CgroupIndex> in_use, Timestamp now);

    // The cgroup, or the root once it has been forgotten.
    [[nodiscard]] CgroupIndex heir_of(CgroupHandle handle) const {
        return cgroups_.contains(handle) ? handle.index : kRootCgroup;
    }
    // And the scopes of guests.
    [[nodiscard]] std::set<std::string> owner_keys() const;

    // Null if there is none, or if it is the one that ringside runs in.
    [[nodiscard]] const CgroupOwner* owner_of(const CgroupSet& set) const;
    // libvirt gives each vCPU a cgroup, but threads are kept only with their process's.
    [[nodiscard]] CgroupIndex whole_guest_of(CgroupIndex index) const;
    [[nodiscard]] bool is_inside(CgroupIndex index, CgroupIndex ancestor) const;
    // True also of one so new that its quota may not have been found yet.
    [[nodiscard]] bool may_have_quota(CgroupIndex index, Timestamp now) const;

    // False for a recording that says nothing of cgroups.
    [[nodiscard]] bool are_known() const { return are_known_; }
    [[nodiscard]] const SlotTable<CgroupIndex, Cgroup>& all() const { return cgroups_; }
    [[nodiscard]] const auto& roots() const { return roots_; }
    [[nodiscard]] const auto& paths_by_id() const { return paths_by_id_; }
    [[nodiscard]] const auto& homes() const { return homes_; }
    const Cgroup& operator[](CgroupIndex index) const { return cgroups_[index]; }

private:
    [[nodiscard]] std::optional<CgroupOwner> find_owner(const std::string& path) const;
    void sweep_ids();

    LimitsReached& limits_;
    SlotTable<CgroupIndex, Cgroup> cgroups_;
    std::map<std::pair<Hierarchy, std::string>, CgroupIndex> by_path_;
    std::map<std::uint64_t, std::string> paths_by_id_;
    std::map<std::int32_t, Hierarchy> roots_{{0, Hierarchy::unified}};
    std::map<std::string, std::string> homes_;  // Paths, by their owners' keys.
    std::map<std::string, std::string, std::less<>>
        containers_;  // Keys, by the paths that were told.
    bool are_known_ = false;
};

}  // namespace ringside
