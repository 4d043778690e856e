// Where threads sleep, who stops them, and what a domain is held up by, against other accounts.
#include <gmock/gmock.h>

#include "base/system/files.h"
#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/stall_truth.h"

namespace ringside {
namespace {

using testing::HasSubstr;

class Waits : public testing::Test {
protected:
    void SetUp() override { NEEDS_TRACING(); }

    Sandbox sandbox;
};

int count_with(const Json& stutters, const std::string& reason, const std::string& in_stack) {
    return static_cast<int>(std::ranges::count_if(stutters, [&](const Json& stutter) {
        return stutter["reason"] == reason && stutter["wait_stack"].dump().contains(in_stack);
    }));
}

// A look comes every 10 ms and needs a CPU, so on a busy machine some stalls go without.
TEST_F(Waits, MostStallsHaveTheKindOfTheirSleepAndItsStack) {
    const Json report =
        sandbox.report("--record run.data -- sh -c 'exec test-stalls 5 36 sleep,lock,sync >truth'");
    const Json& stutters = report["frames"][0]["stutters"];
    EXPECT_GE(count_with(stutters, "timer", "nanosleep"), 7) << stutters.dump();
    EXPECT_GE(count_with(stutters, "lock", "pthread_mutex_lock"), 7) << stutters.dump();
    EXPECT_GE(count_with(stutters, "fsync", "sync_for"), 7) << stutters.dump();
    EXPECT_THAT(stutters.dump(), HasSubstr(R"("file":"/var/tmp/)"));
    EXPECT_EQ(sandbox.report("run.data")["frames"], report["frames"]);
}

TEST_F(Waits, AStopIsPutOnTheProcessThatSentIt) {
    sandbox.write("stop",
                  "cp /bin/sh stopper\n"
                  "test-stalls 1 12 sleep >/dev/null & sleep 0.7\n"
                  "./stopper -c \"kill -STOP $!\"; sleep 0.4; kill -CONT $!; wait");
    const Json stutter =
        find_by(sandbox.report("-- sh stop")["frames"][0]["stutters"], "cause", "stopped");
    EXPECT_EQ(stutter["culprit"]["name"], "stopper");
    EXPECT_THAT(stutter["explanation"].dump(), HasSubstr("by a signal from stopper"));
}

TEST_F(Waits, ADomainsDiskTrafficIsWhatItWroteAndItsSyncsHoldItUp) {
    const Json report = sandbox.report(
        "-- sh -c 'f=$(mktemp -p /var/tmp); dd if=/dev/zero of=$f bs=256k count=64 "
        "oflag=direct,sync; dd if=$f of=/dev/null bs=1M iflag=direct; rm $f' 2>/dev/null");
    const Json workload = find_by(report["domains"], "kind", "workload");
    expect_within(workload["io"]["written_bytes"], 16 << 20, 5, "written");
    expect_within(workload["io"]["read_bytes"], 16 << 20, 5, "read");
    EXPECT_GT(workload["off_cpu_ns"]["io"], 0);
    EXPECT_LT(workload["off_cpu_ns"]["io"], window_of(report));
}

TEST_F(Waits, ASleeperIsHeldUpByNothingAndWithoutTheChannelTrafficIsUnknown) {
    sandbox.run("sleep 0");  // Its pages are in memory now.
    const Json report = sandbox.report("--channels sched -- sleep 0.8");
    const Json workload = find_by(report["domains"], "kind", "workload");
    EXPECT_LT(sum_of(workload["off_cpu_ns"]), window_of(report) / 4);
    EXPECT_TRUE(workload["io"].is_null());
    EXPECT_FALSE(workload["off_cpu_ns"].contains("memory"));
}

TEST_F(Waits, MemoryIsWhatTheKernelSays) {
    const Json report =
        sandbox.report("-- sh -c 'dd if=/dev/zero bs=200M count=1 2>/dev/null | sleep 2; true'");
    expect_within(find_by(report["domains"], "kind", "workload")["peak_memory_bytes"], 200 << 20, 5,
                  "the workload's memory");
    const std::string total = sandbox.run("awk '/MemTotal/ { print $2 }' /proc/meminfo").out;
    EXPECT_EQ(report["system"]["memory_total_bytes"],
              parse_number<std::int64_t>(trim(total)).value() * 1024);
}

}  // namespace
}  // namespace ringside
