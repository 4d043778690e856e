#include <gmock/gmock.h>

#include <csignal>

#include "base/bytes.h"
#include "base/system/files.h"
#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"
#include "timeline/sched/prefetcher.h"

namespace ringside {
namespace {

using testing::HasSubstr;

class Record : public testing::Test {
protected:
    void SetUp() override { NEEDS_TRACING(); }

    // What stock perf prints of a recording, passed through a filter.
    std::string perf_script(const std::string& file, const std::string& options,
                            const std::string& filter) {
        const Outcome outcome =
            sandbox.run(fmt::format("perf script -i {} {} | {}", file, options, filter));
        EXPECT_EQ(outcome.err, "");
        return std::string{trim(outcome.out)};
    }

    // The same for NAME:TID of each thread that perf sees switched out. perf prints a switch in
    // one of two forms, depending on whether it finds libtraceevent's plugins.
    std::string switched_out(const std::string& file, const std::string& filter) {
        return perf_script(
            file, "",
            "sed -nE -e 's/.*sched_switch: prev_comm=(.*) prev_pid=([0-9]+) .*/\\1:\\2/p' "
            "-e 's/.*sched_switch: (.*:[0-9]+) \\[-?[0-9]+] [^ ]+ ==> .*/\\1/p' | " +
                filter);
    }

