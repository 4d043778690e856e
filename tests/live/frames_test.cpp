// Stutters against a workload's own account of them, and what can be done about frames.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/environment.h"
#include "tests/support/stall_truth.h"

namespace ringside {
namespace {

using testing::HasSubstr;

class Frames : public testing::Test {
protected:
    void SetUp() override { NEEDS_TRACING(); }

    Sandbox sandbox;
};

TEST_F(Frames, PlantedStallsAreExplainedAlikeLiveAndInAReplay) {
    const Json report = sandbox.report(
        "--record run.data -- sh -c 'exec test-stalls 1 200 "
        "cpu,sleep,hog,lock,relay,hog-on-holder,sync,faults >truth'");
    auto examples = expect_stalls_explained(report, sandbox.read("truth"));
    EXPECT_EQ(report["frames"][0]["count"], 60 + 199 * 5 + 200);
    EXPECT_THAT(examples["cpu"]["function"].dump(), HasSubstr("planted_slow_function"));
    EXPECT_THAT(examples["relay"]["explanation"].dump(),
                HasSubstr("test-stalls waited for its child process server, which ran"));
    EXPECT_EQ(examples["relay"]["chain"][1]["name"], "relay");
    EXPECT_THAT(examples["hog-on-holder"]["explanation"].dump(),
                testing::ContainsRegex("waited for victim, which waited .* for a CPU held by hog"));
    EXPECT_GT(examples["faults"]["page_faults"], 0);
    EXPECT_EQ(examples["sync"]["page_faults"], 0);
    EXPECT_EQ(sandbox.report("run.data")["frames"], report["frames"]);
}

TEST_F(Frames, WithoutWakeupsTheCauseIsUnknownAndNoOneIsNamed) {
    const Json report = sandbox.report("--channels frames -- test-stalls 1 3 lock");
    const Json stutter = report["frames"][0]["stutters"].back();
    EXPECT_EQ(stutter["cause"], "unknown");
    EXPECT_TRUE(stutter["culprit"].is_null());
    EXPECT_THAT(stutter["explanation"].dump(), HasSubstr("channel sched"));
}

TEST_F(Frames, ALineToTheFifoEndsAStepOfWhoeverWroteIt) {
    sandbox.write("train",
                  "exec 3>$RINGSIDE_FIFO; for step in $(seq 20); do [ $step = 15 ] && "
                  "test-workload hot 200ms; sleep 0.02; echo step $step >&3; done");
    const Json steps =
        sandbox.report("--frame-fifo steps -- sh -c 'bash train; true'")["frames"].at(0);
    EXPECT_EQ(std::tie(steps["source"], steps["count"], steps["name"]),
              std::tuple("fifo", 20, "bash"));
    EXPECT_THAT(steps["stutters"].dump(),
                HasSubstr("bash waited for its child process test-workload"));
    EXPECT_TRUE(eventually([&] { return !sandbox.has("steps"); }));
}

TEST_F(Frames, EachWriterToTheFifoHasItsOwnStepsAndQueuedLinesHaveNoLength) {
    sandbox.write("rank",
                  "for step in $(seq 20); do sleep 0.02; echo; done >$RINGSIDE_FIFO; sleep 0.2");
    const Json ranks = sandbox.report(
        "--frame-fifo steps -- sh -c 'bash rank & sleep 0.01; bash rank; wait'")["frames"];
    EXPECT_EQ(ranks.size(), 2U);
    const Json burst =
        sandbox.report("--frame-fifo burst -- sh -c 'seq 100 >$RINGSIDE_FIFO'")["frames"].at(0);
    EXPECT_EQ(burst["count"], 100);
    EXPECT_TRUE(burst["avg_fps"].is_null());
}

TEST_F(Frames, AWriterToTheFifoOutlivesRingside) {
    sandbox.write("train",
                  "exec 3>$RINGSIDE_FIFO; touch ready; until [ -e go ]; do sleep 0.02; done; seq "
                  "100000 >&3 && touch survived");
    Job job = sandbox.start_ringside("report --frame-fifo steps -- sh train");
    ASSERT_TRUE(eventually([&] { return sandbox.has("ready"); }));
    job.send(SIGKILL);
    job.wait();
    sandbox.write("go", "");
    EXPECT_TRUE(eventually([&] { return sandbox.has("survived"); }));
}

TEST_F(Frames, ATriggerSavesTheTimeAroundAnEventAsOftenAsAllowed) {
    sandbox.run(
        "ringside report --trigger 'frame>19ms' --before 1s --after 100ms --cooldown 1s "
        "--max-dumps 2 --output-dir frames -- test-stalls 2 45 hog");
    sandbox.run(
        "ringside report --trigger 'wait[workload]>15ms' --output-dir waits -- test-stalls 2 1 "
        "hog");
    EXPECT_EQ(
        sandbox.run("ls frames/*.data | wc -l; ls frames/*.png | wc -l; ls waits | wc -l").out,
        "2\n2\n2\n");
    EXPECT_THAT(sandbox.report("$(ls -t frames/*.data | head -1)")["frames"].dump(),
                HasSubstr("held by hog"));
}

TEST_F(Frames, AConditionGivesStatusThreeAndALogHasEveryFrame) {
    sandbox.run("ringside record -o run.data -- test-stalls 3 4 sleep");
    EXPECT_EQ(sandbox.run("ringside report --fail-if 'p99_ms > 19' run.data").status, 3);
    EXPECT_EQ(
        sandbox.run("ringside report --fail-if 'max_ms>5000 or stutters>=1 and avg_fps<1' run.data")
            .status,
        0);
    EXPECT_EQ(sandbox.run("ringside report --fail-if 'p99_ms>19' -- true").status, 1)
        << "no frames is no pass";
    EXPECT_EQ(sandbox.run("ringside report --fail-if p99>1 run.data").status, 2);

    const std::string log = sandbox.run("ringside export --format mangohud -o - run.data").out;
    const auto rows = split(log, '\n');
    const Json frames = sandbox.report("run.data")["frames"][0];
    ASSERT_EQ(rows.size(), 3 + frames["count"].get<std::size_t>() - 1);
    std::vector<double> times;
    for (const std::string_view row : std::span{rows}.subspan(3)) {
        EXPECT_EQ(std::ranges::count(row, ','), std::ranges::count(rows[2], ','));
        times.push_back(parse_decimal(split(row, ',').at(1)).value());
    }
    expect_within(frames["p99_ms"], std::ranges::max(times), 0.1, "p99 of fewer than 100 frames");
}

}  // namespace
}  // namespace ringside
