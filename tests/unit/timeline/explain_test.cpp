// Why a frame was slow, on a machine with four CPUs: events in, and the explanation out.
#include "tests/support/explain_story.h"

namespace ringside {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Explaining, ItsOwnWorkNamesTheFunction) {
    const CodeId code{.path = "/opt/game"};
    timeline.push(CodeMapped{Pid{kGame}, 0x1000, 0x2000, 0, code});
    timeline.push(Symbol{code, 0x100, 0x200, "load_level"});
    timeline.push(Symbol{code, 0x200, 0x300, "draw"});
    const StutterSummary stutter = explain([this] {
        for (const std::uint64_t address : {0x1100U, 0x1110U, 0x1200U, 0x1120U, 0x1130U}) {
            wait(6ms);
            tell(Sample{now, kGameCpu, task(kGame), Mode::user, true, address});
        }
    });
    EXPECT_EQ(stutter.cause, Cause::cpu_bound);
    EXPECT_EQ(stutter.excess, 30ms);
    EXPECT_EQ(breakdown_of(stutter), (Breakdown{{"cpu_bound", 34ms}, {"sleep", 6ms}}));
    EXPECT_EQ(stutter.sentence, "40 ms: game ran for 34 ms, mostly in load_level");
}

TEST_F(Explaining, ALongerSleepIsComparedWithTheUsualOne) {
    const StutterSummary stutter = explain([this] { sleep_on_timer(kGameCpu, 30ms); });
    EXPECT_EQ(stutter.cause, Cause::sleep);
    EXPECT_EQ(stutter.sentence, "40 ms: game slept for 36 ms, 30 ms more than usual");
}

TEST_F(Explaining, WhatEveryFrameHasIsNotBlamedThoughItIsLonger) {
    in_every_frame = [this] { wait(16ms); };
    const StutterSummary stutter = explain([this] {
        be_preempted(kGameCpu, kHog, 18ms);
        sleep_on_timer(kGameCpu, 10ms);
    });
    EXPECT_EQ(breakdown_of(stutter),
              (Breakdown{{"cpu_bound", 20ms}, {"preempted", 18ms}, {"sleep", 16ms}}));
    EXPECT_EQ(stutter.cause, Cause::preempted);
    EXPECT_EQ(stutter.sentence,
              "54 ms: game waited 18 ms for a CPU held by hog; also, game slept for 16 ms, 10 ms "
              "more than usual");
}

TEST_F(Explaining, APreemptionNamesWhoHeldItsCpuAndNotWhoWasBusyElsewhere) {
    start_by_timer(kServer, CpuId{3});
    const StutterSummary stutter = explain([this] { be_preempted(kGameCpu, kHog, 30ms); });
    EXPECT_EQ(stutter.cause, Cause::preempted);
    EXPECT_EQ(culprit_of(stutter), "hog");
    EXPECT_EQ(stutter.sentence, "40 ms: game waited 30 ms for a CPU held by hog");
}

