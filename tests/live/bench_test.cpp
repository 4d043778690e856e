// Benchmarks of programs that present a given number of frames.
#include <gmock/gmock.h>

#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

class LiveBench : public testing::Test {
protected:
    void SetUp() override { NEEDS_TRACING(); }

    Sandbox sandbox;
};

TEST_F(LiveBench, HoldsJustItsStretchAndOneThatIsStillRunningIsSaved) {
    sandbox.write("play",
                  "set -e; test-swapper swap 7 1ms\n"
                  "ringside ctl bench stop 2>early || echo $? >>early\n"
                  "ringside ctl bench start; ringside ctl status >during\n"
                  "ringside ctl bench start 2>twice || echo $? >>twice\n"
                  "test-swapper swap 50 50ms; ringside ctl bench stop >paths 2>summary\n"
                  "ringside ctl status >after; test-swapper swap 9 1ms\n"
                  "ringside ctl bench toggle; test-swapper swap 20 1ms; exit 5");
    const Outcome outcome = sandbox.run("ringside report --history 1s --output-dir out -- sh play");
    ASSERT_EQ(outcome.status, 5) << outcome.err;
    EXPECT_THAT(sandbox.read("early"), testing::ContainsRegex("no benchmark is running.*\n1"));
    EXPECT_THAT(sandbox.read("twice"), testing::ContainsRegex("running already.*\n1"));
    EXPECT_EQ(Json::parse(sandbox.read("during"))["bench"]["running"], true);
    EXPECT_EQ(Json::parse(sandbox.read("after"))["bench"]["running"], false);
    EXPECT_THAT(sandbox.read("summary"), HasSubstr(" fps, "));

    const Json first = sandbox.run("cat $(tail -1 paths)").json();
    ASSERT_EQ(first["frames"].size(), 1U);
    EXPECT_EQ(first["frames"][0]["count"], 50);
    EXPECT_EQ(first["run"]["command"], (Json{"sh", "play"}));
    EXPECT_EQ(first["run"]["machine"]["kernel"], trim(sandbox.run("uname -r").out));
    EXPECT_EQ(sandbox.report("$(head -1 paths)"), first);

    const Json last = sandbox.run("rm $(cat paths); cat out/*.json").json();
    ASSERT_EQ(last["frames"].size(), 1U);
    EXPECT_EQ(last["frames"][0]["count"], 20);
    EXPECT_EQ(last["run"]["exit_status"], 5);
}

TEST_F(LiveBench, ARecordingKeepsItsWarmUpAndWhatWasLeftOut) {
    const Json live = sandbox.report("--warm-up 200ms --record run.data -- sleep 0.5");
    const Json whole = sandbox.report("--warm-up 0 run.data");
    EXPECT_EQ(window_of(whole) - window_of(live), 200'000'000);
    EXPECT_EQ(sandbox.report("run.data"), live);

    const Outcome brief = sandbox.run("ringside report --warm-up 1h -- sh -c 'exit 4'");
    EXPECT_EQ(brief.status, 4);
    EXPECT_THAT(brief.err, HasSubstr("shorten --warm-up"));
    EXPECT_EQ(sandbox.run("ringside report --warm-up 2s --duration 1s").status, 2);
}

TEST_F(LiveBench, AFlightRecorderRefusesOneButItsRecordingSaysWhatRan) {
    const Outcome outcome = sandbox.run(
        "ringside record --flight --channels sched -o run.data -- ringside ctl bench start");
    EXPECT_THAT(outcome.err, HasSubstr("without --flight"));
    EXPECT_EQ(sandbox.run("ls *.data").out, "run.data\n");
    EXPECT_EQ(sandbox.report("run.data")["run"]["command"],
              (Json{"ringside", "ctl", "bench", "start"}));
}

}  // namespace
}  // namespace ringside
