#include "sources/waits/memory_watch.h"

#include <unistd.h>

#include "base/system/files.h"
#include "base/text.h"
#include "timeline/owners/cgroup_owner.h"

namespace ringside {
namespace {

// A stutter is explained 350 ms after its end, and the reading must have come by then.
constexpr Duration kPagingPeriod = 250ms;
constexpr Duration kRoundPeriod = 500ms;
constexpr Duration kPressurePeriod = 1s;
// Most processes stay as they are. Those are read in turns, unless memory is on the move.
constexpr int kReadingsToSettle = 6;
constexpr int kRoundsBetweenTurns = 32;
// One that has not run has changed only if it was moved to another cgroup.
constexpr int kRoundsBetweenSleepersTurns = 8 * kRoundsBetweenTurns;
constexpr std::int64_t kStirringBytes = 32 << 20;

struct MemoryTotals {
    PagingReading paging;
    std::int64_t reclaimed = 0;
    std::int64_t anonymous = 0;
};

std::int64_t page_bytes() {
    return sysconf(_SC_PAGESIZE);
}

MemoryTotals parse_vmstat(std::string_view vmstat) {
    MemoryTotals totals;
    for (const std::string_view line : split(vmstat, '\n')) {
        const auto [key, text] = split_once(line, ' ');
        const auto value = [digits = text] {
            return parse_number<std::int64_t>(digits).value_or(0);
        };
        if (key == "pgmajfault") {
            totals.paging.major_faults = value();
        } else if (key == "pgpgin") {
            totals.paging.read = value() * 1024 / page_bytes();
        } else if (key == "workingset_refault_file" || key == "workingset_refault") {
            totals.paging.refaulted = value();
        } else if (key == "pswpin" || key == "zswpin") {
            totals.paging.swapped_in += value();
        } else if (key.starts_with("pgsteal_")) {
            totals.reclaimed += value();
        } else if (key == "nr_anon_pages") {
            totals.anonymous = value() * page_bytes();
        }
    }
    return totals;
}

// "some avg10=0.00 avg60=0.00 avg300=0.00 total=1234", in microseconds.
std::optional<Duration> read_stalled(const std::string& path) {
    const std::string line = read_line(path);
    const auto total = parse_number<std::int64_t>(line.substr(line.rfind('=') + 1));
    return total ? std::optional{*total * Duration{1us}} : std::nullopt;
}

// The cgroup of the container or guest that holds `path`, or else that of a systemd service.
std::string cgroup_of_whole(std::string path) {
    const auto key_of = [](std::string_view cgroup) {
        const auto owner = owner_of_cgroup(cgroup);
        return owner ? owner->key : "";
    };
    const std::string key = key_of(path);
    while (!key.empty() && key_of(path.substr(0, path.rfind('/'))) == key) {
        path.resize(path.rfind('/'));
    }
    return !key.empty() || path.ends_with(".service") ? path : "";
}

}  // namespace

MemoryWatch::MemoryWatch(std::string root) : root_(std::move(root)), limits_(root_) {
    for (const CgroupMount& mount : find_cgroup_mounts(root_)) {
        unified_ = mount.hierarchy == Hierarchy::unified ? mount : unified_;
    }
}

void MemoryWatch::read_process(Pid pid, Holder& holder, Notes& notes) {
    const std::string folder = fmt::format("{}/proc/{}", root_, number(pid));
    const std::string statm = read_line(folder + "/statm");
    const auto fields = split(statm, ' ');
    const std::int64_t resident =
        fields.size() > 1 ? parse_number<std::int64_t>(fields[1]).value_or(0) * page_bytes() : 0;
    // Only one that is ending, or is the kernel's, has no memory.
    holder.is_kernel = resident == 0;
    const bool has_changed =
        std::abs(resident - holder.told.resident_bytes) > holder.told.resident_bytes / 200;
    holder.quiet_readings = has_changed ? 0 : holder.quiet_readings + 1;
    // A young one is told again, as it may have been placed in its domain only since.
    const bool is_young = ++holder.readings <= kReadingsToSettle;
    if (holder.is_kernel) {
        return;
    }
    const std::string cgroups = paths_.read(folder);
    are_wholes_stale_ |= std::exchange(holder.cgroups, cgroups) != cgroups;
    const MemoryLimits::Nearest nearest = limits_.nearest_for(holder.cgroups);
    const std::int64_t limit = nearest.room <= nearest.limit / 4 ? nearest.limit : 0;
    if (has_changed || is_young || nearest.cgroup != holder.told.cgroup ||
        limit != holder.told.limit_bytes) {
        holder.told = {kTimeZero, pid, resident, nearest.cgroup, limit};
        notes.emplace_back(holder.told);
    }
}

void MemoryWatch::pass_over(Holder& holder, Notes& notes) {
    ++holder.quiet_readings;
    if (++holder.readings <= kReadingsToSettle && !holder.is_kernel) {
        notes.emplace_back(holder.told);
    }
}

void MemoryWatch::list_processes() {
    if (!starts_.has_changed() && rounds_ % kRoundsBetweenTurns != 0) {
        return;
    }
    std::map<Pid, Holder> earlier = std::exchange(holders_, {});
    for (const int id : numbered_entries(root_ + "/proc")) {
        if (auto known = earlier.extract(Pid{id})) {
            holders_.insert(holders_.end(), std::move(known));
        } else {
            holders_[Pid{id}].meter = {fmt::format("{}/proc/{}", root_, id), Pid{id}};
        }
    }
    are_wholes_stale_ |= !earlier.empty();
}

void MemoryWatch::read_round(bool reads_all, Notes& notes) {
    limits_.forget();
    list_processes();
    for (auto& [pid, holder] : holders_) {
        const bool is_moving = holder.quiet_readings < kReadingsToSettle;
        const int turn = rounds_ + number(pid);
        const bool is_wanted =
            ((reads_all || is_moving) && !holder.is_kernel) || turn % kRoundsBetweenTurns == 0;
        if (!is_wanted) {
            continue;
        }
        if (holder.meter.has_run() || reads_all || turn % kRoundsBetweenSleepersTurns == 0) {
            read_process(pid, holder, notes);
        } else {
            pass_over(holder, notes);
        }
    }
    ++rounds_;
}

void MemoryWatch::read_paging(Timestamp now, Notes& notes) {
    const MemoryTotals read = parse_vmstat(vmstat_.text());
    if (read.reclaimed != reclaimed_ ||
        std::abs(read.anonymous - anonymous_when_stirred_) >= kStirringBytes) {
        is_stirred_ = true;
        reclaimed_ = read.reclaimed;
        anonymous_when_stirred_ = read.anonymous;
    }
    PagingReading totals = read.paging;
    totals.interval.end = now;
    const PagingReading before = std::exchange(paging_, totals).value_or(totals);
    if (totals.refaulted > before.refaulted || totals.swapped_in > before.swapped_in) {
        const auto growth = [&](std::int64_t PagingReading::* count) {
            return std::max<std::int64_t>(totals.*count - before.*count, 0);
        };
        notes.emplace_back(PagingReading{{before.interval.end, now},
                                         growth(&PagingReading::major_faults),
                                         growth(&PagingReading::read),
                                         growth(&PagingReading::refaulted),
                                         growth(&PagingReading::swapped_in)});
    }
}

// The last "{}" of `pattern` stands for the resource.
void MemoryWatch::read_pressure(const std::string& pattern, Pid pid, Timestamp now, Notes& notes) {
    PressureTotals& totals = pressures_[pattern];
    const Interval interval{std::exchange(totals.read, now), now};
    for (const Resource resource : kEvery<Resource>) {
        const auto total = read_stalled(
            std::string{pattern}.replace(pattern.rfind("{}"), 2, kResourceNames[resource]));
        const auto before = std::exchange(totals.stalled[resource], total);
        if (total && before) {
            notes.emplace_back(
                PressureReading{interval, pid, resource, std::max(*total - *before, 0ns)});
        }
    }
}

void MemoryWatch::find_wholes() {
    std::map<std::string_view, Pid> members;  // By the text of their cgroups.
    for (const auto& [pid, holder] : holders_) {
        members.try_emplace(holder.cgroups, pid);
    }
    wholes_.clear();
    for (const auto& [cgroups, pid] : members) {
        for (const CgroupLine& line : parse_cgroups(cgroups)) {
            if (line.hierarchy == Hierarchy::unified) {
                wholes_.try_emplace(cgroup_of_whole(line.path), pid);
            }
        }
    }
}

void MemoryWatch::read_pressures(Timestamp now, Notes& notes) {
    read_pressure(root_ + "/proc/pressure/{}", kNoPid, now, notes);
    if (std::exchange(are_wholes_stale_, false)) {
        find_wholes();
    }
    for (const auto& [path, pid] : wholes_) {
        if (unified_ && !path.empty() && path.starts_with(unified_->top)) {
            read_pressure(unified_->folder + path.substr(unified_->top.size()) + "/{}.pressure",
                          pid, now, notes);
        }
    }
    std::erase_if(pressures_, [now](const auto& entry) { return entry.second.read != now; });
}

void MemoryWatch::read_disks(Notes& notes) {
    const std::string folder = root_ + "/sys/block/";
    for (const std::string& name : entries_of(folder)) {
        if (!disks_.insert(name).second) {
            continue;
        }
        const std::string device = read_line(folder + name + "/dev");
        const auto major = parse_number<std::uint32_t>(split_once(device, ':').first);
        const auto minor = parse_number<std::uint32_t>(split_once(device, ':').second);
        if (major && minor) {
            notes.emplace_back(DiskNamed{static_cast<DiskId>(*major << kMinorBits | *minor), name});
        }
    }
}

Notes MemoryWatch::poll(Timestamp now, bool is_last) {
    if (is_last) {
        paging_pacer_.make_due();
        round_pacer_.make_due();
        pressure_pacer_.make_due();
    }
    Notes notes;
    paging_pacer_.run_if_due(now, kPagingPeriod, [&] { read_paging(now, notes); });
    if (is_stirred_ && stirred_pacer_.is_due(now) && rounds_ > 0) {
        is_stirred_ = false;
        stirred_pacer_.run_if_due(now, kPagingPeriod, [&] { read_round(true, notes); });
    } else {
        round_pacer_.run_if_due(now, kRoundPeriod, [&] { read_round(false, notes); });
    }
    pressure_pacer_.run_if_due(now, kPressurePeriod, [&] {
        read_pressures(now, notes);
        read_disks(notes);
    });
    return notes;
}

}  // namespace ringside
