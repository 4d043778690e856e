#include "sources/cgroups/cgroup_files.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

// That of version 2, and that of version 1 with the controller, which goes by Hierarchy::cpu.
std::vector<CgroupMount> find_mounts_with(std::string_view controller, const std::string& root) {
    std::vector<CgroupMount> mounts;
    const std::string table = read_file(root + "/proc/self/mountinfo").value_or("");
    for (const std::string_view line : split(table, '\n')) {
        const auto fields = split(line, ' ');
        if (fields.size() < 10) {
            continue;
        }
        const std::string_view type = fields[fields.size() - 3];
        const Hierarchy hierarchy = type == "cgroup2" ? Hierarchy::unified : Hierarchy::cpu;
        const bool is_wanted =
            type == "cgroup2" ||
            (type == "cgroup" && std::ranges::count(split(fields.back(), ','), controller) != 0);
        if (!is_wanted) {
            continue;
        }
        // A cgroup namespace calls its own top "/" too, but the true one has other files.
        const std::string folder = root + std::string{fields[4]};
        const bool is_whole = type == "cgroup2" ? !exists(folder + "/cgroup.events")
                                                : exists(folder + "/release_agent");
        const CgroupMount mount{hierarchy, folder,
                                std::string{is_whole || fields[3] == "/" ? "" : fields[3]},
                                is_whole};
        const auto earlier = std::ranges::find(mounts, hierarchy, &CgroupMount::hierarchy);
        if (earlier == mounts.end()) {
            mounts.push_back(mount);
        } else if (is_whole && !earlier->is_whole) {
            *earlier = mount;
        }
    }
    return mounts;
}

}  // namespace

std::vector<CgroupLine> parse_cgroups(std::string_view text) {
    std::vector<CgroupLine> lines;
    for (const std::string_view line : split(text, '\n')) {
        const auto [root, rest] = split_once(line, ':');
        const auto [controllers, path] = split_once(rest, ':');
        const bool is_cpu = std::ranges::count(split(controllers, ','), "cpu") != 0;
        if (const auto number = parse_number<std::int32_t>(root);
            number && (controllers.empty() || is_cpu || controllers == "name=systemd")) {
            const Hierarchy older = is_cpu ? Hierarchy::cpu : Hierarchy::systemd;
            lines.push_back({*number, controllers.empty() ? Hierarchy::unified : older,
                             std::string{path.substr(0, path.rfind(" (deleted)"))}});
        }
    }
    return lines;
}

std::vector<CgroupMount> find_cgroup_mounts(const std::string& root) {
    return find_mounts_with("cpu", root);
}

// Where version 1 has the controller, version 2 cannot.
std::optional<CgroupMount> find_memory_mount(const std::string& root) {
    const std::vector<CgroupMount> mounts = find_mounts_with("memory", root);
    if (mounts.empty()) {
        return std::nullopt;
    }
    return mounts.front().hierarchy == Hierarchy::unified ? mounts.back() : mounts.front();
}

bool shows_all_quotas(const std::vector<CgroupMount>& mounts, const std::string& root) {
    const auto own = parse_cgroups(read_file(root + "/proc/self/cgroup").value_or(""));
    const bool is_version_1 = std::ranges::count(own, Hierarchy::cpu, &CgroupLine::hierarchy) != 0;
    const auto mount = std::ranges::find(mounts, is_version_1 ? Hierarchy::cpu : Hierarchy::unified,
                                         &CgroupMount::hierarchy);
    // A process of a kernel that has never had cgroups mounted is in none.
    return own.empty() || (mount != mounts.end() && mount->is_whole);
}

CgroupPaths::CgroupPaths(const std::string& root) {
    const std::vector<CgroupMount> mounts = find_cgroup_mounts(root);
    const auto mount = std::ranges::find(mounts, Hierarchy::unified, &CgroupMount::hierarchy);
    const auto own = parse_cgroups(read_file(root + "/proc/self/cgroup").value_or(""));
    const auto seen = std::ranges::find(own, Hierarchy::unified, &CgroupLine::hierarchy);
    if (!root.empty() || mount == mounts.end() || !mount->is_whole || seen == own.end()) {
        return;
    }
    const auto holds_this_process = [pid = std::to_string(getpid())](const std::string& folder) {
        const std::string members = read_file(folder + "/cgroup.procs").value_or("");
        return std::ranges::count(split(members, '\n'), pid) != 0;
    };
    const std::string below_top = seen->path == "/" ? "" : seen->path;
    if (holds_this_process(mount->folder + below_top)) {
        return;
    }
    walk_cgroups(*mount, [&](const std::string& folder, const std::string& path) {
        if (top_.empty() && path.ends_with(below_top) && holds_this_process(folder)) {
            top_ = path.substr(0, path.size() - below_top.size());
        }
        return top_.empty();
    });
}

std::string CgroupPaths::read(const std::string& process) const {
    std::string text = read_file(process + "/cgroup").value_or("");
    // Version 2 has the last line.
    const std::size_t line = text.starts_with("0::") ? 0 : text.find("\n0::");
    if (top_.empty() || line == std::string::npos) {
        return text;
    }
    const std::size_t start = text.find('/', line);
    std::string path =
        std::filesystem::path{top_ + std::string{trim(text.substr(start))}}.lexically_normal();
    if (path.size() > 1 && path.ends_with('/')) {
        path.pop_back();
    }
    return fmt::format("{}{}\n", text.substr(0, start), path);
}

void walk_cgroups(const CgroupMount& mount,
                  const std::function<bool(const std::string&, const std::string&)>& visit) {
    std::vector<std::string> unvisited{""};
    while (!unvisited.empty()) {
        const std::string below = std::move(unvisited.back());
        unvisited.pop_back();
        const std::string path = mount.top + below;
        if (!visit(mount.folder + below, path.empty() ? "/" : path)) {
            continue;
        }
        std::error_code error;
        for (std::filesystem::directory_iterator entry{mount.folder + below, error}, end;
             !error && entry != end; entry.increment(error)) {
            if (std::error_code gone; entry->is_directory(gone)) {
                unvisited.push_back(below + "/" + entry->path().filename().string());
            }
        }
    }
}

}  // namespace ringside
