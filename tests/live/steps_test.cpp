// Steps, zones and plots against programs' own accounts of them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "base/system/files.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;
using StepCounts = std::map<std::string, int>;

constexpr const char* kAllSteps =
    "--step handle_request --step library_step --step shop::descend "
    "--step usdt:shop:query__start,query__done";

// Of `test-steps serve`, with so many requests on all its threads.
StepCounts counts_for(int requests) {
    return {{"handle_request", requests + 3},
            {"library_step", requests},
            {"shop::descend", 3 * requests},
            {"shop:query__start,query__done", requests}};
}

StepCounts step_counts_in(const Json& report) {
    StepCounts counts;
    for (const Json& stream : report["frames"]) {
        EXPECT_EQ(stream["source"], "step");
        counts[stream["step"]] += stream["count"].get<int>();
    }
    return counts;
}

// Each lies between the times that its caller took, and around those that it took itself.
std::vector<Json> find_slow_requests(const Json& report, const std::string& truth) {
    const Json stream = find_by(report["frames"], "step", "handle_request");
    std::vector<Json> found;
    std::istringstream lines{truth};
    for (std::int64_t before = 0, first = 0, last = 0, after = 0;
         lines >> before >> first >> last >> after;) {
        for (const Json& stutter : stream["stutters"]) {
            const std::int64_t start = stutter["start_ns"];
            const std::int64_t end = start + stutter["duration_ns"].get<std::int64_t>();
            if (before <= start && start <= first && last <= end && end <= after) {
                found.push_back(stutter);
            }
        }
    }
    return found;
}

class LiveSteps : public testing::Test {
protected:
    // With copies of its own, no other test's probes are in the program.
    void SetUp() override {
        NEEDS_TRACING();
        SKIP_UNLESS(exists("/sys/bus/event_source/devices/uprobe"), "needs uprobes");
        const auto copy = fmt::format("cp {0}/test-steps {0}/libtest-steps.so .", build_folder());
        ASSERT_EQ(sandbox.run(copy).status, 0);
    }

    // It uses the same files, and is no part of the workload.
    Job start_bystander() {
        Job job = sandbox.start("mkdir aside; cd aside; exec ../test-steps serve 1 1 never");
        EXPECT_TRUE(eventually([&] { return sandbox.has("aside/ready"); }));
        return job;
    }

    Sandbox sandbox;
};

TEST_F(LiveSteps, EachCallIsCountedAndSlowOnesAreExplainedAlikeInAReplay) {
    const Json report = sandbox.report(fmt::format(
        "{} --record run.data -- sh -c './test-steps serve 3 200 >truth; true'", kAllSteps));
    EXPECT_EQ(step_counts_in(report), counts_for(600));
    const std::vector<Json> slow = find_slow_requests(report, sandbox.read("truth"));
    EXPECT_EQ(slow.size(), 3U);
    EXPECT_THAT(Json(slow).dump(), HasSubstr(R"("cause":"sleep")"));
    const Json requests = find_by(report["frames"], "step", "handle_request");
    EXPECT_GE(requests["max_ms"], 99.9);
    EXPECT_TRUE(requests["avg_fps"].is_null() && requests["low_1_fps"].is_null());
    EXPECT_EQ(sandbox.report("run.data")["frames"], report["frames"]);
    EXPECT_THAT(sandbox.run("ringside report run.data").out,
                testing::ContainsRegex("handle_request +test-steps +603 "));
}

TEST_F(LiveSteps, AProcessWithFilesOfItsOwnIsProbedThroughItsMappings) {
    const Job service = sandbox.start(
        "mkdir inner; exec unshare --mount sh -c 'mount -t tmpfs none inner; cp *test-steps* "
        "inner; "
        "exec inner/test-steps serve 2 100 go >truth'");
    ASSERT_TRUE(eventually([&] { return sandbox.has("ready"); }));
    ASSERT_FALSE(sandbox.has("inner/test-steps"));
    Job job = sandbox.start_ringside(fmt::format(
        "report --format json --pid {} --step handle_request --step libtest-steps:library_step",
        service.pid()));
    sandbox.write("go", "");
    const Json report = job.wait().json();
    EXPECT_EQ(step_counts_in(report), (StepCounts{{"handle_request", 203}, {"library_step", 200}}));
    EXPECT_EQ(find_slow_requests(report, sandbox.read("truth")).size(), 3U);
}

