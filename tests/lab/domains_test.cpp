// Guests and cgroups, live in the lab, against schedstat, cpu.stat and what a guest is made to do.
#include <gmock/gmock.h>

#include <sstream>

#include "base/text.h"
#include "sources/virt/xen_record.h"
#include "tests/support/lab.h"

namespace ringside {
namespace {

using testing::HasSubstr;

double field_of(const std::string& text, std::size_t position) {
    return parse_decimal(split(text, ' ').at(position)).value();
}

TEST_P(Lab, TwoGuestsOnOneCpuDelayEachOther) {
    ASSERT_NO_FATAL_FAILURE(boot("guests", 2));
    const Json report = result("guests");
    expect_modes_fill_window(report);
    for (const auto& [name, other] :
         {std::pair<std::string, std::string>{"alpha", "beta"}, {"beta", "alpha"}}) {
        const Json guest = find_by(report["domains"], "id", "vm:" + name);
        const auto growth = [&](std::size_t field) {
            return field_of(sandbox.read("out/" + name + ".after"), field) -
                   field_of(sandbox.read("out/" + name + ".before"), field);
        };
        expect_within(guest["cpu_ns"], growth(0), 3, name + " ran");
        expect_within(guest["wait_ns"], growth(1), 3, name + " waited");
        EXPECT_EQ(guest["delayed_by"].at(0)["name"], other);
        EXPECT_GT(guest["modes_ns"]["guest_user"], 0);
        EXPECT_GT(guest["modes_ns"]["hypervisor"], 0);
        EXPECT_GT(find_by(guest["exits"], "reason", "interrupt")["count"], 100);
        EXPECT_EQ(find_by(report["threads"], "name", name)["vcpu"], 0);
        if (GetParam() == std::string{"6.12"}) {  // Linux 6.1 mixes up a guest's two modes.
            EXPECT_EQ(guest["functions"].dump().contains("guest_ring_zero"), name == "alpha");
        }
    }
    EXPECT_GT(find_by(report["cpus"][1]["irqs"], "name", "local_timer")["count"], 100);
    EXPECT_EQ(sandbox.report("out/guests.data"), report);
}

TEST_P(Lab, CgroupsAndContainersAgreeWithTheirOwnFiles) {
    ASSERT_NO_FATAL_FAILURE(boot("cgroups", 2));
    const Json domains = result("cgroups")["domains"];
    const Json limited = find_by(domains, "id", "cgroup:/limited.service");
    const Json free = find_by(domains, "name", "free.service");
    expect_within(limited["cpu_ns"], stat_of(sandbox.read("out/limited.stat"), "usage"), 3,
                  "limited ran");
    expect_within(free["cpu_ns"], stat_of(sandbox.read("out/free.stat"), "usage"), 3, "free ran");
    expect_within(limited["throttled_ns"], stat_of(sandbox.read("out/limited.stat"), "throttled"),
                  3, "limited was throttled");
    EXPECT_EQ(limited["delayed_by"].at(0)["name"], "throttled");
    EXPECT_EQ(free["throttled_ns"], 0);
    EXPECT_EQ(free["delayed_by"].at(0)["name"], "limited.service");

    for (const std::string name : {"web", "brief"}) {
        const Json container = find_by(result("containers")["domains"], "name", name);
        EXPECT_EQ(container["kind"], "container");
        expect_within(container["cpu_ns"], stat_of(sandbox.read("out/" + name + ".stat"), "usage"),
                      3, name);
    }
}

class SystemdLab : public Lab {};

TEST_P(SystemdLab, TheHardenedServiceNamesAContainerAndSavesItsStall) {
    ASSERT_NO_FATAL_FAILURE(boot("service", 2, "--share $SOURCE"));
    EXPECT_EQ(sandbox.read("out/health"), "ok\n");
    EXPECT_THAT(sandbox.read("out/metrics"),
                testing::AllOf(HasSubstr(R"(name="database",kind="container")"),
                               HasSubstr(R"(source_up{source="sched"} 1)"),
                               HasSubstr(R"(throttled_seconds_total{domain="container:cccc)")));
    EXPECT_EQ(result("status")["pid"], std::stoi(sandbox.read("out/pid")));
    EXPECT_THAT(sandbox.read("out/refused"), HasSubstr("for the service, use `sudo"));
    EXPECT_EQ(sandbox.read("out/result"), "success\n");
    const Json caught = find_by(result("caught")["domains"], "name", "database");
    EXPECT_GT(caught["wait_ns"], 50e6);
    EXPECT_THAT(find_by(caught["functions"], "mode", "user").dump(), HasSubstr("planted_hot"));
}

INSTANTIATE_TEST_SUITE_P(Linux, SystemdLab, testing::Values("6.12"),
                         [](const auto&) { return "6_12"; });

class XenLab : public Lab {};

TEST_P(XenLab, ADomuReadsAsInXentopWithAndWithoutTheTraceBuffers) {
    ASSERT_NO_FATAL_FAILURE(boot("xen", 2, "--xen"));
    std::map<std::string, double> by_xentop;
    std::istringstream{sandbox.read("out/percents")} >> by_xentop["traced"] >> by_xentop["polled"];
    for (const std::string name : {"traced", "polled"}) {
        const Json report = result(name);
        const Json tiny = find_by(report["domains"], "name", "tiny");
        const double percent =
            100 * tiny["cpu_ns"].get<double>() / static_cast<double>(window_of(report));
        fmt::print("tiny, {}: {:.1f} % against {:.1f} %\n", name, percent, by_xentop[name]);
        EXPECT_NEAR(percent, by_xentop[name], 4) << name;
        EXPECT_EQ(tiny["modes_ns"]["guest_unsplit"], tiny["cpu_ns"]);
        EXPECT_EQ(tiny["wait_ns"].is_null(), name == "polled");
        EXPECT_EQ(find_by(report["threads"], "domain", "vm:tiny")["vcpu"], 0);
        EXPECT_EQ(find_by(report["domains"], "name", "Domain-0")["kind"], "vm");
        expect_modes_fill_window(report);
        EXPECT_LT(report["cpus"][0]["modes_ns"].value("unknown", 0L), window_of(report) / 20);
    }
    EXPECT_EQ(sandbox.report("out/traced.data"), result("traced"));
    EXPECT_THAT(source_of(result("polled"), "xen")["reason"].dump(), HasSubstr("another program"));
    const Json undisturbed = sandbox.report("out/other.xentrace");
    EXPECT_NEAR(find_by(undisturbed["domains"], "name", "Domain-1")["cpu_ns"].get<double>() /
                    static_cast<double>(window_of(undisturbed)),
                by_xentop["polled"] / 100, 0.04);
    constexpr std::uint32_t kParavirtualClass = 0x200000;
    const std::string after = sandbox.read("out/after.xentrace");
    int of_other_classes = 0;
    for (Bytes rest = bytes_of(after); const auto record = first_xen_record(rest);) {
        of_other_classes += (record->event & kParavirtualClass) != 0 ? 1 : 0;
        rest = rest.subspan(record->size);
    }
    EXPECT_GT(of_other_classes, 0) << "the mask was put back";
}

INSTANTIATE_TEST_SUITE_P(Linux, XenLab, testing::Values("6.12"),
                         [](const auto&) { return "6_12"; });

}  // namespace
}  // namespace ringside
