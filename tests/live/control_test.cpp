#include <gmock/gmock.h>

#include <csignal>

#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

class Control : public testing::Test {
protected:
    Outcome ctl(const std::string& words) { return sandbox.run("ringside ctl " + words); }

    Sandbox sandbox;
};

TEST_F(Control, StatusFollowsEachAction) {
    Job job = sandbox.start_ringside("report --channels sched --panels modes,7");
    Json status = ctl("status").json();
    EXPECT_EQ(status["panels"], Json::parse(R"({"frames": false, "modes": true, "domains": false,
        "engines": false, "counters": false, "profile": false, "health": true, "system": false})"));
    for (const auto& [words, key, value] : std::vector<std::tuple<std::string, std::string, bool>>{
             {"hide", "/visible", false},
             {"toggle", "/visible", true},
             {"show engines", "/panels/engines", true},
             {"show engines", "/panels/engines", true},
             {"toggle 2", "/panels/modes", false},
             {"freeze", "/frozen", true},
             {"unfreeze", "/frozen", false},
             {"keys", "/keys", true}}) {
        EXPECT_EQ(ctl(words).status, 0) << words;
        status[Json::json_pointer{key}] = value;
        EXPECT_EQ(ctl("status").json(), status) << words;
    }
    EXPECT_EQ(ctl("quit").status, 0);
    EXPECT_EQ(job.wait().status, 0);
    EXPECT_EQ(sandbox.run("ls $XDG_RUNTIME_DIR/ringside").out, "");
}

TEST_F(Control, ScreenshotsAreWholeAndNeverOverwrite) {
    Job job = sandbox.start_ringside("report --channels sched --output-dir shots");
    sandbox.run("mkdir elsewhere");
    for (const std::string expected : {"elsewhere/a.png", "elsewhere/a-2.png"}) {
        EXPECT_EQ(sandbox.run("cd elsewhere; ringside ctl screenshot a.png").out,
                  sandbox.path(expected) + "\n");
        EXPECT_TRUE(sandbox.read(expected).ends_with("IEND\xae\x42\x60\x82"));
    }
    job.send(SIGUSR1);
    EXPECT_TRUE(eventually([&] { return sandbox.run("ls shots/*.png").status == 0; }));
    const Outcome refused = ctl("screenshot absent/a.png");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("absent/a.png"));
}

TEST_F(Control, OfTwoInstancesOneMustBeNamedAndAKilledOneIsForgotten) {
    Job first = sandbox.start_ringside("report --channels sched");
    Job second = sandbox.start_ringside("report --channels sched");
    EXPECT_THAT(ctl("status").err, HasSubstr("--instance"));
    first.send(SIGKILL);
    first.wait();
    EXPECT_EQ(ctl("status").json()["pid"], second.pid());
}

TEST_F(Control, APauseIsAGapAndNeitherIdleNorLoss) {
    NEEDS_TRACING();
    Job job = sandbox.start_ringside("report --channels sched,samples --format json");
    EXPECT_EQ(ctl("pause sched").status, 0);
    EXPECT_EQ(ctl("status").json()["channels"]["sched"], "paused");
    sandbox.run(
        "test-workload ping 50000; ringside ctl resume sched; ringside ctl mark level  two; sleep "
        "0.2");
    EXPECT_THAT(ctl("pause irq").err, HasSubstr("not open"));
    ctl("quit");
    const Json report = job.wait().json();
    EXPECT_EQ(report["health"]["lost"], 0);
    ASSERT_EQ(report["health"]["gaps"].size(), report["cpus"].size());
    for (const Json& gap : report["health"]["gaps"]) {
        EXPECT_EQ(gap["reason"], "paused");
        EXPECT_GE(find_by(report["cpus"], "cpu", gap["cpu"])["modes_ns"]["unknown"],
                  gap["end_ns"].get<std::int64_t>() - gap["start_ns"].get<std::int64_t>());
        EXPECT_GT(find_by(report["marks"], "text", "level two")["time_ns"], gap["end_ns"]);
    }
}

TEST_F(Control, IntervalsGoOnUntilTheReaderLeaves) {
    const Outcome outcome = sandbox.run(
        "ringside report --channels sched --interval 300ms --format csv | awk '{ print } "
        "/,schema,/ && ++reports == 3 { exit }'");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(outcome.out.starts_with("time_ns,section,id,metric,value\n"));
    EXPECT_EQ(outcome.out.rfind("time_ns,section"), 0U);
}

TEST_F(Control, OnATerminalIntervalsRefreshInPlace) {
    const Outcome outcome = sandbox.run(
        "script -qec 'ringside report --channels sched --interval 200ms --duration 1s' /dev/null");
    EXPECT_THAT(outcome.out, HasSubstr("\x1b[Hringside"));
    for (const char* heading : {"CPU MODES", "DOMAINS", "ENGINES"}) {
        EXPECT_THAT(outcome.out, HasSubstr(heading));
    }
}

}  // namespace
}  // namespace ringside