TEST_F(LiveSteps, AnotherUserOfTheFileGetsNoProbeAndANewThreadIsFollowed) {
    const Job bystander = start_bystander();
    const std::string changed_code = fmt::format(
        "grep -A12 'r-xp.*/test-steps' /proc/{}/smaps | grep ^Anonymous:", bystander.pid());
    Job job = sandbox.start_ringside(
        "report --format json --interval 100ms -o reports --step handle_request -- ./test-steps "
        "serve 1 100 go");
    ASSERT_TRUE(eventually([&] { return sandbox.read("reports").contains("a new thread"); }));
    EXPECT_THAT(sandbox.run(changed_code).out, HasSubstr(" 0 kB"));
    sandbox.write("go", "");
    job.wait();
    int calls = 0;
    std::istringstream reports{sandbox.read("reports")};
    for (std::string line; std::getline(reports, line);) {
        calls += step_counts_in(Json::parse(line))["handle_request"];
    }
    EXPECT_EQ(calls, 103);
}

TEST_F(LiveSteps, FiftyThousandCallsASecondAreAllCountedOrTheLossIsSaid) {
    const Json report =
        sandbox.report("--channels frames --step handle_request -- ./test-steps flood 30000");
    const Json& requests = report["frames"].at(0);
    EXPECT_TRUE(requests["count"] == 30'000 || requests["has_gaps"] == true) << requests["count"];
    EXPECT_LE(requests["count"], 30'000);
}

TEST_F(LiveSteps, CallsThatComeWhileRingsideIsStoppedAreToldAsLostAndNoneIsMadeUp) {
    const Json report = sandbox.report(
        "--channels frames --step handle_request -- sh -c 'kill -STOP $PPID; taskset -c 0 "
        "./test-steps flood 50000 >stopped; kill -CONT $PPID'");
    const Json& requests = report["frames"].at(0);
    EXPECT_LT(requests["count"], 50'000);
    EXPECT_EQ(requests["has_gaps"], true);
    EXPECT_GT(report["health"]["lost"], 0);
    EXPECT_LE(requests["max_ms"], std::stod(sandbox.read("stopped")) / 1e6 * 1.001 + 0.001);
}

TEST_F(LiveSteps, WhatIsNotFoundIsSaidAndTheCommandIsNotRun) {
    const auto complaint = [&](const std::string& step) {
        const Outcome outcome =
            sandbox.run(fmt::format("ringside report --step {} -- ./test-steps serve 1 1", step));
        EXPECT_NE(outcome.status, 0) << step;
        return outcome.err;
    };
    EXPECT_THAT(complaint("handle"), HasSubstr("no function handle in ./test-steps"));
    EXPECT_THAT(complaint("./absent:handle"), HasSubstr("cannot read ./absent"));
    EXPECT_THAT(complaint("usdt:shop:query__start,finish"), HasSubstr("shop:query__done"));
    EXPECT_THAT(complaint("usdt:shop:query__start"), HasSubstr("usdt:PROVIDER:BEGIN,END"));
    EXPECT_THAT(sandbox.run("ringside report --step main").err, HasSubstr("COMMAND or --pid"));
    EXPECT_FALSE(sandbox.has("ready"));
}

// Like a process that has just ended, a thread of the kernel's has no mappings.
TEST_F(LiveSteps, AProcessWithNoCodeIsNotTakenForAMissingLibrary) {
    if (read_line("/proc/2/comm") != "kthreadd") {
        GTEST_SKIP() << "the kernel's threads are out of sight";
    }
    const Outcome outcome =
        sandbox.run("ringside report --step libc.so.6:fdatasync --duration 1s --pid 2");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("no code of process 2 can be read"));
}

constexpr const char* kZonedProgram = R"(
#include <stdio.h>
#include <sys/wait.h>
#include "ringside.h"
void in_other_file(void);
int main(void) {
    int frame;
    errno = 77;
    for (frame = 0; frame < 50; ++frame) {
        ringside_zone zone = ringside_zone_begin("a zone whose name fills several slots");
        in_other_file();
        ringside_zone_end(zone);
        ringside_plot("queue", frame - 10);
        ringside_frame();
    }
    printf("%d\n", errno);
    fflush(stdout);
    if (fork() == 0) {
        in_other_file();
        return 0;
    }
    return wait(NULL) < 0;
}
)";

constexpr const char* kZonedOtherFile = R"(
#include "ringside.h"
extern "C" void in_other_file() {
    RINGSIDE_ZONE("\033[31m=inner\377");
    poll(nullptr, 0, 1);
}
)";

