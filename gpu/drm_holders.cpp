#include "gpu/drm_holders.h"

#include "base/files.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr Duration kAllPeriod = 2s;
constexpr Duration kYoungPeriod = 100ms;
constexpr Duration kYouth = 3s;
constexpr std::string_view kNodeFolder = "/dev/dri/";
constexpr std::string_view kKeepers = "systemd systemd-logind elogind elogind-daemon seatd";

}  // namespace

void DrmHolders::list_processes(Timestamp now) {
    std::map<Pid, Process> earlier = std::exchange(processes_, {});
    for (const int pid : numbered_entries(proc_)) {
        const auto known = earlier.find(Pid{pid});
        processes_.emplace_hint(processes_.end(), Pid{pid},
                                known != earlier.end()
                                    ? known->second
                                    : Process{rounds_ == 0 ? kDawn : now, listed_, listed_});
    }
    std::erase_if(nodes_,
                  [this](const auto& held) { return !processes_.contains(held.first.pid); });
}

// By the links alone, because stat() on someone's descriptor can hang with its file system.
void DrmHolders::look_at(Pid pid, Process& process, Timestamp now) {
    process.previous_look = std::exchange(process.last_look, now);
    const std::string folder = fmt::format("{}/{}", proc_, number(pid));
    for (const int fd : numbered_entries(folder + "/fd")) {
        const auto target = link_target(fmt::format("{}/fd/{}", folder, fd));
        if (target && target->contains(kNodeFolder)) {
            nodes_[{is_listed(read_line(folder + "/comm"), kKeepers), pid, fd}] =
                split_once(target->substr(target->rfind('/') + 1), ' ').first;
        }
    }
}

void DrmHolders::update(Timestamp now) {
    all_pacer_.run_if_due(now, kAllPeriod, [&] {
        list_processes(now);
        listed_ = now;
        nodes_.clear();
        for (auto& [pid, process] : processes_) {
            look_at(pid, process, now);
        }
        ++rounds_;
    });
    young_pacer_.run_if_due(now, kYoungPeriod, [&] {
        // The last field is the newest pid, and is far cheaper to read than the list.
        const std::string load = read_line(proc_ + "/loadavg");
        const std::string newest = load.substr(load.rfind(' ') + 1);
        if (std::exchange(newest_pid_, newest) != newest || newest.empty()) {
            list_processes(now);
        }
        listed_ = now;
        for (auto& [pid, process] : processes_) {
            if (process.found != kDawn && now - process.found < kYouth && process.last_look < now) {
                look_at(pid, process, now);
            }
        }
    });
}

std::set<DrmHolder> DrmHolders::of(std::span<const std::string> nodes) const {
    std::set<DrmHolder> holders;
    for (const auto& [holder, node] : nodes_) {
        if (std::ranges::count(nodes, node) != 0) {
            holders.insert(holder);
        }
    }
    return holders;
}

std::string DrmHolders::read_fdinfo(DrmHolder holder) const {
    return read_file(fmt::format("{}/{}/fdinfo/{}", proc_, number(holder.pid), holder.fd))
        .value_or("");
}

Timestamp DrmHolders::unseen_since(Pid pid) const {
    const auto found = processes_.find(pid);
    return found == processes_.end() ? listed_ : found->second.previous_look;
}

}  // namespace ringside
