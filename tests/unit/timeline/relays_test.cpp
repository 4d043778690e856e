// Finding the right party through servers, relays and interrupts.
#include "tests/support/explain_story.h"

namespace ringside {
namespace {

class Relays : public Explaining {
protected:
    static constexpr int kSubmitter = 102;
    static constexpr int kCompositor = 400;
    static constexpr CpuId kServerCpu{2};
    static constexpr CpuId kOtherCpu{3};

    Relays() {
        add_thread(kSubmitter, "submitter");
        introduce(kCompositor, "compositor");
        for (const int id : {kSubmitter, kCompositor, kIdle}) {
            switch_to(id, kOtherCpu);
        }
    }

    // For so many milliseconds, something that has nothing to do with the game wakes it in each.
    void pester(int id, int count) {
        for (int turn = 0; turn < count; ++turn) {
            wait(950us);
            interrupt_briefly("xhci_hcd", id, kServerCpu);
        }
    }

    // The compositor has been woken. It tells the server, which tells the game.
    void hand_back() {
        switch_to(kCompositor, kOtherCpu);
        hand_over(kOtherCpu, kServer, kServerCpu);
        hand_over(kServerCpu, kGame, kGameCpu);
    }

    void in_softirq(CpuId cpu, const std::function<void()>& work) {
        const Task current = task_of(occupant_of(cpu));
        tell(Interrupt{now, cpu, current, InterruptEdge::softirq_entry, "NET_RX"});
        work();
        tell(Interrupt{now, cpu, current, InterruptEdge::softirq_exit});
    }

    void wake_game_from(CpuId cpu, bool is_hard) {
        tell(Wakeup{now, Tid{kGame}, kGameCpu, {}, cpu, task_of(occupant_of(cpu)), true, is_hard});
    }

    void pass_interrupt(std::string_view name, CpuId cpu) {
        const Task current = task_of(occupant_of(cpu));
        tell(Interrupt{now, cpu, current, InterruptEdge::irq_entry, name});
        tell(Interrupt{now, cpu, current, InterruptEdge::irq_exit});
    }

    // The game sleeps for 30 ms, and then `wake` wakes it.
    StutterSummary explain_sleep_until(const std::function<void()>& wake_game) {
        return explain([&] {
            switch_to(kIdle, kGameCpu);
            wait(30ms);
            wake_game();
            switch_to(kGame, kGameCpu);
        });
    }

    // The game runs on, while the worker passes its frame to the submitter, which presents it.
    void relay_frame(Duration work, Duration relaying = 0ms) {
        wait(work);
        wake(kWorker, kServerCpu, kGameCpu);
        switch_to(kWorker, kServerCpu);
        wait(relaying);
        hand_over(kServerCpu, kSubmitter, kOtherCpu);
        timeline.push(Present{now, task_of(kSubmitter), FrameSource::layer, 1});
        switch_to(kIdle, kOtherCpu);
    }

