#include "gpu/poll/drm_holders.h"

#include "base/guarded/drm_descriptors.h"
#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr std::string_view kKeepers = "systemd systemd-logind elogind elogind-daemon seatd";

}  // namespace

void DrmHolders::look_at(Pid pid) {
    const std::string folder = rounds_.folder_of(pid);
    // Only root can follow the links of a process that has capabilities, whoever's it is.
    const bool asks = geteuid() != 0 && rights_.is_root();
    const std::string list = asks ? rights_.read_guarded({GuardedFile::Kind::drm_descriptors, pid})
                                  : list_drm_descriptors(folder);
    std::map<DrmHolder, Held> found;
    const bool is_keeper = !list.empty() && is_listed(read_line(folder + "/comm"), kKeepers);
    for (const std::string_view line : split(list, '\n')) {
        const auto [fd, node] = split_once(line, ' ');
        const DrmHolder holder{is_keeper, pid, parse_number<int>(fd).value_or(-1)};
        auto known = nodes_.extract(holder);
        found.try_emplace(holder, std::string{split_once(node, ' ').first},
                          known ? std::move(known.mapped().fdinfo)
                                : KeptFile{fmt::format("{}/fdinfo/{}", folder, fd)});
    }
    std::erase_if(nodes_, [pid](const auto& held) { return held.first.pid == pid; });
    nodes_.merge(found);
}

void DrmHolders::update(Timestamp now) {
    rounds_.update(now, [this](Pid pid) { look_at(pid); });
    std::erase_if(nodes_, [this](const auto& held) { return !rounds_.contains(held.first.pid); });
}

std::set<DrmHolder> DrmHolders::of(std::span<const std::string> nodes) const {
    std::set<DrmHolder> holders;
    for (const auto& [holder, held] : nodes_) {
        if (std::ranges::count(nodes, held.node) != 0) {
            holders.insert(holder);
        }
    }
    return holders;
}

std::string DrmHolders::read_fdinfo(DrmHolder holder) {
    KeptFile& file = nodes_.at(holder).fdinfo;
    KeptFile::Page page;
    if (const std::string_view text = file.read(page); !text.empty() && text.size() < page.size()) {
        return std::string{text};
    }
    const auto own = read_file(file.path());
    return own ? *own
               : rights_.read_guarded({GuardedFile::Kind::drm_fdinfo, holder.pid,
                                       static_cast<std::uint64_t>(holder.fd)});
}

}  // namespace ringside