TEST(LiveZones, TheHeaderIsStrictCAndCppAndWorksWithAndWithoutRingside) {
    Sandbox sandbox;
    sandbox.write("main.c", kZonedProgram);
    sandbox.write("other.cpp", kZonedOtherFile);
    const Outcome built = sandbox.run(
        "flags=\"-I$SOURCE/inject -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror\"; "
        "c++ -std=c++11 -Wold-style-cast -fno-exceptions $flags -c other.cpp && "
        "cc -std=c99 $flags main.c other.o -o zoned");
    ASSERT_EQ(built.status, 0) << built.err;
    EXPECT_EQ(sandbox.run("./zoned").out, "77\n");

    const Json report = sandbox.report("--record run.data -- sh -c './zoned >errno'");
    EXPECT_EQ(sandbox.read("errno"), "77\n");
    const Json outer = find_by(report["zones"], "name", "a zone whose name fills several slots");
    const Json inner = find_by(report["zones"], "name", "\033[31m=inner\uFFFD");
    EXPECT_EQ(std::tie(outer["count"], inner["count"]), std::tuple(50, 51));
    EXPECT_GE(outer["total_ns"], 50'000'000);
    EXPECT_LE(outer["total_ns"], window_of(report));
    EXPECT_EQ(report["plots"],
              Json::parse(R"([{"name":"queue","count":50,"min":-10,"mean":14.5,"max":39}])"));
    EXPECT_EQ(find_by(report["frames"], "source", "program")["count"], 50);
    EXPECT_EQ(sandbox.report("run.data")["zones"], report["zones"]);
    for (const char* form : {"report", "report --format csv", "export -o -"}) {
        const std::string text = sandbox.run(fmt::format("ringside {} run.data", form)).out;
        EXPECT_TRUE(text.contains("=inner") && !text.contains('\033')) << form;
    }
}

TEST(LiveZones, LinesToTheFifoAreZonesAndPlotsAndAnyOtherEndsAFrame) {
    Sandbox sandbox;
    sandbox.write("lines",
                  "@zone load batch 2ms\n@plot loss 1e-1\nzone 3\n@zone load batch 0.003\n"
                  "@plot loss 0.3\n@plot loss nan\n\n");
    const Json report =
        sandbox.report("--frame-fifo steps -- sh -c 'sleep 0.01; cat lines >$RINGSIDE_FIFO'");
    EXPECT_EQ(
        report["zones"],
        Json::parse(R"([{"name":"load batch","count":2,"total_ns":5000000,"max_ns":3000000}])"));
    EXPECT_EQ(report["plots"],
              Json::parse(R"([{"name":"loss","count":2,"min":0.1,"mean":0.2,"max":0.3}])"));
    int frames = 0;
    for (const Json& stream : report["frames"]) {
        frames += stream["source"] == "fifo" ? stream["count"].get<int>() : 0;
    }
    EXPECT_EQ(frames, 3);
}

}  // namespace
}  // namespace ringside