    StreamSummary relay_frames_around(Duration work, Duration relaying) {
        for (int frame = 0; frame < 100; ++frame) {
            relay_frame(frame == 40 ? work : 10ms, frame == 40 ? relaying : 0ms);
        }
        return only_stream();
    }
};

TEST_F(Relays, AGameThatPresentsThroughOtherThreadsIsBoundByItsOwnCode) {
    const StreamSummary stream = relay_frames_around(50ms, 0ms);
    EXPECT_EQ(stream.figures.bound_by, "cpu");
    ASSERT_EQ(stream.stutters.size(), 1U);
    EXPECT_EQ(stream.stutters[0].cause, Cause::cpu_bound);
    EXPECT_EQ(culprit_of(stream.stutters[0]), "game");
    EXPECT_THAT(chain_of(stream.stutters[0]), testing::ElementsAre("submitter", "worker", "game"));
    EXPECT_EQ(stream.stutters[0].sentence, "50 ms: game ran for 50 ms");
}

TEST_F(Relays, OneThatIsSlowItselfIsNamed) {
    const StreamSummary stream = relay_frames_around(10ms, 40ms);
    ASSERT_EQ(stream.stutters.size(), 1U);
    EXPECT_EQ(stream.stutters[0].sentence,
              "50 ms: the frame waited for worker, which ran for 40 ms");
}

TEST_F(Relays, AServersOtherClientsDoNotHideTheWorkerThatItAnswersFor) {
    const StutterSummary stutter = explain([this] {
        wake(kWorker, kOtherCpu, kGameCpu);
        switch_to(kWorker, kOtherCpu);
        hand_over(kGameCpu, kServer, kServerCpu);
        switch_to(kIdle, kServerCpu);
        pester(kServer, 29);
        wait(1ms);
        hand_over(kOtherCpu, kServer, kServerCpu);
        hand_over(kServerCpu, kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.reason, Reason::busy);
    EXPECT_THAT(chain_of(stutter), testing::ElementsAre("game", "server", "worker"));
    EXPECT_EQ(stutter.sentence, "40 ms: game waited for worker, which ran for 30 ms");
}

TEST_F(Relays, AThreadWithNoNameOfItsOwnGoesByItsId) {
    constexpr int kNameless = 103;
    add_thread(kNameless, "game");
    const StutterSummary stutter = explain([this] {
        hand_over(kGameCpu, kNameless, kServerCpu);
        wait(30ms);
        hand_over(kServerCpu, kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.sentence, "40 ms: game waited for thread 103 of game, which ran for 30 ms");
}

TEST_F(Relays, AServerThatIsBusyIsNoRelay) {
    const StutterSummary stutter = explain([this] {
        hand_over(kGameCpu, kServer, kServerCpu);
        wait(29ms);
        sleep_on_timer(kServerCpu, 1ms);
        hand_over(kServerCpu, kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.sentence, "40 ms: game waited for server, which ran for 29 ms");
}

TEST_F(Relays, NorIsOneThatWaitsForItsDiskTimeAndAgain) {
    const StutterSummary stutter = explain([this] {
        hand_over(kGameCpu, kServer, kServerCpu);
        for (int write = 0; write < 29; ++write) {
            sleep_uninterruptibly(kServerCpu);
            wait(1ms);
            wake_in_interrupt("nvme0q1", kServer, kServerCpu);
            switch_to(kServer, kServerCpu);
        }
        sleep_on_timer(kServerCpu, 1ms);
        hand_over(kServerCpu, kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.sentence, "40 ms: game waited for server, which waited 29 ms for I/O");
}

TEST_F(Relays, AJobsEndThatComesThroughACompositorIsTheGpus) {
    const StutterSummary stutter = explain([this] {
        submit(1, kGame);
        switch_to(kIdle, kGameCpu);
        pester(kCompositor, 29);
        wait(1ms);
        finish_job(1);
        wake_in_interrupt("amdgpu", kCompositor, kOtherCpu);
        hand_back();
    });
    EXPECT_EQ(stutter.cause, Cause::gpu_bound);
    EXPECT_EQ(stutter.sentence, "40 ms: game waited 30 ms for its own work on gfx");
}

TEST_F(Relays, SoItIsIfTheCompositorAnswersOnItsOwnTimer) {
    const StutterSummary stutter = explain([this] {
        submit(1, kGame);
        switch_to(kIdle, kGameCpu);
        wait(27ms);
        finish_job(1);
        wait(3ms);
        wake_in_interrupt("local_timer", kCompositor, kOtherCpu);
        hand_back();
    });
    EXPECT_EQ(stutter.sentence, "40 ms: game waited 27 ms for its own work on gfx");
}

TEST_F(Relays, AWaitForAFlipIsTheDisplays) {
    const StutterSummary stutter = explain([this] {
        switch_to(kIdle, kGameCpu);
        pester(kCompositor, 29);
        wait(1ms);
        tell(Signalled{now, CpuId{0}, true});
        wake_in_interrupt("amdgpu", kCompositor, kOtherCpu);
        hand_back();
    });
    EXPECT_EQ(stutter.cause, Cause::display);
    EXPECT_EQ(stutter.sentence, "40 ms: game waited 30 ms for the display");
}

TEST_F(Relays, AFencesSignalShowsAWaitOnASyncobj) {
    const StutterSummary stutter = explain_sleep_until([this] {
        tell(Signalled{now, CpuId{0}, false});
        wake_game_from(CpuId{0}, true);
    });
    EXPECT_EQ(stutter.cause, Cause::gpu_bound);
}

TEST_F(Relays, OneOnAnotherCpuDoesNot) {
    const StutterSummary stutter = explain_sleep_until([this] {
        tell(Signalled{now, kOtherCpu, false});
        wake_in_interrupt("local_timer", kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.cause, Cause::sleep);
}

TEST_F(Relays, WorkThatAGpusInterruptHasDeferredIsTheGpus) {
    const StutterSummary stutter = explain_sleep_until([this] {
        pass_interrupt("i915", CpuId{0});
        wake_game_from(CpuId{0}, true);
    });
    EXPECT_EQ(stutter.cause, Cause::gpu_bound);
}

TEST_F(Relays, ReadingsShowWhoHadAGpuThatIsNotTraced) {
    const StutterSummary stutter = explain_sleep_until([this] {
        timeline.push(EngineReading{{now - 30ms, now}, "card", "graphics"});
        timeline.push(ClientReading{{now - 30ms, now}, "card", "graphics", Pid{kHog}, 28ms});
        wake_in_interrupt("nvidia", kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.sentence, "40 ms: game waited 30 ms for graphics, held by hog");
}

TEST_F(Relays, WithTheChannelIrqOffASleepIsNotTakenForATimers) {
    const StutterSummary stutter = explain_sleep_until([this] {
        tell(GapBegan{now, CpuId{0}, ChannelKind::irq, GapReason::paused, now - 1ms});
        wake_game_from(CpuId{0}, true);
        wait(1ms);
        tell(GapEnded{now, CpuId{0}, ChannelKind::irq});
    });
    EXPECT_EQ(stutter.cause, Cause::unknown);
    EXPECT_THAT(stutter.sentence, testing::HasSubstr("the channel irq would say what woke it"));
}

TEST_F(Relays, PacketsOverLoopbackAreTheSendersEvenBackToBack) {
    const StutterSummary stutter = explain([this] {
        hand_over(kGameCpu, kServer, kServerCpu);
        wait(30ms);
        in_softirq(kServerCpu, [] {});
        in_softirq(kServerCpu, [this] { wake_game_from(kServerCpu, false); });
        switch_to(kGame, kGameCpu);
        switch_to(kIdle, kServerCpu);
    });
    EXPECT_EQ(stutter.sentence, "40 ms: game waited for server, which ran for 30 ms");
}

TEST_F(Relays, APacketFromANetworkCardIsNotTheDoingOfWhoeverItInterrupts) {
    start_by_timer(kHog, kServerCpu);
    const StutterSummary stutter = explain_sleep_until([this] {
        pass_interrupt("eth0-rx-0", kServerCpu);
        in_softirq(kServerCpu, [this] { wake_game_from(kServerCpu, false); });
    });
    EXPECT_EQ(stutter.reason, Reason::network);
    EXPECT_EQ(stutter.sentence, "40 ms: game waited 30 ms for the network");
}

TEST_F(Relays, AChildProcessIsCalledThatThoughAShellHasStartedIt) {
    constexpr int kShell = 500;
    constexpr int kChild = 501;
    const StutterSummary stutter = explain([this] {
        tell(Fork{now, task(kShell), task(kGame)});
        hand_over(kGameCpu, kShell, kOtherCpu);
        tell(Fork{now, task(kChild), task(kShell)});
        tell(Rename{now, task(kChild), "packer", true});
        hand_over(kOtherCpu, kChild, kServerCpu);
        sleep_on_timer(kServerCpu, 30ms);
        hand_over(kServerCpu, kShell, kOtherCpu);
        hand_over(kOtherCpu, kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.reason, Reason::child);
    EXPECT_EQ(stutter.sentence,
              "40 ms: game waited for its child process packer, which slept for 30 ms");
}

TEST_F(Relays, WhoeverEndsAStopWasNotBeingWaitedFor) {
    start_by_timer(kHog, kServerCpu);
    const StutterSummary stutter = explain([this] {
        tell(Switch{.time = now,
                    .cpu = kGameCpu,
                    .previous = task(kGame),
                    .departure = Departure::asleep,
                    .next = kIdleTid,
                    .stop = Stop::signal});
        occupant_of(kGameCpu) = kIdle;
        wait(30ms);
        wake(kGame, kGameCpu, kServerCpu);
        switch_to(kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.cause, Cause::stopped);
    EXPECT_EQ(stutter.sentence,
              "40 ms: game was stopped for 30 ms by a signal, until hog let it go on");
}

}  // namespace
}  // namespace ringside
