// Whose a process is, and who kept it waiting.
#include <gmock/gmock.h>

#include "base/system/files.h"
#include "sources/cgroups/guest_names.h"
#include "sources/virt/xen_record.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"
#include "tests/support/story.h"

namespace ringside {
namespace {

using namespace std::string_literals;

constexpr const char* kId = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

TEST(CgroupOwners, AreFoundInEachRuntimesPaths) {
    for (const auto& [pattern, expected] : std::map<std::string, std::string>{
             {"/system.slice/docker-{}.scope", "container 0123456789ab"},
             {"/docker/{}", "container 0123456789ab"},
             {"/user.slice/user-1000.slice/user@1000.service/user.slice/libpod-{}.scope/container",
              "container 0123456789ab"},
             {"/machine.slice/libpod-conmon-{}.scope", ""},
             {"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod1_2.slice/"
              "cri-containerd-{}.scope",
              "container 0123456789ab"},
             {"/kubepods/besteffort/pod1-2/{}", "container 0123456789ab"},
             {"/lxc.payload.db/system.slice/cron.service", "container db"},
             {"/lxc.monitor.db", ""},
             {R"(/machine.slice/machine-qemu\x2d3\x2dwin\x2d11.scope/libvirt/vcpu0)", "vm win-11"},
             {"/machine/qemu-3-web.libvirt-qemu/emulator", "vm web"},
             {R"(/machine.slice/machine-lxc\x2d77\x2dbox.scope)", "container box"},
             {"/firecracker/f1", "vm f1"},
             {"/qemu.slice/101.scope", "vm 101"},
             {"/machine/desk.libvirt-qemu/vcpu0", "vm desk"},
             {"/nomad.slice/share.slice/0a1b2c3d-1111-2222-3333-444455556666.web.scope",
              "container web-0a1b2c3d"},
             {R"(/machine.slice/my\x2dbox.scope/payload/init.scope)", "container my-box"},
             {"/machine.slice/box.scope/supervisor", ""},
             {"/nomad.slice/share.slice", ""},
             {"/system.slice/nginx.service", ""},
             {"/machine.slice", ""}}) {
        const auto owner = owner_of_cgroup(fmt::format(fmt::runtime(pattern), kId));
        EXPECT_EQ(owner ? fmt::format("{} {}", kDomainKindNames[owner->kind], owner->key) : "",
                  expected)
            << pattern;
    }
}

TEST(OwnerNames, OfGuestsComeFromTheirArguments) {
    EXPECT_EQ(guest_name_in("/usr/bin/qemu-system-x86_64\0-name\0guest=a,,b,debug-threads=on\0"s),
              "a,b");
    EXPECT_EQ(guest_name_in("kvm\0-m\0"
                            "1G\0--name\0web,process=x\0"s),
              "web");
    EXPECT_EQ(guest_name_in("firecracker\0--id=f1\0"s), "f1");
    EXPECT_EQ(guest_name_in("cloud-hypervisor\0--api-socket\0path=/run/vms/db/api.sock\0"s), "db");
    EXPECT_EQ(guest_name_in("find\0-name\0secret\0"s), "");
}

class Owners : public Story {
protected:
    Owners() {
        timeline.push(Coverage{.migrations = true, .guests = true, .halts = true, .quotas = true});
    }

