#include "gpu/drm_holders.h"

#include "base/files.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr std::string_view kNodeFolder = "/dev/dri/";
constexpr std::string_view kKeepers = "systemd systemd-logind elogind elogind-daemon seatd";

}  // namespace

// By the links alone, because stat() on someone's descriptor can hang with its file system.
void DrmHolders::look_at(Pid pid) {
    const std::string folder = rounds_.folder_of(pid);
    for (const int fd : numbered_entries(folder + "/fd")) {
        const auto target = link_target(fmt::format("{}/fd/{}", folder, fd));
        if (target && target->contains(kNodeFolder)) {
            nodes_[{is_listed(read_line(folder + "/comm"), kKeepers), pid, fd}] =
                split_once(target->substr(target->rfind('/') + 1), ' ').first;
        }
    }
}

void DrmHolders::update(Timestamp now) {
    rounds_.update(now, [this](Pid pid) {
        std::erase_if(nodes_, [pid](const auto& held) { return held.first.pid == pid; });
        look_at(pid);
    });
    std::erase_if(nodes_, [this](const auto& held) { return !rounds_.contains(held.first.pid); });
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
    return read_file(fmt::format("{}/fdinfo/{}", rounds_.folder_of(holder.pid), holder.fd))
        .value_or("");
}

}  // namespace ringside
