// These hold with and without rights.
#include <gmock/gmock.h>

#include <csignal>

#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

// Fewer tracepoints are quicker to close.
constexpr const char* kReport = "report --channels sched --format json ";

class Launcher : public testing::Test {
protected:
    Outcome run(const std::string& rest) {
        return sandbox.run(std::string{"ringside "} + kReport + rest);
    }

    Job start_beside(const std::string& script) {
        Job job = sandbox.start_ringside(fmt::format("{} -- sh -c '{}'", kReport, script));
        EXPECT_TRUE(eventually([&] { return sandbox.has("ready"); }));
        return job;
    }

    Sandbox sandbox;
};

TEST_F(Launcher, PassesOnTheCommandsStatus) {
    EXPECT_EQ(run("-- sh -c 'exit 42'").status, 42);
    EXPECT_EQ(run("-- sh -c 'kill -USR1 $$'").status, 128 + SIGUSR1);
    sandbox.write("script", "#!/no/such/interpreter\n");
    EXPECT_EQ(sandbox.run("chmod +x script; ringside report -- ./script").status, 127);
}

TEST_F(Launcher, TheReportSaysHowTheCommandEnded) {
    const Json ended = run("-- sh -c 'exit 42'").json()["run"];
    EXPECT_EQ(ended["command"], (Json{"sh", "-c", "exit 42"}));
    EXPECT_EQ(ended["exit_status"], 42);
    EXPECT_EQ(ended["signal"], nullptr);
    EXPECT_EQ(ended["left_running"], 0);
    sandbox.run("ringside record --channels sched -o run.data -- sh -c 'kill -USR1 $$'");
    EXPECT_THAT(sandbox.run("ringside report run.data").out,
                HasSubstr("killed by signal 10 (SIGUSR1)"));
    EXPECT_TRUE(run("--duration 100ms -- sleep 1").json()["run"]["exit_status"].is_null());
}

TEST_F(Launcher, TheWorkloadIsNamedAfterTheProgramThatWorksAndAnswersToBothNames) {
    for (const char* wrapper :
         {"env A=1 nice -n1", "timeout 20 taskset -c 0", "sh -c '\"$@\"; true' -"}) {
        const Json report = run(fmt::format("-- {} test-workload hot 400ms", wrapper)).json();
        EXPECT_EQ(find_by(report["domains"], "id", "workload")["name"], "test-workload") << wrapper;
    }
    for (const char* name : {"env", "test-workload"}) {
        const Json report =
            run(fmt::format("--active {} -- env test-workload hot 400ms", name)).json();
        EXPECT_EQ(find_by(report["domains"], "id", "workload")["name"], "test-workload") << name;
    }
}

TEST_F(Launcher, ChildrenThatOutliveTheCommandAreNamedAndCanBeFollowed) {
    const std::string command =
        "-- sh -c 'setsid sh -c \"touch ready; exec test-workload hot 800ms\" & until [ -e ready "
        "]; "
        "do sleep 0.05; done; sleep 0.1; rm ready; exit 5'";
    const Outcome left = run(command);
    EXPECT_THAT(left.err,
                testing::ContainsRegex("test-workload .* is still running; --follow-children"));
    EXPECT_EQ(left.json()["run"]["left_running"], 1);

    const Outcome followed = run("--follow-children " + command);
    EXPECT_EQ(followed.status, 5);
    EXPECT_EQ(followed.json()["run"]["left_running"], 0);
    EXPECT_GT(window_of(followed.json()), 800e6);
}

TEST_F(Launcher, OrphansThatEndAreReaped) {
    const Outcome outcome = run(
        "-- sh -c '(sh -c \"echo \\$\\$ >orphan\" &); until [ -s orphan ]; do sleep 0.02; done; "
        "timeout 20 sh -c \"while [ -e /proc/$(cat orphan) ]; do sleep 0.02; done\"'");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Launcher, KeepsTheCommandsOutputApartFromData) {
    const Outcome to_stdout = run("-- echo spoken");
    EXPECT_EQ(to_stdout.json()["schema"], 1);
    EXPECT_THAT(to_stdout.err, HasSubstr("spoken\n"));
    EXPECT_EQ(run("-o report.json -- cat <<< heard").out, "heard\n");
}

