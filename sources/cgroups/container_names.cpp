#include "sources/cgroups/container_names.h"

#include <nlohmann/json.hpp>

#include <filesystem>

#include "sources/proc/proc_files.h"

namespace ringside {
namespace {

using RuntimeJson = nlohmann::json;

RuntimeJson parse_runtime_json(const std::string& text) {
    return RuntimeJson::parse(text, nullptr, false);
}

// The first of those places that holds any text.
std::string text_at(const RuntimeJson& document, std::initializer_list<const char*> places) {
    for (const char* place : places) {
        const RuntimeJson::json_pointer pointer{place};
        if (document.contains(pointer) && document[pointer].is_string() &&
            !document[pointer].get<std::string>().empty()) {
            return document[pointer].get<std::string>();
        }
    }
    return "";
}

// What is known already stays.
void complete(ContainerNamed& known, const std::string& name, const ContainerOrigin& origin) {
    const auto fill = [](std::string& field, const std::string& value) {
        field = field.empty() ? value : field;
    };
    fill(known.name, name);
    fill(known.origin.name_space, origin.name_space);
    fill(known.origin.pod, origin.pod);
    fill(known.origin.image, origin.image);
}

// The annotations of containerd's CRI, of CRI-O and of nerdctl.
void complete_from_spec(ContainerNamed& known, const RuntimeJson& spec) {
    const ContainerOrigin origin{text_at(spec, {"/annotations/io.kubernetes.cri.sandbox-namespace",
                                                "/annotations/io.kubernetes.pod.namespace"}),
                                 text_at(spec, {"/annotations/io.kubernetes.cri.sandbox-name",
                                                "/annotations/io.kubernetes.pod.name"}),
                                 text_at(spec, {"/annotations/io.kubernetes.cri.image-name",
                                                "/annotations/io.kubernetes.cri-o.ImageName"})};
    const std::string container = text_at(spec, {"/annotations/io.kubernetes.cri.container-name",
                                                 "/annotations/io.kubernetes.container.name"});
    complete(known,
             origin.pod.empty()
                 ? text_at(spec, {"/annotations/nerdctl~1name"})
                 : fmt::format("{}/{}", origin.pod, container.empty() ? "POD" : container),
             origin);
}

// The kubelet links each log as POD_NAMESPACE_CONTAINER-ID.log, whatever the runtime.
void complete_from_kubelet(ContainerNamed& known, const ContainerQuery& query) {
    const std::string ending = fmt::format("-{}.log", query.id);
    for (const std::string& entry : entries_of(query.root + "/var/log/containers")) {
        if (const auto parts = split(std::string_view{entry}.substr(0, entry.rfind(ending)), '_');
            entry.ends_with(ending) && parts.size() == 3) {
            complete(known, fmt::format("{}/{}", parts[0], parts[2]),
                     {std::string{parts[1]}, std::string{parts[0]}});
        }
    }
}

void complete_from_docker(ContainerNamed& known, const RuntimeJson& settings) {
    const std::string name = text_at(settings, {"/Name"});
    complete(known, name.substr(name.starts_with('/') ? 1 : 0),
             {.image = text_at(settings, {"/Config/Image"})});
}

void complete_from_podman(ContainerNamed& known, const RuntimeJson& list, const std::string& id) {
    for (const RuntimeJson& container : list.is_array() ? list : RuntimeJson::array()) {
        if (text_at(container, {"/id"}) == id) {
            const RuntimeJson metadata = parse_runtime_json(text_at(container, {"/metadata"}));
            complete(known, text_at(container, {"/names/0"}),
                     {.image = text_at(metadata, {"/image-name"})});
        }
    }
}

// From Proxmox's "hostname: NAME", or "lxc.uts.name = NAME" in the file that it makes of that.
// Snapshots come later in the file.
std::string hostname_in(std::string_view settings) {
    for (const std::string_view line : split(settings, '\n')) {
        const auto [key, value] = split_once(line, line.starts_with("lxc.") ? '=' : ':');
        if (is_listed(trim(key), "hostname lxc.uts.name")) {
            return std::string{trim(value)};
        }
    }
    return "";
}

bool is_shim(const CommandWords& words) {
    return words.program().starts_with("containerd-shim");
}

// Without --machine, it is called after its folder or its image.
std::string machine_of_nspawn(const CommandWords& words) {
    for (const std::string& name : {words.value_of("machine"), words.value_of('M')}) {
        if (!name.empty()) {
            return name;
        }
    }
    for (const std::string& path : {words.value_of("directory"), words.value_of('D'),
                                    words.value_of("image"), words.value_of('i')}) {
        if (const auto parts = split(path, '/'); !parts.empty()) {
            return std::string{parts.back().substr(0, parts.back().rfind(".raw"))};
        }
    }
    return "";
}

// The first of a process's cgroups that is not also its supervisor's. A systemd inside moves itself
// one further down.
std::string cgroup_apart_from(const std::vector<CgroupLine>& own,
                              const std::vector<CgroupLine>& supervisors) {
    for (const CgroupLine& line : own) {
        const std::string path = line.path.substr(0, line.path.rfind("/init.scope"));
        const auto same = std::ranges::find(supervisors, line.root, &CgroupLine::root);
        if (path.size() > 1 && same != supervisors.end() &&
            !(same->path + "/").starts_with(path + "/")) {
            return path;
        }
    }
    return "";
}

}  // namespace

bool ContainerNames::needs_name(const CgroupOwner& owner) {
    return owner.kind == DomainKind::container &&
           (!owner.id.empty() || parse_number<unsigned>(owner.key).has_value());
}

ContainerNames::Ancestry ContainerNames::ancestry_of(Pid member) const {
    constexpr int kDeepest = 64;
    const auto folder = [this](Pid pid) { return fmt::format("{}/proc/{}", root_, number(pid)); };
    const std::string cgroups = paths_.read(folder(member));
    Ancestry ancestry{member, parse_cgroups(cgroups)};
    for (int depth = 0; depth < kDeepest && !cgroups.empty(); ++depth) {
        const Pid parent = read_task_stat(folder(ancestry.first)).value_or(TaskStat{}).parent;
        if (const std::string parents = paths_.read(folder(parent)); parents != cgroups) {
            ancestry.parent = parent;
            ancestry.parents_cgroups = parse_cgroups(parents);
            ancestry.parents_words =
                CommandWords{read_file(folder(parent) + "/cmdline").value_or("")};
            break;
        }
        ancestry.first = parent;
    }
    return ancestry;
}

std::string ContainerNames::read(GuardedFile::Kind kind, const ContainerQuery& query) const {
    std::string text = read_runtime_file(kind, query);
    if (text.empty() && rights_ != nullptr && geteuid() != 0) {
        GuardedFile guarded{kind, query.supervisor};
        query.id.copy(guarded.container.data(), guarded.container.size());
        text = rights_->read_guarded(guarded);
    }
    return text;
}

ContainerNamed ContainerNames::describe(const std::string& id, const Ancestry& ancestry) const {
    using Kind = GuardedFile::Kind;
    const CommandWords& words = ancestry.parents_words;
    const bool is_conmon = words.program() == "conmon";
    const ContainerQuery query{root_, id, is_shim(words) || is_conmon ? ancestry.parent : kNoPid};
    ContainerNamed known;
    complete_from_spec(known, parse_runtime_json(read(Kind::container_spec, query)));
    if (known.name.empty()) {
        complete_from_kubelet(known, query);
    }
    if (known.origin.image.empty()) {
        complete_from_docker(known, parse_runtime_json(read(Kind::docker_container, query)));
    }
    if (known.name.empty()) {
        complete_from_podman(known, parse_runtime_json(read(Kind::podman_containers, query)), id);
    }
    if (known.name.empty()) {
        const std::filesystem::path name = read(Kind::nerdctl_name, query);
        complete(known, name.filename(), {name.parent_path()});
    }
    // Docker and Kubernetes keep all of theirs in one namespace of containerd's.
    const std::string name_space = is_shim(words) ? words.value_of("namespace") : "";
    complete(known, is_conmon ? words.value_of("n") : "",
             {is_listed(name_space, "moby k8s.io") ? "" : name_space});
    return known;
}

std::optional<ContainerNamed> ContainerNames::name(const CgroupOwner& owner, Pid member) const {
    ContainerNamed known;
    if (owner.id.empty()) {
        known.name = hostname_in(read(GuardedFile::Kind::proxmox_container, {root_, owner.key}));
    } else {
        known = describe(owner.id, ancestry_of(member));
    }
    known.key = owner.key;
    return known.name.empty() ? std::nullopt : std::optional{known};
}

// After `runc run --detach`, only its file of state is left.
std::optional<ContainerNamed> ContainerNames::discover_detached(const Ancestry& ancestry) const {
    const ContainerQuery query{root_, std::to_string(number(ancestry.first)), ancestry.parent};
    const std::string state = read(GuardedFile::Kind::runc_state, query);
    const std::string id = text_at(parse_runtime_json(state), {"/id"});
    for (const CgroupLine& line : ancestry.cgroups) {
        if (!id.empty() && line.path.size() > 1 && state.contains(line.path + '"')) {
            return ContainerNamed{.key = id, .name = id, .cgroup = line.path};
        }
    }
    return std::nullopt;
}

std::optional<ContainerNamed> ContainerNames::discover(Pid member) const {
    const Ancestry ancestry = ancestry_of(member);
    const CommandWords& words = ancestry.parents_words;
    ContainerNamed known;
    if (is_shim(words)) {
        const std::string id = words.value_of("id");
        known = describe(id, ancestry);
        known.key = fmt::format("{}/{}", words.value_of("namespace"), id);
        complete(known, id, {});
    } else if (words.program() == "systemd-nspawn") {
        known.key = known.name = machine_of_nspawn(words);
    } else if (is_listed(words.program(), "runc crun") &&
               std::ranges::count(words.all(), "run") != 0) {
        known.key = known.name = words.all().back();
    } else {
        return discover_detached(ancestry);
    }
    known.cgroup = cgroup_apart_from(ancestry.cgroups, ancestry.parents_cgroups);
    return known.name.empty() || known.cgroup.empty() ? std::nullopt : std::optional{known};
}

}  // namespace ringside
