// ringside against the kernel's own accounting, on this machine.
#include <gmock/gmock.h>

#include <csignal>

#include "base/system/files.h"
#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

// Ticks in which a hypervisor ran something else. schedstat leaves them out, and wall time cannot.
std::int64_t stolen_ticks() {
    const std::string stat = read_file("/proc/stat").value();
    return parse_number<std::int64_t>(split(stat, ' ').at(8)).value();
}

struct Measured {
    Json report;
    std::map<std::string, Json> truths;  // By the thread's name.
    std::string messages;
};

class Accuracy : public testing::Test {
protected:
    void SetUp() override { NEEDS_TRACING(); }

    // A run from which the hypervisor stole more than 20 ms has no truth, and is made again. Such
    // spells can last for a minute.
    Outcome run_without_steal(const std::string& line) {
        Outcome outcome;
        for (const Timestamp end = monotonic_now() + 90s; monotonic_now() < end;) {
            const std::int64_t before = stolen_ticks();
            outcome = sandbox.run(line);
            if (stolen_ticks() - before <= 2) {
                break;
            }
        }
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome;
    }

    Measured measure(const std::string& prefix, const std::string& load) {
        const Outcome outcome = run_without_steal(fmt::format(
            "{}ringside report --format json -o report.json -- test-workload {}", prefix, load));
        Measured measured{Json::parse(sandbox.read("report.json")), {}, outcome.err};
        for (const std::string_view line : split(outcome.out, '\n')) {
            measured.truths[Json::parse(line)["name"]] = Json::parse(line);
        }
        return measured;
    }

    Sandbox sandbox;
};

void expect_schedstat(const Measured& measured) {
    ASSERT_EQ(measured.truths.size(), 2U);
    for (const auto& [name, truth] : measured.truths) {
        const Json thread = find_by(measured.report["threads"], "tid", truth["tid"]);
        EXPECT_EQ(thread["name"], name);
        EXPECT_EQ(thread["domain"], "workload");
        expect_within(thread["cpu_ns"], truth["run"], 2, name + " ran");
        expect_within(thread["wait_ns"], truth["wait"], 2, name + " waited");
    }
    expect_modes_fill_window(measured.report);
}

void expect_right_modes(const Json& report) {
    for (const std::string mode : {"user", "kernel"}) {
        const Json thread = find_by(report["threads"], "name", "in-" + mode);
        EXPECT_GT(thread["modes_ns"].value(mode, 0.0), 0.95 * thread["cpu_ns"].get<double>())
            << thread;
    }
}

TEST_F(Accuracy, TwoThreadsOnOneCpuMatchTheirSchedstat) {
    const Measured measured = measure("", "pair 3s");
    expect_schedstat(measured);
    expect_right_modes(measured.report);
    const Json& user = measured.truths.at("in-user");
    const Json cpu = find_by(measured.report["cpus"], "cpu", user["cpu"])["modes_ns"];
    EXPECT_GT(cpu["user"], 0.9 * user["run"].get<double>());
    EXPECT_GT(cpu["kernel"], 0.9 * measured.truths.at("in-kernel")["run"].get<double>());
    EXPECT_GT(cpu["irq"], 0);
    EXPECT_EQ(measured.report["health"]["lost"], 0);
}

TEST_F(Accuracy, WaitsAfterWakeupsMatchSchedstat) {
    expect_schedstat(measure("", "naps 3s"));
}

TEST_F(Accuracy, BesideAStormOfSwitchesNothingIsLostAndRunTimeIsGetrusages) {
    const Json report =
        run_without_steal(
            fmt::format("ringside report --format json -- time -o usage -f '%U %S' {} --timeout 4",
                        storm_of_switches()))
            .json();
    EXPECT_EQ(report["health"]["lost"], 0);
    EXPECT_EQ(report["health"]["gaps"], Json::array());
    const std::string usage = sandbox.read("usage");
    const auto [user, system] = split_once(usage, ' ');
    expect_within(find_by(report["domains"], "id", "workload")["cpu_ns"],
                  1e9 * (parse_decimal(user).value() + parse_decimal(system).value()), 3,
                  "stress-ng ran");
}

// About 2 us of each run are run time to the kernel, and wait to ringside.
TEST_F(Accuracy, BriefRunsLoseAFewMicrosecondsEachToTheirWaits) {
    const Measured measured = measure("", "brief 3s");
    const Json& truth = measured.truths.at("brief");
    const Json thread = find_by(measured.report["threads"], "tid", truth["tid"]);
    expect_within(thread["cpu_ns"], truth["run"], 20, "brief ran");
    expect_within(thread["cpu_ns"].get<double>() + thread["wait_ns"].get<double>(),
                  truth["run"].get<double>() + truth["wait"].get<double>(), 10,
                  "brief ran and waited");
}

TEST_F(Accuracy, WithoutRightsThreadsTooShortForASampleAreUnsplit) {
    NEEDS_PERF_FOR_USERS();
    const Json workload =
        find_by(measure(sandbox.as_nobody(), "short 1000").report["domains"], "id", "workload");
    const double run = workload["cpu_ns"];
    EXPECT_GT(run, 0.5e9);
    EXPECT_LT(workload["modes_ns"].value("kernel", 0.0), 0.15 * run) << workload["modes_ns"];
}

