#include "sources/cgroups/contention_watch.h"

#include <unistd.h>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr Duration kSearchPeriod = 500ms;
constexpr Duration kQuotaPeriod = 100ms;
// A stutter is explained 350 ms after its end, and the reading must have come by then.
constexpr Duration kStealPeriod = 250ms;
// For a machine that has had none since it started, as any but a guest.
constexpr Duration kUnstolenPeriod = 5s;
// What is in no hurry waits this long for another reading's turn.
constexpr Duration kSearchSlack = 100ms;

std::optional<Duration> read_throttled(const std::string& folder) {
    const std::string text = read_file(folder + "/cpu.stat").value_or("");
    for (const std::string_view line : split(text, '\n')) {
        const auto [key, value] = split_once(line, ' ');
        if (const auto count = parse_number<std::int64_t>(value);
            count && is_listed(key, "throttled_usec throttled_time")) {
            return *count * (key == "throttled_usec" ? Duration{1us} : 1ns);
        }
    }
    return std::nullopt;
}

}  // namespace

void ContentionWatch::find_quotas() {
    for (const CgroupMount& mount : mounts_) {
        walk_cgroups(mount, [&](const std::string& folder, const std::string& path) {
            const std::string limit =
                read_line(folder + (mount.hierarchy == Hierarchy::unified ? "/cpu.max"
                                                                          : "/cpu.cfs_quota_us"));
            if (parse_number<std::uint64_t>(split_once(limit, ' ').first)) {
                quotas_.try_emplace(
                    folder,
                    Quota{mount.hierarchy, path, has_started_ ? std::optional{0ns} : std::nullopt});
            }
            // Below a cgroup that lacks the controller, all do.
            return !limit.empty() || folder == mount.folder;
        });
    }
}

void ContentionWatch::read_quotas(Timestamp now, Notes& notes) {
    for (auto entry = quotas_.begin(); entry != quotas_.end();) {
        Quota& quota = entry->second;
        const auto total = read_throttled(entry->first);
        if (!total) {
            entry = quotas_.erase(entry);
            continue;
        }
        const Duration growth =
            std::max(*total - std::exchange(quota.throttled, total).value_or(*total), 0ns);
        // One more reading follows the last growth, for the wait that had not ended by then.
        if (std::exchange(quota.has_news, growth > 0ns) || growth > 0ns) {
            notes.emplace_back(QuotaReading{now, quota.hierarchy, quota.path, growth, quota.read});
        }
        quota.read = now;
        ++entry;
    }
}

void ContentionWatch::read_steal(Timestamp now, Notes& notes) {
    constexpr std::size_t kStealField = 8;
    const Interval interval{std::exchange(steal_read_, now), now};
    const std::string text = stat_.text();
    for (const std::string_view line :
         split(std::string_view{text}.substr(0, text.find("\nintr")), '\n')) {
        const auto fields = split(line, ' ');
        const auto cpu = line.starts_with("cpu") && fields.size() > kStealField
                             ? parse_number<int>(fields[0].substr(3))
                             : std::nullopt;
        if (!cpu) {
            continue;
        }
        const Duration total = Duration{1s} / sysconf(_SC_CLK_TCK) *
                               parse_number<std::int64_t>(fields[kStealField]).value_or(0);
        const auto [entry, is_new] = stolen_.try_emplace(CpuId{*cpu}, total);
        if (const Duration growth = total - std::exchange(entry->second, total);
            is_new || growth > 0ns) {
            notes.emplace_back(StealReading{interval, CpuId{*cpu}, std::max(growth, 0ns)});
        }
    }
}

Notes ContentionWatch::start(Timestamp now) {
    Notes notes = poll(now, false);
    const bool hides_quotas = !shows_all_quotas(mounts_, root_);
    notes.emplace_back(Coverage{.quotas = !mounts_.empty(), .hides_quotas = hides_quotas});
    if (hides_quotas) {
        notes.emplace_back(SourceStatus{
            "quotas", Availability::unavailable,
            "the host's cgroups are out of sight, so a wait may be a CPU quota's doing; mount the "
            "host's /sys/fs/cgroup here, as with `--cgroupns=host -v "
            "/sys/fs/cgroup:/sys/fs/cgroup:ro`"});
    }
    has_started_ = true;
    return notes;
}

Notes ContentionWatch::poll(Timestamp now, bool is_last) {
    if (is_last) {
        search_pacer_.make_due();
        quota_pacer_.make_due();
        steal_pacer_.make_due();
    }
    Notes notes;
    search_pacer_.run_if_due(now, kSearchPeriod, [&] { find_quotas(); });
    quota_pacer_.run_if_due(now, kQuotaPeriod, [&] { read_quotas(now, notes); });
    const bool has_steal =
        stolen_.empty() || std::ranges::any_of(stolen_, [](auto cpu) { return cpu.second > 0ns; });
    steal_pacer_.run_if_due(now, has_steal ? kStealPeriod : kUnstolenPeriod,
                            [&] { read_steal(now, notes); });
    return notes;
}

Timestamp ContentionWatch::due() const {
    return std::min({search_pacer_.due() + kSearchSlack, steal_pacer_.due(),
                     quotas_.empty() ? kNever : quota_pacer_.due()});
}

}  // namespace ringside
