// Containers' names, from trees that have the files and processes of each runtime.
#include "sources/cgroups/container_names.h"

#include <gmock/gmock.h>

#include "sources/cgroups/owner_watch.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

class Runtimes : public testing::Test {
protected:
    static constexpr int kSupervisor = 40;
    static constexpr int kFirst = 41;
    static constexpr int kChild = 42;

    void run(int pid, int parent, const std::string& cgroup, std::string words = "sh") {
        std::ranges::replace(words, ' ', '\0');
        const std::string folder = fmt::format("proc/{}/", pid);
        root.write(folder + "cmdline", words + '\0');
        root.write(folder + "cgroup", fmt::format("0::{}\n", cgroup));
        root.write(
            folder + "stat",
            fmt::format("{} (sh) S {} 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 5 0 0\n", pid, parent));
    }

    void supervise(const std::string& words, const std::string& cgroup) {
        run(kSupervisor, 1, "/system.slice/runtime.service", words);
        run(kFirst, kSupervisor, cgroup);
        run(kChild, kFirst, cgroup);
    }

    static std::string in_words(const std::optional<ContainerNamed>& named) {
        return named ? fmt::format("{}|{}|{}|{}|{}", named->name, named->origin.name_space,
                                   named->origin.pod, named->origin.image, named->cgroup)
                     : "none";
    }

    std::string name() { return in_words(names().name(owner_of_cgroup(id).value(), Pid{kChild})); }
    std::string discover() { return in_words(names().discover(Pid{kChild})); }
    [[nodiscard]] ContainerNames names() const { return {root.path(""), nullptr}; }

    const Sandbox root;
    const std::string id = std::string(64, 'c');
    const std::string docker = R"({"Name": "/web", "Config": {"Image": "nginx:1"}})";
    const std::string podman = fmt::format(
        R"([7, {{"id": "{}", "names": ["box"], "metadata": "{{\"image-name\":\"fedora\"}}"}}])",
        id);
};

TEST_F(Runtimes, DockerIsFoundInEachOfItsUsualPlaces) {
    root.write("etc/docker/daemon.json", "{\r\n  \"data-root\" : \"/srv/my docker\"\r\n}");
    for (const char* place : {"var/lib/docker", "var/snap/docker/common/var-lib-docker",
                              "home/user/.local/share/docker", "srv/my docker"}) {
        const std::string file = fmt::format("{}/containers/{}/config.v2.json", place, id);
        EXPECT_EQ(name(), "none");
        root.write(file, docker);
        EXPECT_EQ(name(), "web|||nginx:1|") << place;
        std::filesystem::remove(root.path(file));
    }
}

TEST_F(Runtimes, PodmanIsFoundOnAnyDriverAndInATransientStore) {
    for (const char* file :
         {"var/lib/containers/storage/btrfs-containers/containers.json",
          "run/containers/storage/overlay-containers/volatile-containers.json",
          "home/user/.local/share/containers/storage/vfs-containers/containers.json"}) {
        root.write(file, podman);
        EXPECT_EQ(name(), "box|||fedora|") << file;
        root.write(file, "[]");
    }
}

TEST_F(Runtimes, ConmonNamesAContainerWhoseFilesCannotBeRead) {
    supervise(fmt::format("/usr/bin/conmon -c {} -b /gone/userdata -n box", id), "/libpod-" + id);
    EXPECT_EQ(name(), "box||||");
}

TEST_F(Runtimes, APodsContainersAndItsSandboxHaveItsNameAndNamespace) {
    root.write(fmt::format("var/log/containers/shop-7d_prod_app-{}.log", id), "");
    EXPECT_EQ(name(), "shop-7d/app|prod|shop-7d||");
    const std::string spec =
        fmt::format("run/k3s/containerd/io.containerd.runtime.v2.task/k8s.io/{}/config.json", id);
    constexpr const char* kPod = R"("io.kubernetes.cri.sandbox-name": "shop-7d",
        "io.kubernetes.cri.sandbox-namespace": "prod")";
    root.write(spec, fmt::format(R"({{"annotations": {{{}}}}})", kPod));
    EXPECT_EQ(name(), "shop-7d/POD|prod|shop-7d||");
    root.write(spec,
               fmt::format(R"({{"annotations": {{{}, "io.kubernetes.cri.container-name": "app",
        "io.kubernetes.cri.image-name": "shop:2"}}}})",
                           kPod));
    EXPECT_EQ(name(), "shop-7d/app|prod|shop-7d|shop:2|");
}

TEST_F(Runtimes, NerdctlsNameIsAFileThatHoldsTheId) {
    root.write("var/lib/nerdctl/1935db59/names/prod/other", std::string(64, 'd'));
    root.write("var/lib/nerdctl/1935db59/names/prod/cache", id);
    EXPECT_EQ(name(), "cache|prod|||");
}

TEST_F(Runtimes, ProxmoxsNumberBecomesTheHostname) {
    root.write("etc/pve/lxc/104.conf", "arch: amd64\nhostname: mail\n\n[old]\nhostname: older\n");
    EXPECT_EQ(in_words(names().name(owner_of_cgroup("/lxc/104/ns").value(), Pid{kChild})),
              "mail||||");
}

TEST_F(Runtimes, APlainCgroupIsAContainerIfARuntimeHasStartedItsFirstProcess) {
    supervise("/usr/bin/containerd-shim-runc-v2 -namespace prod -id web -address /s", "/prod/web");
    EXPECT_EQ(discover(), "web|prod|||/prod/web");
    supervise("runc --root /state run --bundle /b job", "/job");
    EXPECT_EQ(discover(), "job||||/job");
    supervise("systemd-nspawn -qbD /var/lib/machines/arch/", "/payload/init.scope");
    EXPECT_EQ(discover(), "arch||||/payload");
    supervise("systemd-nspawn --machine=dev -D /srv/root", "/payload");
    EXPECT_EQ(discover(), "dev||||/payload");

    supervise("/usr/lib/systemd/systemd", "/system.slice/job");
    EXPECT_EQ(discover(), "none");
    root.write("run/runc/job/state.json", R"({"id":"job","init_process_pid":41,
        "cgroup_paths":{"":"/sys/fs/cgroup/system.slice/job"}})");
    EXPECT_EQ(discover(), "job||||/system.slice/job");
    // With no cgroup of its own, its time cannot be told from its neighbours'.
    supervise("systemd-nspawn -M dev", "/system.slice");
    EXPECT_EQ(discover(), "none");
}

TEST_F(Runtimes, ANameThatComesAfterMinutesIsStillFound) {
    run(kChild, 1, "/docker/" + id);
    OwnerWatch watch{root.path(""), true, nullptr};
    const auto is_name = [](const Note& note) {
        return std::holds_alternative<ContainerNamed>(note);
    };
    Timestamp now = monotonic_now();
    EXPECT_EQ(std::ranges::count_if(watch.start(now), is_name), 0);
    for (int second = 0; second < 300; ++second) {
        ASSERT_EQ(std::ranges::count_if(watch.poll(now += 1s, false), is_name), 0);
    }
    root.write(fmt::format("var/lib/docker/containers/{}/config.v2.json", id), docker);
    EXPECT_EQ(std::ranges::count_if(watch.poll(now += 5s, false), is_name), 1);
    EXPECT_EQ(std::ranges::count_if(watch.poll(now += 5s, false), is_name), 0);
}

}  // namespace
}  // namespace ringside