TEST_F(Explaining, AWaitThatMovesToAnotherCpuNamesWhoHeldItLongest) {
    const StutterSummary stutter = explain([this] {
        start_by_timer(kServer, CpuId{2});
        start_by_timer(kHog, kGameCpu);
        wait(5ms);
        tell(Migration{now, Tid{kGame}, CpuId{2}});
        wait(25ms);
        switch_to(kGame, CpuId{2});
        switch_to(kIdle, kGameCpu);
        switch_to(kIdle, CpuId{2}, Departure::runnable);
        switch_to(kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.breakdown[Cause::preempted], 30ms);
    EXPECT_EQ(culprit_of(stutter), "server");
}

TEST_F(Explaining, AWaitThatSeveralCausedIsPutOnNoneOfThem) {
    const StutterSummary stutter = explain([this] {
        be_preempted(kGameCpu, kWorker, 3ms);
        be_preempted(kGameCpu, kHog, 15ms);
        be_preempted(kGameCpu, kServer, 12ms);
    });
    ASSERT_EQ(stutter.competitors.size(), 3U);
    EXPECT_EQ(stutter.competitors[0].who.pid, Pid{kHog});
    EXPECT_DOUBLE_EQ(stutter.competitors[0].share, 0.5);
    EXPECT_EQ(culprit_of(stutter), "nobody");
    EXPECT_EQ(
        stutter.sentence,
        "40 ms: game waited 30 ms for a CPU held by hog (50%), server (40%) and worker (10%)");
}

TEST_F(Explaining, AQuotaIsBlamedAndNotWhoRanMeanwhile) {
    timeline.push(Coverage{.quotas = true});
    timeline.push(CgroupSeen{at(0), Pid{kGame}, Hierarchy::unified, "/games"});
    const StutterSummary stutter = explain([this] {
        const Timestamp start = now;
        be_preempted(kGameCpu, kHog, 30ms);
        tell(QuotaReading{now, Hierarchy::unified, "/games", 30ms, start});
    });
    EXPECT_EQ(stutter.cause, Cause::throttled);
    EXPECT_EQ(culprit_of(stutter), "game");
    EXPECT_EQ(stutter.sentence, "40 ms: game was throttled for 30 ms by its cgroup's CPU quota");
}

TEST_F(Explaining, AWaitIsFollowedThroughThreadsOnOtherCpus) {
    const StutterSummary stutter = explain([this] {
        hand_over(kGameCpu, kWorker, CpuId{2});
        wait(1ms);
        hand_over(CpuId{2}, kServer, CpuId{3});
        wait(28ms);
        hand_over(CpuId{3}, kWorker, CpuId{0});
        wait(1ms);
        hand_over(CpuId{0}, kGame, kGameCpu);
    });
    EXPECT_EQ(breakdown_of(stutter),
              (Breakdown{{"cpu_bound", 4ms}, {"blocked", 30ms}, {"sleep", 6ms}}));
    EXPECT_EQ(culprit_of(stutter), "server");
    EXPECT_THAT(chain_of(stutter), ElementsAre("game", "worker", "server"));
    EXPECT_EQ(stutter.sentence, "40 ms: game waited for server, which ran for 28 ms");
}

TEST_F(Explaining, AnAwaitedThreadsPreemptionIsTheGames) {
    const StutterSummary stutter = explain([this] {
        hand_over(kGameCpu, kWorker, CpuId{2});
        be_preempted(CpuId{2}, kHog, 30ms);
        hand_over(CpuId{2}, kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.cause, Cause::preempted);
    EXPECT_EQ(stutter.sentence,
              "40 ms: game waited for worker, which waited 30 ms for a CPU held by hog");
}

TEST_F(Explaining, AnAwaitedThreadsSleepIsNotTheGamesOwn) {
    const StutterSummary stutter = explain([this] {
        hand_over(kGameCpu, kWorker, CpuId{2});
        sleep_on_timer(CpuId{2}, 30ms);
        hand_over(CpuId{2}, kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.cause, Cause::blocked);
    EXPECT_EQ(culprit_of(stutter), "worker");
}

TEST_F(Explaining, ASleepUntilADevicesInterruptIsIo) {
    const StutterSummary stutter = explain([this] {
        switch_to(kIdle, kGameCpu);
        wait(30ms);
        wake_in_interrupt("nvme0q1", kGame, kGameCpu);
        switch_to(kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.cause, Cause::io);
    EXPECT_EQ(stutter.sentence, "40 ms: game waited 30 ms for I/O");
}

TEST_F(Explaining, ASleepUntilAGpusInterruptIsNotIo) {
    const StutterSummary stutter = explain([this] {
        switch_to(kIdle, kGameCpu);
        wait(30ms);
        wake_in_interrupt("panfrost-job", kGame, kGameCpu);
        switch_to(kGame, kGameCpu);
    });
    EXPECT_THAT(stutter.sentence, HasSubstr("waited 30 ms for the GPU"));
}

TEST_F(Explaining, MajorFaultsAreCounted) {
    const StutterSummary stutter = explain([this] {
        for (int fault = 0; fault < 3; ++fault) {
            sleep_uninterruptibly(kGameCpu);
            wait(9900us);
            wake_in_interrupt("nvme0q1", kGame, kGameCpu);
            switch_to(kGame, kGameCpu);
            wait(100us);
            tell(MajorFault{now, task(kGame)});
        }
    });
    EXPECT_EQ(stutter.page_faults, 3);
    EXPECT_EQ(stutter.sentence, "40 ms: game waited 30 ms for page faults");
}

TEST_F(Explaining, ItsOwnJobHoldsTheEngine) {
    const StutterSummary stutter = explain([this] {
        submit(1, kGame);
        wait_for_gpu([this] {
            wait(30ms);
            finish_job(1);
        });
    });
    EXPECT_EQ(stutter.cause, Cause::gpu_bound);
    EXPECT_EQ(stutter.sentence, "40 ms: game waited 30 ms for its own work on gfx");
}

TEST_F(Explaining, AnotherProgramsJobIsAheadOfItsOwn) {
    const StutterSummary stutter = explain([this] {
        submit(1, kHog);
        submit(2, kGame);
        wait_for_gpu([this] {
            wait(27ms);
            finish_job(1);
            wait(3ms);
            finish_job(2);
        });
    });
    EXPECT_EQ(stutter.cause, Cause::gpu_contended);
    EXPECT_EQ(stutter.breakdown[Cause::gpu_bound], 3ms);
    EXPECT_EQ(stutter.sentence, "40 ms: game waited 27 ms for gfx, held by hog");
}

TEST_F(Explaining, AWaitForAnUntracedGpuSaysWhatIsMissing) {
    const StutterSummary stutter = explain([this] { wait_for_gpu([this] { wait(30ms); }); });
    EXPECT_EQ(stutter.cause, Cause::gpu_bound);
    EXPECT_EQ(culprit_of(stutter), "nobody");
    EXPECT_THAT(stutter.sentence, HasSubstr("only a driver's job events could say"));
}

TEST_F(Explaining, AWaitOnAnIdleCpuBlamesNoThread) {
    const StutterSummary stutter = explain([this] {
        switch_to(kIdle, kGameCpu, Departure::runnable);
        wait(30ms);
        switch_to(kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.cause, Cause::unknown);
    EXPECT_EQ(culprit_of(stutter), "nobody");
    EXPECT_THAT(stutter.sentence, HasSubstr("runnable while its CPU was idle"));
}

TEST_F(Explaining, LostRecordsAreNotTakenForWork) {
    const StutterSummary stutter = explain([this] {
        tell(GapBegan{now, kGameCpu, ChannelKind::sched});
        wait(30ms);
        tell(GapEnded{now, kGameCpu, ChannelKind::sched, 12});
    });
    EXPECT_EQ(stutter.cause, Cause::unknown);
    EXPECT_THAT(stutter.sentence, HasSubstr("records of that time are missing"));
}

TEST_F(Explaining, TroubleOnOtherCpusIsNoStutter) {
    start_by_timer(kServer, CpuId{2});
    present();
    normal_frames(40);
    start_by_timer(kHog, CpuId{2});
    normal_frames(60);
    EXPECT_EQ(only_stream().stutter_count, 0);
}

TEST_F(Explaining, ThreadsThatSwitchAllTheTimeLeaveTheGameItsEvidence) {
    const StutterSummary stutter = explain([&] {
        start_by_timer(kHog, kGameCpu);
        for (int turn = 0; turn < 400'000; ++turn) {
            wait(500ns);
            switch_to(1000 + turn % 8, CpuId{2});
        }
        switch_to(kIdle, CpuId{2});
        switch_to(kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.breakdown[Cause::preempted], 200ms);
    EXPECT_EQ(stutter.breakdown[Cause::unknown], 0ns);
    EXPECT_EQ(culprit_of(stutter), "hog");
}

TEST_F(Explaining, ACulpritKeepsItsNameWhenAnotherThreadHasItsSlot) {
    const StutterSummary stutter = explain([&] {
        start_by_timer(kHog, kGameCpu);
        wait(30ms);
        switch_to(kGame, kGameCpu, Departure::dead);
        // Each of these outweighs it.
        in_every_frame = [this, next = 1000]() mutable {
            for (const int last = next + 200; next < last; ++next) {
                tell(Fork{now, task(next), task(kServer)});
                tell(ThreadReading{now, now - 40ms, task(next), 40ms});
                tell(ThreadExit{now, task(next)});
            }
        };
        normal_frames(200);
    });
    EXPECT_GT(timeline.model().limits[Limit::exited_threads], 0);
    EXPECT_EQ(culprit_of(stutter), "hog");
    EXPECT_THAT(stutter.sentence, HasSubstr("held by hog"));
}

}  // namespace
}  // namespace ringside