TEST_F(Accuracy, DuringAPauseASharesWholeIsTheKnownTime) {
    const Job load = sandbox.start("exec test-workload hot 60s");
    Job ringside = sandbox.start_ringside("report --format json --record run.data");
    sandbox.run(
        "sleep 0.7; ringside ctl pause sched; sleep 2; ringside ctl resume sched; sleep 0.7; "
        "ringside ctl quit");
    const Json report = ringside.wait().json();
    const Json spinner = find_by(report["domains"], "name", "test-workload");
    EXPECT_LT(spinner.value("known_ns", INT64_MAX), window_of(report) - 1'900'000'000);
    EXPECT_GT(spinner["cpu_ns"], 0.8 * spinner.value("known_ns", 1e18));
    EXPECT_THAT(sandbox.run("ringside report run.data").out,
                testing::AllOf(testing::ContainsRegex("test-workload +process +([89].|100)\\..%"),
                               HasSubstr("share of the known time")));
}

TEST_F(Accuracy, InATimeNamespaceItRefusesAndACommandInOneHasItsFrames) {
    const Outcome inside =
        sandbox.run("unshare --time --monotonic 1000 --fork ringside report -- touch started");
    EXPECT_EQ(inside.status, 1);
    EXPECT_THAT(inside.err, HasSubstr("time namespace"));
    EXPECT_FALSE(sandbox.has("started"));

    const Json report = sandbox.report(
        "--frames shim -- unshare --time --monotonic 1000 --fork test-swapper swap 50 10ms");
    ASSERT_EQ(report["frames"].size(), 1U);
    EXPECT_EQ(report["frames"][0]["count"], 50);
}

TEST_F(Accuracy, WhereTheHostsCgroupsAreOutOfSightAnIdleCpuIsNoCulprit) {
    const std::string report = "ringside report --format json -- test-workload brief 0.5s";
    const Json open = sandbox.run(report).json();
    const Json hidden =
        sandbox.run(fmt::format("unshare --mount sh -c 'umount -R /sys/fs/cgroup; {}'", report))
            .json();
    const auto holders = [](const Json& of) {
        return find_by(of["domains"], "id", "workload")["delayed_by"].dump();
    };
    EXPECT_THAT(holders(open), HasSubstr("idle"));
    EXPECT_THAT(holders(hidden),
                testing::AllOf(HasSubstr("unknown"), testing::Not(HasSubstr("idle"))));
    EXPECT_THAT(find_by(hidden["health"]["sources"], "name", "quotas").dump(),
                HasSubstr("mount the host's /sys/fs/cgroup"));
}

TEST_F(Accuracy, InAPidNamespaceThreadsGoByTheirIdsThere) {
    expect_schedstat(measure("unshare --pid --fork --mount-proc ", "pair 2s"));
}

TEST_F(Accuracy, WithoutRightsTheCommandIsStillFollowedAndTheRestComesFromProc) {
    NEEDS_PERF_FOR_USERS();
    const Job bystander = sandbox.start(
        "cp /bin/bash bystander; exec taskset -c 0 ./bystander -c 'while :; do :; done'");
    const Measured measured = measure(sandbox.as_nobody(), "pair 3s");
    expect_schedstat(measured);
    expect_right_modes(measured.report);
    EXPECT_THAT(measured.messages, HasSubstr("sudo"));
    EXPECT_EQ(find_by(measured.report["health"]["sources"], "name", "sched")["state"],
              "unavailable");
    EXPECT_GT(find_by(measured.report["domains"], "name", "bystander")["cpu_ns"], 0);
}

TEST_F(Accuracy, LittleLockedMemoryShrinksTheRings) {
    const Json report = sandbox
                            .run(
                                "ulimit -l 0; setpriv --bounding-set=-ipc_lock ringside report "
                                "--format json -- true")
                            .json();
    const Json source = find_by(report["health"]["sources"], "name", "sched");
    EXPECT_EQ(source["state"], "on");
    if (read_number("/proc/sys/kernel/perf_event_paranoid") >= 0) {
        EXPECT_THAT(source["reason"].get<std::string>(), HasSubstr("shrunk"));
    }
}

TEST_F(Accuracy, AStoppedRingsideCountsItsLossAndLeavesItUnknown) {
    Job ringside = sandbox.start_ringside("report --format json");
    ringside.send(SIGSTOP);
    const Outcome load = sandbox.run("test-workload ping 100000 & sleep 10; wait");
    ringside.send(SIGCONT);
    sandbox.run("ringside ctl quit");
    const Json report = ringside.wait().json();
    const Json truth = Json::parse(split(load.out, '\n').at(0));
    EXPECT_GT(report["health"]["lost"], 100000);
    EXPECT_EQ(find_by(report["health"]["gaps"], "cpu", truth["cpu"])["reason"], "lost");
    EXPECT_GT(find_by(report["cpus"], "cpu", truth["cpu"])["modes_ns"]["unknown"], truth["run"]);
    EXPECT_LT(find_by(report["threads"], "tid", truth["tid"])["cpu_ns"], truth["run"]);
    expect_modes_fill_window(report);
}

TEST_F(Accuracy, TracefsIsReachedWithoutChangingTheMounts) {
    const Outcome outcome = sandbox.run(
        "unshare --mount bash -ec 'umount -a -t tracefs; cat /proc/self/mounts > before; "
        "ringside report --format json -- cp /proc/self/mounts during; cmp before during; cmp "
        "before /proc/self/mounts'");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(find_by(outcome.json()["health"]["sources"], "name", "sched")["state"], "on");
}

}  // namespace
}  // namespace ringside
