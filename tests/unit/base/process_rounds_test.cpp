#include "base/system/process_rounds.h"

#include <gtest/gtest.h>

#include <csignal>

#include "base/system/files.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

class Rounds : public testing::Test {
protected:
    // Each call is long enough after the last for a round of all processes.
    bool looks_at(const Job& job, ProcessRounds& rounds) {
        bool has_looked = false;
        now += 2 * Pacer::kLongestPause;
        rounds.update(now, [&](Pid pid) { has_looked |= number(pid) == job.pid(); });
        return has_looked;
    }

    static bool is_stopped(const Job& job) {
        return read_line(fmt::format("/proc/{}/stat", job.pid())).contains(") T ");
    }

    Sandbox sandbox;
    Timestamp now = monotonic_now();
};

TEST_F(Rounds, ASleeperIsPassedOverUntilItRuns) {
    const Job job = sandbox.start("kill -STOP $$; touch woke; kill -STOP $$");
    ASSERT_TRUE(eventually([&] { return is_stopped(job); }));
    ProcessRounds rounds{"/proc", {.all = 1s, .youth = 0s, .skips_sleepers = true}};
    EXPECT_TRUE(looks_at(job, rounds));
    EXPECT_TRUE(eventually([&] { return !looks_at(job, rounds); }));
    EXPECT_TRUE(rounds.contains(Pid{job.pid()}));

    job.send(SIGCONT);
    ASSERT_TRUE(eventually([&] { return sandbox.has("woke"); }));
    EXPECT_TRUE(looks_at(job, rounds));
    job.send(SIGKILL);
}

TEST_F(Rounds, WhatOthersCanChangeIsLookedForInSleepersToo) {
    const Job job = sandbox.start("kill -STOP $$");
    ASSERT_TRUE(eventually([&] { return is_stopped(job); }));
    ProcessRounds rounds{"/proc", {.all = 1s, .youth = 0s}};
    for (int round = 0; round < 3; ++round) {
        EXPECT_TRUE(looks_at(job, rounds));
    }
    job.send(SIGKILL);
}

}  // namespace
}  // namespace ringside
