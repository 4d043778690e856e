#include "base/guarded/runtime_files.h"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/guarded/command_words.h"

namespace ringside {
namespace {

using Paths = std::vector<std::string>;

constexpr off_t kLargestRuntimeFile = 64 << 20;

std::string read_state_file(const std::string& path) {
    const auto fd = open_regular_file(path);
    struct stat status{};
    if (!fd || fstat(fd->get(), &status) != 0 || status.st_size > kLargestRuntimeFile) {
        return "";
    }
    return read_rest(fd->get()).value_or("");
}

void add_matches(Paths& paths, const std::string& pattern) {
    glob_t found{};
    // NOLINTNEXTLINE(concurrency-mt-unsafe): only the expansion of ~ is not safe.
    if (glob(pattern.c_str(), 0, nullptr, &found) == 0) {
        const std::span matches{found.gl_pathv, found.gl_pathc};
        paths.insert(paths.end(), matches.begin(), matches.end());
    }
    globfree(&found);
}

// The patterns that end in `tail`, below the system's `folders` and those of rootless runtimes.
void add_usual(Paths& paths, const ContainerQuery& query, Paths folders, const Paths& of_users,
               const std::string& tail) {
    if (query.looks_at_users_files) {
        folders.insert(folders.end(), of_users.begin(), of_users.end());
    }
    for (const std::string& folder : folders) {
        add_matches(paths, fmt::format("{}{}/{}", query.root, folder, tail));
    }
}

std::string folder_of_supervisor(const ContainerQuery& query) {
    return fmt::format("{}/proc/{}", query.root, number(query.supervisor));
}

// The folder with the container's config.json, as the supervisor sees it. Empty if there is none.
std::string bundle_of(const ContainerQuery& query) {
    if (query.supervisor == kNoPid) {
        return "";
    }
    const std::string process = folder_of_supervisor(query);
    const CommandWords words{read_file(process + "/cmdline").value_or("")};
    if (words.program() == "conmon") {
        return fmt::format("{}/root{}", process, words.value_of("b"));
    }
    // A pod's containers share the shim of its sandbox.
    return fmt::format("{}/cwd/../{}", process, query.id);
}

Paths places_of_spec(const ContainerQuery& query) {
    Paths paths;
    if (const std::string bundle = bundle_of(query); !bundle.empty()) {
        paths.push_back(bundle + "/config.json");
    }
    add_usual(paths, query, {"/run/containerd", "/run/k3s/containerd"}, {},
              fmt::format("io.containerd.runtime.v2.task/*/{}/config.json", query.id));
    return paths;
}

// In "KEY": "VALUE".
std::string quoted_after(std::string_view text, std::string_view key) {
    const std::size_t place = text.find(fmt::format("\"{}\"", key));
    const auto parts = split(text.substr(std::min(place, text.size()), PATH_MAX), '"');
    return parts.size() > 2 ? std::string{parts[2]} : "";
}

// Docker mounts each container's hostname from the folder that also has its settings.
std::string docker_folder_in(std::string_view spec, const std::string& id) {
    constexpr std::string_view kSource = R"("source":")";
    const std::string tail = fmt::format("/containers/{}", id);
    const std::size_t end = spec.find(tail + "/hostname\"");
    const std::size_t key = end == std::string_view::npos ? end : spec.rfind(kSource, end);
    if (key == std::string_view::npos) {
        return "";
    }
    const std::string root{spec.substr(key + kSource.size(), end - key - kSource.size())};
    return root.contains('"') ? "" : root + tail;
}

Paths places_of_docker_settings(const ContainerQuery& query) {
    Paths paths;
    if (const std::string bundle = bundle_of(query); !bundle.empty()) {
        const std::string folder =
            docker_folder_in(read_state_file(bundle + "/config.json"), query.id);
        if (!folder.empty()) {
            paths.push_back(
                fmt::format("{}/root{}/config.v2.json", folder_of_supervisor(query), folder));
        }
    }
    Paths roots{"/var/lib/docker", "/var/snap/docker/common/var-lib-docker"};
    const std::string moved =
        quoted_after(read_state_file(query.root + "/etc/docker/daemon.json"), "data-root");
    if (moved.starts_with('/')) {
        roots.push_back(moved);
    }
    add_usual(paths, query, roots, {"/home/*/.local/share/docker"},
              fmt::format("containers/{}/config.v2.json", query.id));
    return paths;
}

// The folder is named after the storage driver. A transient store has its list below /run.
Paths places_of_podman_lists(const ContainerQuery& query) {
    Paths paths;
    if (const std::filesystem::path bundle = bundle_of(query); bundle.filename() == "userdata") {
        for (const char* list : {"containers.json", "volatile-containers.json"}) {
            paths.push_back(bundle.parent_path().parent_path() / list);
        }
    }
    add_usual(paths, query, {"/var/lib/containers/storage", "/run/containers/storage"},
              {"/home/*/.local/share/containers/storage", "/run/user/*/containers"},
              "*-containers/*containers.json");
    return paths;
}

// Each of nerdctl's names is a file that holds the id.
std::string nerdctl_name_of(const ContainerQuery& query) {
    Paths paths;
    add_usual(paths, query, {"/var/lib/nerdctl"}, {"/home/*/.local/share/nerdctl"}, "*/names/*/*");
    for (const std::filesystem::path path : paths) {
        if (trim(read_state_file(path)) == query.id) {
            return path.parent_path().filename() / path.filename();
        }
    }
    return "";
}

std::string first_with(std::string_view wanted, const Paths& paths) {
    for (const std::string& path : paths) {
        if (std::string text = read_state_file(path); !text.empty() && text.contains(wanted)) {
            return text;
        }
    }
    return "";
}

}  // namespace

bool is_container_id(std::string_view id) {
    const auto is_plain = [](char letter) {
        return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
               (letter >= 'A' && letter <= 'Z') || std::string_view{"._-"}.contains(letter);
    };
    return !id.empty() && !id.starts_with('.') && std::ranges::all_of(id, is_plain);
}

std::string read_runtime_file(GuardedFile::Kind kind, const ContainerQuery& query) {
    using Kind = GuardedFile::Kind;
    if (!is_container_id(query.id)) {
        return "";
    }
    Paths paths;
    switch (kind) {
        case Kind::container_spec:
            return first_with("", places_of_spec(query));
        case Kind::docker_container:
            return first_with("", places_of_docker_settings(query));
        case Kind::podman_containers:
            return first_with(query.id, places_of_podman_lists(query));
        case Kind::nerdctl_name:
            return nerdctl_name_of(query);
        case Kind::runc_state:
            add_usual(paths, query, {"/run/runc"}, {"/run/user/*/runc"}, "*/state.json");
            // From inside a container, the machine's files are where its init sees them.
            add_matches(paths, folder_of_supervisor(query) + "/root/run/runc/*/state.json");
            return first_with(fmt::format("\"init_process_pid\":{},", query.id), paths);
        case Kind::proxmox_container:
            return first_with("", {fmt::format("{}/etc/pve/lxc/{}.conf", query.root, query.id),
                                   fmt::format("{}/var/lib/lxc/{}/config", query.root, query.id)});
        default:
            return "";
    }
}

}  // namespace ringside