TEST_F(Launcher, GivesTheCommandWhatItWouldHaveHadAlone) {
    const std::string look =
        "sh -c 'grep -E \"^(Sig(Blk|Ign)|Cpus_allowed):\" /proc/self/status; "
        "ls /proc/self/fd; ulimit -Sn; cut -d\" \" -f5 /proc/self/stat; env | grep -v ^_='";
    const Outcome outcome =
        sandbox.run(fmt::format("ulimit -Sn 700; trap '' HUP; {0} > alone; ringside {1} -o "
                                "report.json -- {0} > beside; diff alone beside",
                                look, kReport));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(Launcher, TheCommandsOptionsAreItsOwnEvenWithNoSeparator) {
    const Outcome outcome = sandbox.run("ringside --channels sched -o report echo --help -o -- x");
    EXPECT_EQ(outcome.out, "--help -o -- x\n");
}

TEST_F(Launcher, MeasuresFromBeforeTheFirstInstruction) {
    NEEDS_TRACING();
    const Json report = run("-- sh -c '/bin/true; /bin/true'").json();
    int count = 0;
    for (const Json& thread : report["threads"]) {
        count += thread["name"] == "true" && thread["domain"] == "workload" && thread["cpu_ns"] > 0
                     ? 1
                     : 0;
    }
    EXPECT_EQ(count, 2);
    EXPECT_EQ(find_by(report["domains"], "kind", "workload")["name"], "true");
}

TEST_F(Launcher, CtrlCEndsBothAndTheReportIsFinished) {
    Job job = start_beside("touch ready; exec sleep 100");
    job.send_to_group(SIGINT);
    const Outcome outcome = job.wait();
    EXPECT_EQ(outcome.status, 128 + SIGINT);
    EXPECT_EQ(outcome.json()["schema"], 1);
}

TEST_F(Launcher, ACommandThatHandlesCtrlCChoosesItsStatus) {
    Job job = start_beside("trap \"exit 7\" INT; touch ready; while :; do sleep 0.05; done");
    job.send_to_group(SIGINT);
    EXPECT_EQ(job.wait().status, 7);
}

TEST_F(Launcher, ASignalToRingsideAloneTerminatesTheCommand) {
    for (const int signal : {SIGTERM, SIGINT}) {
        Job job = start_beside("touch ready; exec sleep 100");
        job.send(signal);
        EXPECT_EQ(job.wait().status, 128 + SIGTERM);
    }
}

TEST_F(Launcher, WithNoCommandASignalIsAnOrdinaryEnd) {
    Job job = sandbox.start_ringside(kReport);
    job.send(SIGINT);
    const Outcome outcome = job.wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_GT(window_of(outcome.json()), 0);
}

TEST_F(Launcher, DurationLeavesTheCommandRunningAndSaysSo) {
    Job job = sandbox.start(fmt::format("exec ringside {} --duration 300ms -- sleep 100", kReport));
    const Outcome outcome = job.wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("sleep is still running"));
    EXPECT_GE(window_of(outcome.json()), 300'000'000);
    EXPECT_EQ(kill(-job.pid(), 0), 0);
}

TEST_F(Launcher, TheCommandSurvivesAKilledRingside) {
    Job job = start_beside("touch ready; until [ -e go ]; do sleep 0.05; done; touch survived");
    job.send(SIGKILL);
    job.wait();
    sandbox.write("go", "");
    EXPECT_TRUE(eventually([&] { return sandbox.has("survived"); }));
}

TEST_F(Launcher, PidFollowsThreadsAndDescendantsAndEndsWithThem) {
    const Job target =
        sandbox.start("test-workload pair 60s & until [ -e go ]; do sleep 0.05; done; kill $!");
    Job job = sandbox.start_ringside(fmt::format("{} --pid {}", kReport, target.pid()));
    sandbox.run("sleep 0.6; touch go");
    const Outcome outcome = job.wait();
    EXPECT_EQ(outcome.status, 0);
    const Json thread = find_by(outcome.json()["threads"], "name", "in-user");
    EXPECT_EQ(thread["domain"], "workload");
    EXPECT_GT(thread["cpu_ns"], 0);
}

TEST_F(Launcher, WithNoDisplayTheHudLeavesAReportAndAPicture) {
    const Outcome outcome = sandbox.run("ringside --channels sched -- sh -c 'exit 3'");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("no display"));
    EXPECT_THAT(outcome.out, HasSubstr("DOMAIN"));
    EXPECT_EQ(sandbox.run("head -c 4 ringside-*.png").out, "\x89PNG");
}

}  // namespace
}  // namespace ringside