    static DomainSummary domain(const Summary& summary, const std::string& id) {
        return summary.domains.at(static_cast<std::size_t>(
            std::ranges::find(summary.domains, id, &DomainSummary::id) - summary.domains.begin()));
    }
    static std::map<std::string, Duration> delays(const Summary& summary, const std::string& id) {
        std::map<std::string, Duration> by_name;
        for (const auto list = domain(summary, id).delayed_by.value(); const Delay& delay : list) {
            by_name[delay.name] = delay.wait;
        }
        return by_name;
    }
};

using Delayed = std::map<std::string, Duration>;

TEST_F(Owners, AWaitGoesToWhoeverHeldEachQueueThatItWasIn) {
    introduce(10, "game");
    introduce(20, "build");
    introduce(30, "backup");
    switch_at(0, 0, 20);
    switch_at(0, 0, 30, Departure::asleep, 1);
    tell(Wakeup{at(1), Tid{10}, CpuId{0}});
    tell(Migration{at(5), Tid{10}, CpuId{1}});
    switch_at(7, 30, 0, Departure::asleep, 1);
    switch_at(8, 0, 10, Departure::asleep, 1);
    switch_at(9, 10, 30, Departure::runnable, 1);
    EXPECT_EQ(delays(end_at(12), "process:game"),
              (Delayed{{"build", 4ms}, {"backup", 5ms}, {"idle", 1ms}}));
}

TEST_F(Owners, AQuotasTotalIsLaidOnTheLongestWait) {
    introduce(10, "limited");
    introduce(20, "free");
    timeline.push(CgroupSeen{at(0), Pid{10}, Hierarchy::unified, "/a/b"});
    switch_at(0, 0, 10);
    switch_at(5, 10, 20, Departure::runnable);
    switch_at(9, 20, 10, Departure::runnable);
    switch_at(20, 10, 20, Departure::runnable);
    switch_at(103, 20, 10, Departure::runnable);
    tell(QuotaReading{at(110), Hierarchy::unified, "/a", 80ms});
    const Summary summary = end_at(110);
    EXPECT_EQ(delays(summary, "process:limited"), (Delayed{{"throttled", 80ms}, {"free", 7ms}}));
    EXPECT_EQ(domain(summary, "process:limited").time.throttled, 80ms);
}

TEST_F(Owners, APodsQuotaAndItsContainersShareOneWait) {
    introduce(10, "limited");
    introduce(20, "free");
    timeline.push(CgroupSeen{at(0), Pid{10}, Hierarchy::unified, "/pod/app"});
    const auto read = [this](int time, const char* path, Duration throttled) {
        tell(QuotaReading{at(time), Hierarchy::unified, path, throttled, at(time - 110)});
    };
    switch_at(0, 0, 10);
    read(1, "/pod", 0ms);
    read(1, "/pod/app", 0ms);
    for (const int start : {0, 110}) {
        switch_at(start + 5, 10, 20, Departure::runnable);
        switch_at(start + 9, 20, 10, Departure::runnable);
        switch_at(start + 20, 10, 20, Departure::runnable);
        switch_at(start + 103, 20, 10, Departure::runnable);
        read(start + 110, "/pod/app", start == 0 ? 50ms : 30ms);
        read(start + 110, "/pod", start == 0 ? 30ms : 50ms);
    }
    EXPECT_EQ(delays(end_at(220), "process:limited"),
              (Delayed{{"throttled", 160ms}, {"free", 14ms}}));
}

TEST_F(Owners, AVcpusQuotaIsItsGuestsAndIsNotLaidOnAnOldWait) {
    introduce(10, "qemu");
    introduce(20, "free");
    const std::string guest = "/machine/qemu-1-web.libvirt-qemu/";
    timeline.push(CgroupSeen{at(0), Pid{10}, Hierarchy::unified, guest + "emulator"});
    switch_at(0, 10, 20, Departure::runnable);
    switch_at(80, 20, 10, Departure::runnable);
    switch_at(300, 10, 0, Departure::runnable);
    switch_at(330, 0, 10);
    tell(QuotaReading{at(350), Hierarchy::unified, guest + "vcpu0", 30ms, at(250)});
    EXPECT_EQ(delays(end_at(350), "vm:web"), (Delayed{{"throttled", 30ms}, {"free", 80ms}}));
}

TEST_F(Owners, AProcessIsChargedToEachContainerForItsTimeThere) {
    introduce(10, "server");
    switch_at(0, 0, 10);
    tell(CgroupJoined{at(4), Tid{10}, 0, "/docker/"s + kId});
    timeline.push(CgroupSeen{at(3), Pid{10}, Hierarchy::unified, "/"});
    timeline.push(ContainerNamed{"0123456789ab", "web"});
    const Summary summary = end_at(10);
    EXPECT_EQ(run_of_domain(summary, "process:server"), 4ms);
    EXPECT_EQ(run_of_domain(summary, "container:0123456789ab"), 6ms);
    EXPECT_EQ(domain(summary, "container:0123456789ab").name, "web");
}

TEST_F(Owners, AContainerThatIsFoundLateGetsItsTimeAndItsChildCgroups) {
    for (const int pid : {10, 20, 30}) {
        introduce(pid, "sh");
    }
    timeline.push(CgroupSeen{at(0), Pid{10}, Hierarchy::unified, "/prod/web"});
    timeline.push(CgroupSeen{at(0), Pid{20}, Hierarchy::unified, "/prod/web2"});
    switch_at(0, 0, 10);
    switch_at(4, 10, 20);
    timeline.push(ContainerNamed{"prod/web", "web", {"prod"}, "/prod/web"});
    tell(CgroupJoined{at(5), Tid{30}, 0, "/prod/web/inner"});
    switch_at(7, 20, 30);
    const Summary summary = end_at(9);
    EXPECT_EQ(run_of_domain(summary, "container:prod/web"), 6ms);
    EXPECT_EQ(run_of_domain(summary, "process:sh"), 3ms);
    EXPECT_EQ(domain(summary, "container:prod/web").origin.name_space, "prod");
}

TEST_F(Owners, AContainerThatIsFoundLateGetsTheTimeOfItsSettingUp) {
    introduce(10, "runtime");
    timeline.push(CgroupSeen{at(0), Pid{10}, Hierarchy::unified, "/"});
    switch_at(0, 0, 10);
    tell(CgroupJoined{at(2), Tid{10}, 0, "/web/payload"});
    tell(Rename{at(6), task(10), "sh", true});
    switch_at(8, 10, 0);
    timeline.push(ContainerNamed{"web", "web", {}, "/web/payload"});
    const Summary summary = end_at(9);
    EXPECT_EQ(run_of_domain(summary, "container:web"), 6ms);
    EXPECT_EQ(run_of_domain(summary, "process:runtime"), 2ms);
}

TEST_F(Owners, NamingAContainerDoesNotGiveItWhatAProcessDidBeforeItEntered) {
    introduce(10, "first");
    introduce(20, "runtime");
    timeline.push(CgroupSeen{at(0), Pid{10}, Hierarchy::unified, "/"});
    timeline.push(CgroupSeen{at(0), Pid{20}, Hierarchy::unified, "/"});
    switch_at(0, 0, 20);
    tell(CgroupJoined{at(1), Tid{10}, 0, "/web/payload"});
    tell(CgroupJoined{at(5), Tid{20}, 0, "/web/payload"});
    switch_at(8, 20, 0);
    timeline.push(ContainerNamed{"web", "web", {}, "/web/payload"});
    const Summary summary = end_at(9);
    EXPECT_EQ(run_of_domain(summary, "container:web"), 3ms);
    EXPECT_EQ(run_of_domain(summary, "process:runtime"), 5ms);
}

// libvirt leaves all but letters, digits, dots and dashes out of a scope's name.
TEST_F(Owners, GuestsWhoseScopesHaveOneNameKeepTheirOwn) {
    const auto start = [this](int pid, const char* program, const std::string& scope) {
        introduce(pid, program);
        timeline.push(CgroupSeen{at(0), Pid{pid}, Hierarchy::unified, scope});
    };
    start(10, "qemu", R"(/machine.slice/machine-qemu\x2d1\x2ddb1.scope/libvirt/emulator)");
    start(20, "qemu", R"(/machine.slice/machine-qemu\x2d2\x2ddb1.scope/libvirt/emulator)");
    start(21, "swtpm", R"(/machine.slice/machine-qemu\x2d2\x2ddb1.scope/libvirt)");
    start(30, "kvm", "/qemu.slice/101.scope");
    switch_at(0, 0, 10);
    switch_at(1, 10, 20);
    switch_at(3, 20, 21);
    switch_at(7, 21, 30);
    timeline.push(GuestNamed{Pid{10}, "db1"});
    timeline.push(GuestNamed{Pid{20}, "db_1"});
    timeline.push(GuestNamed{Pid{30}, "mail"});
    const Summary summary = end_at(15);
    EXPECT_EQ(run_of_domain(summary, "vm:db1"), 1ms);
    EXPECT_EQ(run_of_domain(summary, "vm:db_1"), 6ms);
    EXPECT_EQ(domain(summary, "vm:101").name, "mail");
}

TEST_F(Owners, TheContainerThatRingsideRunsInIsNoDomain) {
    introduce(10, "server");
    timeline.push(CgroupSeen{at(0), kNoPid, Hierarchy::unified, "/lxc/box", true});
    timeline.push(CgroupSeen{at(0), Pid{10}, Hierarchy::unified, "/lxc/box/x"});
    switch_at(0, 0, 10);
    EXPECT_EQ(run_of_domain(end_at(10), "process:server"), 10ms);
}

TEST_F(Owners, AGuestsTimeIsSplitAndItsHaltPollingSetApart) {
    introduce(10, "qemu");
    introduce(20, "qemu");
    switch_at(0, 0, 10);
    tell(GuestEntry{at(1), CpuId{0}, task(10), 3});
    tell(GuestExit{at(11), CpuId{0}, task(10), "hlt"});
    switch_at(14, 10, 20);
    tell(GuestEntry{at(15), CpuId{0}, task(20), 0});
    tell(GuestExit{at(19), CpuId{0}, task(20), "io"});
    tell(GuestLeftToUser{at(20), CpuId{0}, task(20)});
    switch_at(30, 20, 10);
    tell(HaltEnded{at(30), task(10), 18ms});
    tell(GuestEntry{at(31), CpuId{0}, task(10), 3});
    const Summary summary = end_at(40);
    const DomainSummary first = domain(summary, "vm:qemu");
    EXPECT_EQ(first.time.modes.value()[Mode::guest_unsplit], 19ms);
    EXPECT_EQ(first.time.modes.value()[Mode::hypervisor], 4ms);
    EXPECT_EQ(first.time.halt_poll, 2ms);
    EXPECT_EQ(first.exits.value().at(0).tally.time, 20ms);
    EXPECT_EQ(domain(summary, "vm:qemu (20)").time.modes.value()[Mode::unsplit], 11ms);
    EXPECT_EQ(run_of_domain(summary, "process:qemu"), 0ms);
}

TEST_F(Owners, StealIsUnknownUntilItIsRead) {
    EXPECT_EQ(summarise(timeline.model()).cpus.at(0).steal, std::nullopt);
    timeline.push(StealReading{{at(-100), at(100)}, CpuId{0}, 20ms});
    EXPECT_EQ(end_at(100).cpus.at(0).steal, 10ms);
}

TEST(XenRecords, OfARealHostAreThoseThatTheCorpusLists) {
    NEEDS_CORPUS();
    const std::string file = read_file(corpus_path("xentrace/hvm-8cpu.bin")).value();
    std::map<int, int> changes;
    int edges = 0;
    std::string spelling;
    for (Bytes rest = bytes_of(file); const auto record = first_xen_record(rest);) {
        rest = rest.subspan(record->size);
        const XenEvent event =
            decode_xen_record(*record, CpuId{0}, kTimeZero, spelling).value_or(XenLoss{});
        if (const auto* change = std::get_if<XenRunstate>(&event);
            change != nullptr && change->from != change->to) {
            ++changes[change->vcpu.domain];
        }
        edges += std::holds_alternative<XenGuestEdge>(event) ? 1 : 0;
    }
    EXPECT_EQ(changes, (std::map<int, int>{{0, 13585}, {14, 1492}, {kXenIdleDomain, 10079}}));
    EXPECT_EQ(edges, 11746);
}

TEST_F(Owners, WithNoRecordOfReturnsToItsProgramSamplesTellThatFromTheHypervisor) {
    introduce(10, "qemu");
    switch_at(0, 0, 10);
    tell(GuestEntry{at(0), CpuId{0}, task(10), 0});
    tell(GuestExit{at(10), CpuId{0}, task(10), "io"});
    for (const auto& [time, mode] :
         {std::pair{15, Mode::kernel}, {25, Mode::user}, {35, Mode::kernel}, {45, Mode::kernel}}) {
        tell(Sample{at(time), CpuId{0}, task(10), mode});
    }
    const ModeTimes modes = domain(end_at(50), "vm:qemu").time.modes.value();
    EXPECT_EQ(modes[Mode::hypervisor], 30ms);
    EXPECT_EQ(modes[Mode::user], 10ms);
    EXPECT_EQ(modes[Mode::kernel], 0ms);
}

}  // namespace
}  // namespace ringside
