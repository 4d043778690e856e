// Stutters that a disk, memory, a stop, a host or interrupts caused, and where a thread slept.
#include "tests/support/explain_story.h"

namespace ringside {
namespace {

using testing::ElementsAre;

class Waiting : public Explaining {
protected:
    static constexpr DiskId kDisk{254 << 20};
    static constexpr int kFlusher = 400;

    Waiting() {
        timeline.push(Coverage{.disks = true, .reclaim = true});
        timeline.push(DiskNamed{kDisk, "vda"});
        timeline.push(ThreadSeen{at(0), task(kFlusher), Pid{2}, true, "kworker/u8:1"});
        const CodeId game{.path = "/opt/game"};
        const CodeId libc{.path = "/lib/libc.so.6"};
        timeline.push(CodeMapped{Pid{kGame}, 0x1000, 0x2000, 0, game});
        timeline.push(CodeMapped{Pid{kGame}, 0x3000, 0x4000, 0, libc});
        timeline.push(Symbol{game, 0x100, 0x200, "save_game"});
        timeline.push(Symbol{libc, 0x100, 0x200, "syscall"});
    }

    // It is asleep in the C library, which save_game has called.
    void look_at(int id, WaitKind kind, const std::string& file = "") {
        timeline.push(SleepSampled{
            now, task_of(id), kind, file, 0x3110, {entry_for(ChainMark::user), 0x3110, 0x1110, 0}});
    }

    void queue(int id, std::uint64_t sector, std::uint32_t sectors = 8) {
        tell(DiskRequest{now, task_of(id), {kDisk, sector, sectors}, true});
    }
    void complete(std::uint64_t sector, std::uint32_t sectors = 8) {
        tell(DiskCompletion{now, {kDisk, sector, sectors}});
    }

    // The game writes a block and sleeps until the disk has got to it.
    void sync(const std::function<void()>& meanwhile) {
        queue(kGame, 0);
        sleep_uninterruptibly(kGameCpu);
        wait(1ms);
        look_at(kGame, WaitKind::fsync, "/home/save.bin");
        meanwhile();
        complete(0);
        wake_in_interrupt("virtio1", kGame, kGameCpu);
        switch_to(kGame, kGameCpu);
    }

    void make_room(MemoryWork work, Duration time) {
        tell(MemoryStall{now, task(kGame), work, true});
        wait(time);
        tell(MemoryStall{now, task(kGame), work, false});
    }

    void fault(Duration time) {
        sleep_uninterruptibly(kGameCpu);
        wait(time);
        wake_in_interrupt("virtio1", kGame, kGameCpu);
        switch_to(kGame, kGameCpu);
        wait(100us);
        tell(MajorFault{now, task(kGame)});
    }

    void note_zone(const std::string& name, Interval interval) {
        timeline.push(ZoneEnded{interval, task(kGame), name});
    }

