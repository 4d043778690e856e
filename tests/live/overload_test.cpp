// A machine with far more to run than it has CPUs, and the past that dumps keep of it.
#include <gmock/gmock.h>

#include "base/system/files.h"
#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

class Overload : public testing::Test {
protected:
    void SetUp() override { NEEDS_TRACING(); }

    Sandbox sandbox;
};

TEST_F(Overload, NothingIsLostToAStormThatWasThereFirstWithTheBrokersRights) {
    const Job storm = sandbox.start("exec " + storm_of_switches());
    sandbox.run("chmod 777 .; sleep 1");
    const Outcome outcome = sandbox.run(
        "SUDO_UID=65534 SUDO_GID=65534 SUDO_USER=nobody SUDO_COMMAND=$(which ringside) ringside "
        "report --format json -- sh -c 'id -u > user; sleep 2'");
    EXPECT_EQ(sandbox.read("user"), "65534\n");
    EXPECT_EQ(outcome.json()["health"]["gaps"], Json::array());
}

TEST_F(Overload, ACompressedRecordingOfAStormIsWhole) {
    sandbox.run(
        fmt::format("ringside record --zstd -o run.data -- {} --timeout 2", storm_of_switches()));
    EXPECT_EQ(sandbox.report("run.data")["health"]["gaps"], Json::array());
}

TEST_F(Overload, OnlyThePumpHasThePriority) {
    sandbox.run(
        "nice -n 3 ringside report -- sh -c 'nice > own; ps -L -o ni=,comm= -p $PPID > threads'");
    const std::string expected = sandbox.run("nice -n 3 nice").out;
    EXPECT_EQ(sandbox.read("own"), expected);
    EXPECT_EQ(
        sandbox.run(fmt::format("awk '$1 != {} {{ print $1, $2 }}' threads", trim(expected))).out,
        "-20 ringside-pump\n");
}

TEST_F(Overload, WithoutThePriorityStarvationIsNamedAndNothingIsShed) {
    Job job = sandbox.start(
        "exec nice -n 10 setpriv --bounding-set=-sys_nice ringside report --format json");
    ASSERT_TRUE(eventually([&] { return sandbox.run("ringside ctl status").status == 0; }));
    sandbox.run(storm_of_switches() + " --timeout 3; ringside ctl quit");
    const Json report = job.wait().json();
    ASSERT_GT(report["health"]["lost"], 0);
    EXPECT_THAT(report["health"]["sources"].dump(), HasSubstr("CPU starvation"));
    EXPECT_THAT(report["health"]["gaps"].dump(), testing::Not(HasSubstr("shed")));
}

TEST_F(Overload, ThousandsOfThreadsStartAndEndAtOnceWithNoLoss) {
    for (int round = 0; round < 3; ++round) {
        const Json report = sandbox.report("-- test-workload burst 8700");
        EXPECT_EQ(report["health"]["gaps"], Json::array());
        EXPECT_GT(report["threads"].size(), 8700U);
    }
}

TEST_F(Overload, ADumpHoldsHalfAMinuteOfTwentyThousandSwitchesASecond) {
    Job job =
        sandbox.start_ringside("report -- sh -c 'test-workload pace 33s; touch done; sleep 60'");
    ASSERT_TRUE(eventually([&] { return sandbox.has("done"); }, 120s));
    const Outcome dumped = sandbox.run("ringside ctl dump - | ringside report --format json -");
    EXPECT_EQ(dumped.err, "");
    const Json past = dumped.json();
    EXPECT_GE(window_of(past), 30'000'000'000);
    EXPECT_LT(window_of(past), 32'000'000'000);
    std::int64_t switches = 0;
    for (const Json& thread : past["threads"]) {
        switches += thread["switches"].get<std::int64_t>();
    }
    EXPECT_GT(switches, 29 * 20'000);
}

TEST_F(Overload, ADumpThatIsShorterThanWasAskedForSaysSo) {
    Job job = sandbox.start_ringside("report --history 10s --history-memory 256K");
    sandbox.run("test-workload pace 3s");
    const Outcome dumped = sandbox.run("ringside ctl dump short.data");
    EXPECT_EQ(dumped.status, 0);
    EXPECT_THAT(dumped.err, testing::ContainsRegex("shorter than was asked for.*--history-memory"));
    const Json past = sandbox.report("short.data");
    EXPECT_LT(window_of(past), 2'000'000'000);
    EXPECT_THAT(find_by(past["health"]["sources"], "name", "history").dump(), HasSubstr("shorter"));
}

TEST_F(Overload, ARecordingThatGrowsFastSaysSoAndADumpIsCompressed) {
    Job job = sandbox.start_ringside("report --channels sched --record run.data --output-dir own");
    sandbox.run("test-workload pace 11s; ringside ctl dump; ringside ctl dump named.data");
    sandbox.run("ringside ctl quit");
    const std::string said = job.wait().err;
    EXPECT_THAT(said, testing::ContainsRegex("run.data grows by [0-9]+ MB a minute.*--zstd"));
    const double rate = std::stod(said.substr(said.find("grows by ") + 9));
    const double megabytes = std::stod(sandbox.run("stat -c %s run.data").out) / 1e6;
    EXPECT_NEAR(rate, megabytes * 60 / 11, 0.2 * rate);
    EXPECT_LT(3 * std::stol(sandbox.run("stat -c %s own/*.data").out),
              std::stol(sandbox.run("stat -c %s named.data").out));
    EXPECT_GT(window_of(sandbox.report("own/*.data")), 11'000'000'000);
}

TEST_F(Overload, HistorySetsHowFarADumpReaches) {
    for (const std::string command : {"report", "record --flight -o end.data"}) {
        Job job = sandbox.start_ringside(command + " --channels sched --history 1s");
        const Outcome dumped =
            sandbox.run("sleep 3.5; ringside ctl dump - > past.data; ringside ctl quit");
        EXPECT_EQ(dumped.err, "") << command;
        EXPECT_THAT(window_of(sandbox.report("past.data")),
                    testing::AllOf(testing::Ge(1'000'000'000), testing::Lt(2'500'000'000)))
            << command;
        job.wait();
    }
}

TEST_F(Overload, ATriggersFileHasItsEventHoweverFastTheRestComes) {
    const Job storm = sandbox.start("exec test-workload ping 1000000000");
    const Outcome outcome = sandbox.run(
        "ringside report --frames shim --trigger 'frame>150ms' --after 2s --max-dumps 1 "
        "--output-dir caught -- "
        "test-swapper swap 100 10ms sleep 300ms swap 300 10ms");
    EXPECT_THAT(outcome.err, HasSubstr("caught a frame"));
    const Json caught = sandbox.report("caught/*.data");
    ASSERT_EQ(caught["frames"].size(), 1U);
    EXPECT_GT(caught["frames"][0]["max_ms"], 300);
}

}  // namespace
}  // namespace ringside
