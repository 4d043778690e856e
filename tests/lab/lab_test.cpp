// ringside live on Debian's kernels, in a virtual machine that may be changed at will.
#include "tests/support/lab.h"

#include <gmock/gmock.h>

#include "tests/support/environment.h"
#include "tests/support/gpu_truth.h"

namespace ringside {
namespace {

using testing::HasSubstr;

TEST_P(Lab, EnginesMatchTheDevicesLog) {
    ASSERT_NO_FATAL_FAILURE(boot("engines", 2));
    EXPECT_EQ(source_of(result("no-gpu"), "gpu")["reason"], "no GPU found");

    for (const std::string name : {"traced", "polled", "no-rights"}) {
        SCOPED_TRACE(name);
        expect_engines_match(result(name), sandbox.read("out/" + name + ".csv"), 5,
                             name == "traced");
    }

    const Json report = result("traced");
    expect_modes_fill_window(report);
    EXPECT_EQ(report["health"]["lost"], 0);
    EXPECT_EQ(report["gpus"].at(0)["driver"], "fakegpu");
    const Json gfx = find_by(report["engines"], "name", "gfx");
    EXPECT_EQ(gfx["device"], report["gpus"].at(0)["device"]);
    EXPECT_EQ(find_by(gfx["clients"], "name", "gpuload")["domain"], "workload");
    EXPECT_EQ(find_by(gfx["clients"], "name", "compositor")["domain"], "process:compositor");
}

TEST_P(Lab, AHoleInTheCpusAndEachLevelOfRights) {
    ASSERT_NO_FATAL_FAILURE(boot("rights", 3));
    for (const std::string name : {"root", "level-3", "level-2", "level--1"}) {
        const Json report = result(name);
        ASSERT_EQ(report["cpus"].size(), 2U) << name;
        EXPECT_EQ(report["cpus"][1]["cpu"], 2) << name;
        expect_modes_fill_window(report);
        const Json thread = find_by(report["threads"], "name", "in-user");
        EXPECT_EQ(thread["domain"], "workload") << name;
        // Under emulation the kernel's own ticks put much of this thread in the kernel, so the
        // ratio has no known truth here. The live tests check it.
        EXPECT_GT(thread["modes_ns"]["user"], 0) << name;
        EXPECT_GT(thread["wait_ns"], 0) << name;
    }
    EXPECT_THAT(source_of(result("level-3"), "workload")["reason"].dump(), HasSubstr("paranoid=2"));
    EXPECT_EQ(source_of(result("level-2"), "workload")["state"], "on");
    EXPECT_EQ(source_of(result("level-2"), "sched")["state"], "unavailable");
    EXPECT_EQ(source_of(result("level--1"), "sched")["state"], "on") << "as the advice promises";
}

INSTANTIATE_TEST_SUITE_P(Linux, Lab, testing::Values("6.12", "6.1"),
                         [](const auto& kernel) { return fmt::format("6_{}", kernel.param + 2); });

}  // namespace
}  // namespace ringside