    OffCpuSummary off_cpu_of(const std::string& name) {
        for (const DomainSummary& domain : summarise(timeline.model()).domains) {
            if (name == (domain.kind == DomainKind::workload ? "game" : domain.name)) {
                return domain.off_cpu.value();
            }
        }
        throw std::out_of_range{name};
    }
};

TEST_F(Waiting, ASyncNamesItsFileItsCallerAndItsDisk) {
    const StutterSummary stutter = explain([this] { sync([this] { wait(39ms); }); });
    EXPECT_EQ(std::tie(stutter.cause, stutter.reason), std::tuple(Cause::io, Reason::fsync));
    EXPECT_EQ(culprit_of(stutter), "game");
    EXPECT_EQ(stutter.activity.file, "/home/save.bin");
    EXPECT_THAT(stutter.wait_stack, ElementsAre("syscall", "save_game"));
    EXPECT_EQ(stutter.sentence,
              "50 ms: game waited 40 ms to sync save.bin in save_game, on the disk vda");
    EXPECT_EQ(off_cpu_of("game").times[OffCpuReason::io], 40ms);
    EXPECT_EQ(off_cpu_of("game").traffic.value().written_bytes, 4096);
}

TEST_F(Waiting, ANeighbourThatHasTheDiskIsTheCulprit) {
    const StutterSummary stutter = explain([this] {
        queue(kHog, 1000, 2048);
        sync([this] {
            wait(35ms);
            complete(1000, 2048);
            wait(4ms);
        });
    });
    EXPECT_EQ(culprit_of(stutter), "hog");
    EXPECT_DOUBLE_EQ(stutter.competitors.at(0).share, 0.9);
    EXPECT_EQ(stutter.disk, "vda");
    EXPECT_EQ(stutter.sentence,
              "50 ms: game waited 40 ms to sync save.bin in save_game, while the disk vda was busy "
              "with hog");
}

TEST_F(Waiting, SoIsOneThatWritesTheSamePlaceManyTimesAtOnce) {
    const StutterSummary stutter = explain([this] {
        for (int turn = 0; turn < 4; ++turn) {
            queue(kHog, 1000, 2048);
        }
        sync([this] {
            for (int turn = 0; turn < 4; ++turn) {
                wait(9ms);
                complete(1000, 2048);
            }
        });
    });
    EXPECT_EQ(culprit_of(stutter), "hog");
    EXPECT_EQ(off_cpu_of("hog").traffic.value().written_bytes, 4 << 20);
}

TEST_F(Waiting, ANeighbourWhoseRequestsPassByQuicklyIsNot) {
    const StutterSummary stutter = explain([this] {
        sync([this] {
            for (int turn = 0; turn < 39; ++turn) {
                wait(900us);
                queue(kHog, 1000);
                wait(100us);
                complete(1000);
            }
        });
    });
    EXPECT_EQ(culprit_of(stutter), "game");
    EXPECT_TRUE(stutter.competitors.empty());
}

TEST_F(Waiting, WhatTheKernelWritesOutIsTheWritersDoing) {
    const StutterSummary stutter = explain([this] {
        timeline.push(InodeDirtied{task(kHog), 77});
        timeline.push(InodeWriteback{task(kFlusher), 77, true});
        queue(kFlusher, 1000, 1024);
        queue(kFlusher, 2024, 1024);
        timeline.push(InodeWriteback{task(kFlusher), 77, false});
        sync([this] {
            wait(38ms);
            complete(1000, 2048);
            wait(1ms);
        });
    });
    EXPECT_EQ(culprit_of(stutter), "hog");
    EXPECT_EQ(off_cpu_of("hog").traffic.value().written_bytes, 1 << 20);
}

TEST_F(Waiting, ASleepWithNoRequestOfItsOwnIsNotPutOnWhoeverUsesADisk) {
    const StutterSummary stutter = explain([this] {
        queue(kHog, 1000);
        sleep_uninterruptibly(kGameCpu);
        wait(40ms);
        complete(1000);
        wake_in_interrupt("xhci_hcd", kGame, kGameCpu);
        switch_to(kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.sentence, "50 ms: game waited 40 ms for I/O");
}

TEST_F(Waiting, AWaitForAWorkerSaysWhereAndOnWhat) {
    const StutterSummary stutter = explain([this] {
        hand_over(kGameCpu, kWorker, CpuId{2});
        wait(10ms);
        look_at(kGame, WaitKind::lock);
        wait(30ms);
        hand_over(CpuId{2}, kGame, kGameCpu);
    });
    EXPECT_EQ(std::tie(stutter.cause, stutter.reason), std::tuple(Cause::blocked, Reason::lock));
    EXPECT_EQ(stutter.sentence,
              "50 ms: game waited for worker, which ran for 40 ms; the wait was on a lock in "
              "save_game");
}

TEST_F(Waiting, ASleepThatTimesOutSaysSo) {
    const StutterSummary stutter = explain([this] {
        switch_to(kIdle, kGameCpu);
        wait(10ms);
        look_at(kGame, WaitKind::socket);
        wait(20ms);
        start_by_timer(kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.activity.function, "save_game");
    EXPECT_EQ(stutter.sentence,
              "40 ms: game slept for 36 ms on a socket in save_game until a timeout, 30 ms more "
              "than usual");
}

TEST_F(Waiting, ALookAtAShortSleepDoesNotSpeakForALongOne) {
    const StutterSummary stutter = explain([this] {
        switch_to(kIdle, kGameCpu);
        wait(3ms);
        look_at(kGame, WaitKind::socket);
        start_by_timer(kGame, kGameCpu);
        sleep_on_timer(kGameCpu, 37ms);
    });
    EXPECT_EQ(stutter.sentence, "50 ms: game slept for 46 ms, 40 ms more than usual");
}

TEST_F(Waiting, ReclaimAtALimitNamesTheCgroupAndWhoFilledIt) {
    const auto read_memory = [this](int id, std::int64_t mebibytes, const std::string& cgroup) {
        tell(ResidentReading{now, Pid{id}, mebibytes << 20, cgroup, 256 << 20});
    };
    read_memory(kGame, 50, "/games");
    read_memory(kHog, 1, "/games");
    read_memory(kServer, 1, "");
    const StutterSummary stutter = explain([&] {
        read_memory(kHog, 200, "/games");
        read_memory(kServer, 900, "");
        make_room(MemoryWork::reclaim_at_limit, 30ms);
    });
    EXPECT_EQ(std::tie(stutter.cause, stutter.reason), std::tuple(Cause::memory, Reason::reclaim));
    EXPECT_EQ(stutter.sentence,
              "40 ms: game spent 30 ms reclaiming memory, because the cgroup games is at its "
              "limit of 256 MiB; hog had been taking memory");
    EXPECT_EQ(off_cpu_of("game").making_room, 30ms);
    EXPECT_EQ(off_cpu_of("hog").memory_bytes, 200 << 20);
}

TEST_F(Waiting, CompactionIsToldFromReclaim) {
    const StutterSummary stutter = explain([this] { make_room(MemoryWork::compaction, 30ms); });
    EXPECT_EQ(stutter.sentence, "40 ms: game spent 30 ms compacting memory");
}

TEST_F(Waiting, AFaultIsMemorysDoingWhereTheMachineIsSwapping) {
    const StutterSummary stutter = explain([this] {
        const Timestamp start = now;
        fault(30ms);
        timeline.push(PagingReading{{start, now + 1ms}, 100, 100, 0, 90});
    });
    EXPECT_EQ(std::tie(stutter.cause, stutter.reason), std::tuple(Cause::memory, Reason::swap));
}

TEST_F(Waiting, AFaultIsARefaultOnlyWhereMostPagesAre) {
    for (const std::int64_t refaulted : {900, 100}) {
        present();
        normal_frames(40);
        const Timestamp start = now;
        fault(30ms);
        timeline.push(PagingReading{{start, now + 1ms}, 100, 1000, refaulted, 0});
        normal_frames(60);
        wait(10ms);
    }
    const StreamSummary stream = only_stream();
    ASSERT_EQ(stream.stutters.size(), 2U);
    EXPECT_EQ(stream.stutters[0].reason, Reason::refault);
    EXPECT_EQ(stream.stutters[1].reason, Reason::page_faults);
}

TEST_F(Waiting, AStopIsPutOnItsSenderAndNotOnWhoEndedIt) {
    const StutterSummary stutter = explain([this] {
        tell(StopSent{now, task(kHog), Tid{kGame}});
        tell(Switch{
            now, kGameCpu, task(kGame), Departure::asleep, kIdleTid, {}, {}, false, Stop::signal});
        occupant_of(kGameCpu) = kIdle;
        wait(50ms);
        start_by_timer(kServer, CpuId{3});
        hand_over(CpuId{3}, kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.sentence, "60 ms: game was stopped for 50 ms by a signal from hog");
    EXPECT_EQ(off_cpu_of("game").times[OffCpuReason::stopped], 50ms);
}

TEST_F(Waiting, AFrozenCgroupIsAStop) {
    timeline.push(CgroupSeen{at(0), Pid{kGame}, Hierarchy::unified, "/games/one"});
    const StutterSummary stutter = explain([this] {
        tell(CgroupFrozen{now, task(kHog), "/games", true});
        switch_to(kIdle, kGameCpu);
        wait(50ms);
        start_by_timer(kHog, CpuId{3});
        tell(CgroupFrozen{now, task(kHog), "/games", false});
        hand_over(CpuId{3}, kGame, kGameCpu);
    });
    EXPECT_EQ(stutter.sentence,
              "60 ms: game was stopped for 50 ms by its cgroup's freezer, which hog had set");
}

TEST_F(Waiting, AHoleInTheSamplesIsStealOnlyIfTheHostAdmitsIt) {
    timeline.push(ProfileNamed{ProfileIndex{}, "cpu-clock", true});
    const auto sample = [this] {
        tell(Sample{.time = now,
                    .cpu = kGameCpu,
                    .task = task(kGame),
                    .mode = Mode::user,
                    .address = 0x1110,
                    .weight = Duration{2ms}.count()});
    };
    for (const Duration stolen : {40ms, 0ms}) {
        present();
        normal_frames(40);
        const Timestamp start = now;
        sample();
        wait(42ms);
        sample();
        timeline.push(StealReading{{start, now}, kGameCpu, stolen});
        normal_frames(60);
        wait(10ms);
    }
    const StreamSummary stream = only_stream();
    ASSERT_EQ(stream.stutters.size(), 2U);
    EXPECT_EQ(stream.stutters[0].sentence,
              "52 ms: game lost 40 ms while this virtual machine's host ran something else");
    EXPECT_EQ(stream.stutters[1].cause, Cause::cpu_bound);
}

TEST_F(Waiting, AStormOfInterruptsIsNamed) {
    const auto interrupt = [this](std::string_view name, Duration time) {
        tell(Interrupt{now, kGameCpu, task(kGame), InterruptEdge::irq_entry, name});
        wait(time);
        tell(Interrupt{now, kGameCpu, task(kGame), InterruptEdge::irq_exit});
    };
    in_every_frame = [&] { interrupt("local_timer", 5us); };
    const StutterSummary stutter = explain([&] {
        for (int turn = 0; turn < 400; ++turn) {
            interrupt("eth0", 90us);
            wait(10us);
        }
    });
    EXPECT_EQ(stutter.interrupt, "eth0");
    EXPECT_EQ(stutter.sentence, "50 ms: game lost 36 ms to interrupts, mostly eth0");
}

TEST_F(Waiting, TheInnermostZoneThatGrewIsNamed) {
    const auto work = [this](Duration physics) {
        const Timestamp start = now;
        wait(physics);
        note_zone("physics", {start, now});
        const Timestamp middle = now;
        wait(25ms);
        note_zone("render", {middle, now});
        note_zone("update", {start, now});
    };
    Duration physics = 1ms;
    in_every_frame = [&] { work(std::exchange(physics, 1ms)); };
    const StutterSummary stutter = explain([&] { physics = 45ms; });
    EXPECT_EQ(stutter.zone, "physics");
    EXPECT_EQ(stutter.sentence, "80 ms: game ran for 74 ms, in the zone \"physics\"");
}

TEST_F(Waiting, APipelineThatWasBuiltIsKnownWithNoSamples) {
    const StutterSummary stutter = explain([this] {
        for (int pipeline = 0; pipeline < 3; ++pipeline) {
            const Timestamp start = now;
            wait(10ms);
            timeline.push(PipelineBuilt{{start, now}, task(kGame)});
        }
    });
    EXPECT_EQ(stutter.reason, Reason::shader_compile);
    EXPECT_EQ(stutter.sentence,
              "40 ms: game ran for 34 ms, mostly compiling shaders for 3 Vulkan pipelines");
}

TEST_F(Waiting, AnIdleThreadIsHeldUpByNothingAndEachWaitIsInOneBucket) {
    wait(100ms);
    start_by_timer(kWorker, CpuId{2});
    be_preempted(kGameCpu, kHog, 50us);
    be_preempted(kGameCpu, kHog, 5ms);
    be_preempted(kGameCpu, kHog, 7ms);
    const OffCpuSummary game = off_cpu_of("game");
    EXPECT_EQ(game.times[OffCpuReason::io], 0ns);
    EXPECT_EQ(game.times[OffCpuReason::cpu], 12'050us);
    std::vector<std::int64_t> counts;
    for (const WaitBucket& bucket : game.wait_histogram.value()) {
        counts.push_back(bucket.count);
    }
    EXPECT_THAT(counts, ElementsAre(1, 1, 0, 2, 0, 0, 0));  // The worker waited for no time.
}

TEST_F(Waiting, AThreadThatIsStillHungCounts) {
    sleep_uninterruptibly(kGameCpu);
    wait(3s);
    EXPECT_EQ(off_cpu_of("game").times[OffCpuReason::io], 3s);
}

class Slowing : public Explaining {
protected:
    // `read` is told whether the frames are slow by now.
    SlowdownSummary slow_down(const std::function<void(Interval, bool)>& read) {
        present();
        for (const bool is_slow : {false, true}) {
            in_every_frame = [&] { wait(is_slow ? 10ms : 0ms); };
            for (int turn = 0; turn < 8; ++turn) {
                const Timestamp start = now;
                normal_frames(25);
                read({start, now}, is_slow);
            }
        }
        return only_stream().slowdowns.at(0);
    }
};

TEST_F(Slowing, AFallingClockAndThrottlingAreSaid) {
    const SlowdownSummary slowdown = slow_down([this](Interval interval, bool is_slow) {
        timeline.push(SystemReading{interval, SystemSensor::cpu_clock, is_slow ? 1200.0 : 4200.0});
        timeline.push(SystemReading{interval, SystemSensor::cpu_throttled, is_slow ? 100.0 : 0.0});
    });
    EXPECT_EQ(slowdown.sentence,
              "frames slowed from 10 ms to 20 ms as the CPU's clock fell from 4200 to 1200 MHz and "
              "the CPU was throttled for heat: in one of them, game ran for 14 ms");
}

TEST_F(Slowing, FullVideoMemoryIsSaidButNotTheClockOfAGpuWithLessToDo) {
    timeline.push(GpuFound{"card0"});
    const SlowdownSummary slowdown = slow_down([this](Interval interval, bool is_slow) {
        timeline.push(SensorReading{interval, "card0", Sensor::clock, is_slow ? 600.0 : 2000.0});
        timeline.push(SensorReading{interval, "card0", Sensor::memory_total, 8e9});
        timeline.push(SensorReading{interval, "card0", Sensor::memory_used, is_slow ? 7.9e9 : 6e9});
    });
    ASSERT_EQ(slowdown.circumstances.size(), 1U);
    EXPECT_EQ(slowdown.circumstances[0].change, Change::video_memory_full);
}

TEST_F(Slowing, AMoveToEfficiencyCoresIsSaid) {
    constexpr CpuId kSmallCpu{3};
    timeline.push(CpuPlaced{.cpu = kGameCpu, .kind = CoreKind::performance});
    timeline.push(CpuPlaced{.cpu = kSmallCpu, .kind = CoreKind::efficiency});
    present();
    normal_frames(100);
    switch_to(kIdle, kGameCpu, Departure::runnable);
    switch_to(kGame, kSmallCpu);
    for (int frame = 0; frame < 100; ++frame) {
        wait(14ms);
        sleep_on_timer(kSmallCpu, 6ms);
        present();
    }
    EXPECT_THAT(only_stream().slowdowns.at(0).sentence,
                testing::HasSubstr("20 ms as the work moved to efficiency cores:"));
}

}  // namespace
}  // namespace ringside
