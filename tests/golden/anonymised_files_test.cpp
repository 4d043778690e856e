// --anonymise and `export --format recording` on files from real machines.
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "base/text.h"
#include "tests/support/anonymised.h"
#include "tests/support/environment.h"

namespace ringside {
namespace {

using testing::HasSubstr;

constexpr const char* kRunOfAGame = "$SOURCE/tests/fixtures/releases/first/run.data";
constexpr const char* kRunBesideGuests = "$SOURCE/tests/fixtures/busy-machine.data";

void expect_names_go(const std::string& file, const std::vector<std::string>& names) {
    Sandbox sandbox;
    const Json plain = sandbox.report(file);
    const Json hidden = sandbox.report("--anonymise " + file);
    expect_same_figures(plain, hidden);
    const std::string text = plain.dump();
    const std::string outputs =
        hidden.dump() + sandbox.run("ringside export --anonymise -o - " + file).out;
    for (const std::string& name : names) {
        EXPECT_TRUE(text.contains(name)) << name;
        EXPECT_FALSE(outputs.contains(name)) << name;
    }
}

TEST(AnonymisedFile, OfRingsideKeepsItsFigures) {
    expect_names_go(kRunOfAGame, {"compositor", "encoder"});
    expect_names_go(kRunBesideGuests, {});
}

TEST(AnonymisedFile, OfAnotherToolKeepsItsFigures) {
    NEEDS_CORPUS();
    expect_names_go("$CORPUS/perf-data/callgraph-3.8.data", {"x11vnc", "chrome", "shill"});
    expect_names_go("$CORPUS/lab/kvm-6.12.perf.data", {"kvmspin", "taskset"});
    expect_names_go("$CORPUS/lab/vgem-6.12.perf.data", {"gpuload"});
    expect_names_go("$CORPUS/ftrace-text/i915-h264enc-no-lowlevel.txt", {"h264encode", "Xorg"});
    expect_names_go("$CORPUS/trace-dat/amdgpu-steamvr.dat", {"vrmonitor", "[Compositor]"});
    expect_names_go("$CORPUS/xentrace/pv-30-percent.bin", {});
}

TEST(AnonymisedFile, ShowsPerfTheSameEventsWithoutTheNames) {
    Sandbox sandbox;
    for (const std::string file : {kRunOfAGame, kRunBesideGuests}) {
        ASSERT_EQ(sandbox.run("ringside export --anonymise -o out.data " + file).status, 0);
        EXPECT_EQ(sandbox.report("out.data"), sandbox.report("--anonymise " + file));
        const std::string events = "perf script -F tid,time,event -i - < ";
        const Outcome original = sandbox.run(events + file);
        EXPECT_THAT(original.out, HasSubstr("sched_switch"));
        EXPECT_TRUE(sandbox.run(events + "out.data").out == original.out);
        const Outcome printed = sandbox.run("perf script -i out.data");
        EXPECT_EQ(printed.status, 0) << printed.err;
        for (const char* name : {"compositor", "encoder", "lxc.payload.web"}) {
            EXPECT_FALSE((printed.out + sandbox.read("out.data")).contains(name)) << name;
        }
    }
}

Json without_count_of_records(Json report) {
    report["health"].erase("records");
    return report;
}

TEST(CutRecording, GivesTheReportOfThatStretch) {
    Sandbox sandbox;
    for (const std::string& arguments :
         {fmt::format("--from +3s --to +4s {}", kRunOfAGame),
          fmt::format("--anonymise --to +1s {}", kRunOfAGame),
          fmt::format("--group-by process --from -300ms {}", kRunBesideGuests)}) {
        const Outcome outcome = sandbox.run("ringside export -o cut.data " + arguments);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(Json::diff(without_count_of_records(sandbox.report(arguments)),
                             without_count_of_records(sandbox.report("cut.data"))),
                  Json::array())
            << arguments;
        EXPECT_THAT(sandbox.run("perf script -i cut.data").out, HasSubstr("sched_switch"));
    }
}

TEST(CutRecording, IsSmallerThanItsOriginal) {
    Sandbox sandbox;
    sandbox.run(fmt::format("cp {} in; ringside export --to +1s -o cut.data in", kRunOfAGame));
    EXPECT_GT(sandbox.read("cut.data").size(), 0U);
    EXPECT_LT(sandbox.read("cut.data").size(), sandbox.read("in").size() / 2);
}

TEST(CutRecording, ThatFailsLeavesAnOlderFileAlone) {
    Sandbox sandbox;
    sandbox.write("old.data", "older");
    sandbox.write("text", "a-1 [000] 1.000001: sched_wakeup: comm=b pid=2 prio=1 target_cpu=000\n");
    const Outcome foreign = sandbox.run("ringside export -o old.data text");
    EXPECT_EQ(foreign.status, 1);
    EXPECT_THAT(foreign.err, HasSubstr("only a recording that ringside made"));
    EXPECT_EQ(
        sandbox.run(fmt::format("ringside export --from 999 -o old.data {}", kRunOfAGame)).status,
        1);
    EXPECT_EQ(sandbox.read("old.data"), "older");
}

}  // namespace
}  // namespace ringside