    Sandbox sandbox;
};

TEST_F(Record, ReplayedEqualsLiveAndPerfCountsTheSameSwitches) {
    for (const std::string option : {"", "--zstd"}) {
        const Json live = sandbox.report(option + " --record run.data -- test-workload ping 3000");
        EXPECT_TRUE(sandbox.report("run.data") == live) << option;
        const Json ping = find_by(live["threads"], "name", "ping");
        EXPECT_GE(ping["switches"], 2000);
        EXPECT_EQ(switched_out("run.data", fmt::format("grep -c ':{}$'", ping["tid"].dump())),
                  ping["switches"].dump());
    }
}

TEST_F(Record, AmongThousandsOfThreadsNoSwitchIsLeftBehind) {
    const Json live =
        sandbox.report(fmt::format("--channels sched --record run.data -- test-workload crowd {}",
                                   Prefetcher::kFewestThreads + 500));
    EXPECT_TRUE(sandbox.report("run.data") == live);
    // The main thread has another name at first.
    const Json pid = find_by(live["threads"], "domain", "workload")["pid"];
    std::int64_t switches = 0;
    for (const Json& thread : live["threads"]) {
        switches += thread["pid"] == pid && thread["tid"] != pid
                        ? thread["switches"].get<std::int64_t>()
                        : 0;
    }
    EXPECT_GT(switches, 3 * Prefetcher::kFewestThreads);
    EXPECT_EQ(
        switched_out("run.data", fmt::format("grep ^test-workload: | grep -vc ':{}$'", pid.dump())),
        std::to_string(switches));
}

TEST_F(Record, WithoutRightsReplayedEqualsLiveToo) {
    sandbox.run("cp $(which ringside test-workload) . && chmod 777 .");
    const Outcome live = sandbox.run(
        "setpriv --reuid=65534 --regid=65534 --clear-groups ./ringside report "
        "--format json --record run.data -- ./test-workload pair 0.6s");
    EXPECT_TRUE(sandbox.report("run.data") == live.json());
}

TEST_F(Record, WithoutRightsAnotherUsersHomeIsNoObstacle) {
    sandbox.run("cp $(which ringside) . && chmod 777 . && mkdir -m 700 home");
    const Outcome outcome = sandbox.run(
        "setpriv --reuid=65534 --regid=65534 --clear-groups env -u XDG_CONFIG_HOME HOME=$PWD/home "
        "./ringside record -o run.data -- true");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(sandbox.has("run.data"));
}

TEST_F(Record, AgreesWithPerfsOwnRecordingOfTheSameLoad) {
    const Outcome outcome = sandbox.run(
        isolated("perf record -q -a -B -N -k mono -m 1024 -e sched:sched_switch,sched:sched_waking "
                 "-o perf.data -- "
                 "ringside record --channels sched -o own.data -- test-workload naps 1s"));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Json own = find_by(sandbox.report("own.data")["threads"], "name", "napping");
    const Json perfs = find_by(sandbox.report("perf.data")["threads"], "name", "napping");
    EXPECT_EQ(own["switches"], perfs["switches"]);
    expect_within(perfs["cpu_ns"], own["cpu_ns"], 1, "time from perf.data");
}

TEST_F(Record, PerfDataOfSingleTasksGivesTimesOnlyFromSwitchRecords) {
    const Outcome outcome = sandbox.run(isolated(
        "perf record -q -e sched:sched_switch -o outs.data -- test-workload naps 0.2s > /dev/null\n"
        "perf record -q -e sched:sched_switch --switch-events -o both.data -- test-workload naps "
        "1s"));
    EXPECT_TRUE(
        find_by(sandbox.report("outs.data")["threads"], "name", "napping")["cpu_ns"].is_null());
    const Json truth = Json::parse(split(outcome.out, '\n').at(0));
    const Json thread = find_by(sandbox.report("both.data")["threads"], "tid", truth["tid"]);
    EXPECT_GT(thread["cpu_ns"], 0.9 * truth["run"].get<double>());
    EXPECT_TRUE(thread["wait_ns"].is_null());
}

TEST_F(Record, IsPrivateAndMovesAnEarlierFileAside) {
    sandbox.write("run.data", "precious");
    const Outcome outcome = sandbox.run(
        "umask 0; ringside record --channels sched -o run.data true; stat -c %a run.data");
    EXPECT_EQ(outcome.out, "600\n");
    EXPECT_THAT(outcome.err, HasSubstr("run.data.old"));
    EXPECT_EQ(sandbox.read("run.data.old"), "precious");
}

TEST_F(Record, OpensOnlyWhatIsAskedFor) {
    const Outcome outcome = sandbox.run(
        "ringside record --cpus 0 --channels samples --frequency 100 -o run.data -- "
        "taskset -c 0 test-workload pair 1s > /dev/null && perf evlist -v -i run.data");
    EXPECT_THAT(outcome.out, HasSubstr("sample_freq }: 10000000,"));
    EXPECT_THAT(outcome.out, testing::Not(HasSubstr("type: 2,")));
    EXPECT_EQ(perf_script("run.data", "-F cpu", "sort -u"), "[000]");
    EXPECT_EQ(sandbox.report("run.data")["cpus"].size(), 1U);
}

TEST_F(Record, AfterKillItIsWholeUpToTheLastSecond) {
    for (const std::string option : {"", "--zstd"}) {
        Job job = sandbox.start_ringside("record --channels sched -o run.data " + option);
        sandbox.run("ringside ctl mark safe; sleep 1");
        job.send(SIGKILL);
        job.wait();
        const Outcome outcome = sandbox.run("ringside report --format json run.data");
        EXPECT_THAT(outcome.err, HasSubstr("cut short"));
        EXPECT_EQ(outcome.json()["marks"].at(0)["text"], "safe");
    }
}

TEST_F(Record, AFullDiskEndsItAndLeavesTheCommandAndAReadableFile) {
    const Outcome outcome = sandbox.run(
        "mkdir disk; unshare --mount bash -c 'mount -t tmpfs -o size=1m none disk; "
        "ringside record --channels sched -o disk/run.data -- test-workload ping 100000000; echo "
        "$?; cp disk/run.data .'");
    EXPECT_EQ(outcome.out, "1\n");
    EXPECT_THAT(outcome.err, HasSubstr("No space left"));
    EXPECT_THAT(outcome.err, HasSubstr("still running"));
    EXPECT_GT(find_by(sandbox.report("run.data")["threads"], "name", "ping")["switches"], 100);
}

TEST_F(Record, AStreamIsAsGoodAsAFile) {
    const Outcome outcome = sandbox.run(
        "ringside record --channels sched -o - -- test-workload pair 0.3s | tee run.data | "
        "ringside report --format json -");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_TRUE(outcome.json() == sandbox.report("run.data"));
}

TEST_F(Record, ASlowReaderCostsCountedLossAndNoMemory) {
    const Outcome outcome = sandbox.run(
        "ringside record --channels sched -o - -- "
        "sh -c 'test-workload ping 400000; grep VmHWM /proc/$PPID/status > peak; touch done' | "
        "(until [ -e done ]; do sleep 0.1; done; ringside report --format json -)");
    const Json report = outcome.json();
    EXPECT_GT(report["health"]["lost"], 500000) << "of 1.6 million records, or 140 MB";
    const std::string peak = sandbox.read("peak");
    const auto rings = std::ssize(report["cpus"]) * 2400;
    EXPECT_LT(parse_number<long>(split(peak, ' ').at(1)).value(), 50'000 + rings) << "KiB";
}

TEST_F(Record, ADumpSavesThePastAndCaptureGoesOn) {
    Job job = sandbox.start_ringside(
        "report --channels sched --history-memory 1M --format json -- sh -c 'test-workload ping "
        "200000; touch done; "
        "exec sleep 100'");
    ASSERT_TRUE(eventually([&] { return sandbox.has("done"); }));
    EXPECT_EQ(sandbox.run("ringside ctl dump past.data").out, sandbox.path("past.data") + "\n");
    sandbox.run("ringside ctl mark later; ringside ctl quit");
    const Json whole = job.wait().json();
    const Outcome dumped = sandbox.run("ringside report --format json past.data");
    const Json past = dumped.json();
    EXPECT_EQ(dumped.err, "");
    EXPECT_GT(past["window"]["start_ns"], whole["window"]["start_ns"])
        << "the beginning did not fit";
    EXPECT_EQ(find_by(past["threads"], "name", "ping")["domain"], "workload");
    EXPECT_EQ(past["marks"].size() + 1, whole["marks"].size());
    expect_modes_fill_window(past);
}

TEST_F(Record, AFlightDumpHoldsTheNewestEventsInOrderWithNames) {
    // Each round wraps the rings about twenty times.
    Job job = sandbox.start_ringside(
        "record --flight -o last.data -- sh -c 'test-workload ping 100000; test-workload pair "
        "0.2s; touch done; exec sleep 100'");
    ASSERT_TRUE(eventually([&] { return sandbox.has("done"); }));
    const std::string own_time = read_file(fmt::format("/proc/{}/schedstat", job.pid())).value();
    sandbox.run("sleep 0.5");
    EXPECT_EQ(read_file(fmt::format("/proc/{}/schedstat", job.pid())), own_time) << "it never woke";
    sandbox.run(
        "ringside ctl dump first.data; test-workload ping 100000; ringside ctl dump second.data; "
        "ringside ctl quit");
    EXPECT_EQ(job.wait().status, 0);

    const Json first = sandbox.report("first.data");
    EXPECT_EQ(find_by(first["threads"], "name", "in-kernel")["domain"], "workload");
    EXPECT_LT(find_by(first["threads"], "name", "ping")["switches"], 20000);
    EXPECT_EQ(first["health"]["late"], 0);
    EXPECT_EQ(first["health"]["lost"], 0);
    expect_modes_fill_window(first);
    EXPECT_EQ(perf_script("first.data", "-F time --ns", "sort -cn && echo sorted"), "sorted");
    for (const char* later : {"second.data", "last.data"}) {
        const Json report = sandbox.report(later);
        EXPECT_EQ(find_by(report["threads"], "name", "ping")["domain"], "process:test-workload");
        EXPECT_EQ(report["health"]["lost"], 0);
    }
}

TEST_F(Record, ChoicesOfDomainsAreInTheRecording) {
    const Job load = sandbox.start("exec test-workload naps 60s");
    Job job = sandbox.start_ringside("report --format json --group-by process --record run.data");
    sandbox.run(
        "sleep 0.3; ringside ctl passive test-workload; sleep 0.3; ringside ctl active ringside; "
        "ringside ctl ignore kernel; sleep 0.3; ringside ctl dump past.data; ringside ctl quit");
    const Json live = job.wait().json();
    EXPECT_EQ(sandbox.report("run.data")["domains"], live["domains"]);
    const std::string id = fmt::format("process:test-workload:{}", load.pid());
    EXPECT_EQ(find_by(sandbox.report("past.data")["domains"], "id", id)["attention"], "passive");

    const Json chosen_anew = sandbox.report("--group-by auto --active all run.data");
    EXPECT_EQ(find_by(chosen_anew["domains"], "id", "process:test-workload")["attention"],
              "active");
}

TEST_F(Record, TheBufferThatZstdAnnouncesIsAWholeNumberOfPagesAsPerfDemands) {
    sandbox.run("ringside record --zstd --channels sched -o run.data -- true");
    const std::string file = sandbox.read("run.data");
    using namespace std::string_view_literals;
    const std::size_t feature = file.find("\x50\0\0\0\0\0\x28\0\x1b\0\0\0\0\0\0\0"sv);
    ASSERT_NE(feature, std::string::npos);
    EXPECT_EQ(load<std::uint32_t>(bytes_of(file), feature + 32) % 4096, 0U);
}

TEST_F(Record, PerfScriptsTextGivesTheSameTimesAsItsRecording) {
    const Outcome made =
        sandbox.run(isolated("perf record -q -a -g -e "
                             "sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new,cpu-"
                             "clock -o perf.data -- test-workload naps 0.3s > truth && "
                             "perf script --ns -i perf.data > perf.txt"));
    ASSERT_EQ(made.status, 0) << made.err;
    const Outcome of_text = sandbox.run("ringside report --format json perf.txt");
    EXPECT_EQ(of_text.err, "");
    const Json expected = find_by(sandbox.report("perf.data")["threads"], "name", "napping");
    const Json found = find_by(of_text.json()["threads"], "name", "napping");
    for (const char* key : {"tid", "cpu_ns", "wait_ns", "switches"}) {
        EXPECT_EQ(found[key], expected[key]) << key;
    }
}

}  // namespace
}  // namespace ringside
