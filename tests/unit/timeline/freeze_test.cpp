// When a window's silence is a freeze, and when it is not.
#include "query/summary/interval_cutter.h"
#include "report/data/condition.h"
#include "tests/support/frame_story.h"

namespace ringside {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

void expect_freeze(const StreamSummary& stream, Duration length) {
    EXPECT_EQ(lengths_of(stream.stutters), Lengths{length});
    EXPECT_FALSE(stream.stutters.at(0).has_ended);
    EXPECT_EQ(stream.stutter_count, 1);
    EXPECT_EQ(stream.figures.longest, rounded_length(length));
}

using Freeze = FrameStory;

TEST_F(Freeze, CountsWhileItIsGoingOn) {
    play(100);
    wait(5s);
    const Summary summary = summarise(timeline.model());
    const StutterSummary& freeze = summary.frames.at(0).stutters.at(0);
    EXPECT_FALSE(freeze.has_ended);
    EXPECT_GT(freeze.interval.length(), 4400ms);
    EXPECT_TRUE(Condition::parse("max_ms>4000").value().check(summary).value());

    const FrameLane lane = ViewBuilder{ViewRange::present}.build(timeline.model()).frames.at(0);
    EXPECT_THAT(lane.explained.value_or(StutterSummary{}).sentence, HasSubstr("frozen for 4"));
    EXPECT_EQ(lane.latest.average_fps, 0);
}

TEST_F(Freeze, StaysOnTheHudWhenAllItsFramesHaveScrolledOut) {
    play(100);
    wait(60s);
    EXPECT_THAT(ViewBuilder{ViewRange::present}.build(timeline.model()).frames, testing::SizeIs(1));
    expect_freeze(only_stream(), 60s);
}

TEST_F(Freeze, CountsOnceIfAPresentEndsIt) {
    play(100);
    frames(1, {45s});
    frames(100, {10ms});
    const StreamSummary stream = only_stream();
    EXPECT_EQ(lengths_of(stream.stutters), Lengths{45s});
    EXPECT_TRUE(stream.stutters.at(0).has_ended);
}

TEST_F(Freeze, EndsWithTheProgram) {
    play(100);
    wait(3s);
    exit_game();
    wait(5s);
    expect_freeze(only_stream(), 3s);
}

TEST_F(Freeze, IsInEachIntervalThatItLastsThrough) {
    play(100);
    IntervalCutter cutter{Detail::all};
    std::ignore = cutter.next(timeline.model());
    for (int interval = 1; interval <= 3; ++interval) {
        wait(2s);
        const StreamSummary stream = cutter.next(timeline.model()).value().summary().frames.at(0);
        EXPECT_EQ(stream.count, 0);
        EXPECT_GT(stream.figures.longest, interval * 2s - 600ms);
    }
}

TEST_F(Freeze, IsNotTheSecondThatItTakesToShutDown) {
    play(100);
    wait(990ms);
    exit_game();
    wait(5s);
    EXPECT_THAT(only_stream().stutters, IsEmpty());
}

TEST_F(Freeze, IsTakenBackIfTheProgramThenClosesItsWindow) {
    play(100);
    for (int step = 0; step < 14; ++step) {
        wait(100ms);
    }
    change_surface(SurfaceChange::destroyed);
    wait(50ms);
    exit_game();
    const StreamSummary stream = only_stream();
    EXPECT_THAT(stream.stutters, IsEmpty());
    EXPECT_EQ(stream.figures.longest, rounded_length(10ms));
}

TEST_F(Freeze, StaysIfTheProgramDiesAsSoon) {
    play(100);
    wait(1400ms);
    exit_game();
    expect_freeze(only_stream(), 1400ms);
}

TEST_F(Freeze, IsNotTheTimeAfterTheWindowHasClosed) {
    play(100);
    wait(100ms);
    change_surface(SurfaceChange::destroyed);
    wait(40s);
    EXPECT_THAT(only_stream().stutters, IsEmpty());
}

TEST_F(Freeze, EndsWhenTheWindowCloses) {
    play(100);
    wait(2s);
    change_surface(SurfaceChange::destroyed);
    wait(5s);
    expect_freeze(only_stream(), 2s);
}

TEST_F(Freeze, CanFollowASwapchainThatWasMadeAnew) {
    play(100);
    change_surface(SurfaceChange::destroyed);
    wait(50ms);
    change_surface(SurfaceChange::created);
    wait(2950ms);
    expect_freeze(only_stream(), 3s);
}

TEST_F(Freeze, IsNotTheRestOfAProgramThatHasDrawnOnlyAFewFrames) {
    play(5);
    wait(10s);
    EXPECT_THAT(only_stream().stutters, IsEmpty());
}

TEST_F(Freeze, IsNotTheRestOfAProgramThatDrawsAClock) {
    play(60, 500ms);
    wait(10s);
    EXPECT_THAT(only_stream().stutters, IsEmpty());
}

TEST_F(Freeze, IsNotTheRestOfAProgramThatDrawsInBursts) {
    for (int burst = 0; burst < 3; ++burst) {
        play(40);
        wait(3s);
    }
    EXPECT_THAT(only_stream().stutters,
                testing::Each(testing::Field(&StutterSummary::has_ended, true)));
}

TEST_F(Freeze, CanComeJustAfterALoad) {
    play(1000);
    frames(1, {2s, 10ms, 10ms});
    wait(3s);
    EXPECT_EQ(lengths_of(only_stream().stutters), (Lengths{2s, 3s}));
}

TEST_F(Freeze, IsABusyLoopHoweverFewFramesCameBefore) {
    switch_at(0, 0, kGame);
    play(3);
    for (int slice = 0; slice < 300; ++slice) {
        wait(10ms);
        tell(Switch{now, CpuId{0}, task(kGame), Departure::runnable, Tid{0}});
        tell(Switch{now, CpuId{0}, task(0), Departure::runnable, Tid{kGame}});
    }
    const StreamSummary stream = only_stream();
    expect_freeze(stream, 3s);
    EXPECT_EQ(stream.stutters.at(0).cause, Cause::cpu_bound);
}

TEST_F(Freeze, IsNotBlamedOnWhoeverKillsTheProgram) {
    constexpr int kKiller = 200;
    introduce(kKiller, "timeout");
    switch_at(0, 0, kGame);
    play(100);
    tell(Switch{now, CpuId{0}, task(kGame), Departure::asleep, Tid{kKiller}});
    wait(3s);
    tell(Wakeup{.time = now,
                .tid = Tid{kGame},
                .target = CpuId{0},
                .cpu = CpuId{0},
                .current = task(kKiller)});
    exit_game();
    const StutterSummary freeze = only_stream().stutters.at(0);
    EXPECT_FALSE(freeze.culprit);
    EXPECT_THAT(freeze.sentence, HasSubstr("game slept for 3000 ms with nothing to wake it"));
}

TEST_F(Freeze, IsNotOneWindowsRestWhileAnotherGoesOn) {
    for (int frame = 0; frame < 500; ++frame) {
        wait(10ms);
        present(1);
        if (frame < 100) {
            present(2);
        }
    }
    for (const StreamSummary& stream : finish().frames) {
        EXPECT_THAT(stream.stutters, IsEmpty());
    }
}

TEST_F(Freeze, IsNotALaunchersRestOnceItsGameDraws) {
    introduce(101, "child", kGame);
    play(100);
    for (int frame = 0; frame < 500; ++frame) {
        wait(10ms);
        present(1, FrameSource::layer, 101);
    }
    const Summary summary = finish();
    EXPECT_EQ(summary.frames.at(1).who.name, "game");
    EXPECT_THAT(summary.frames.at(1).stutters, IsEmpty());
}

TEST_F(Freeze, IsNotLookedForInOtherPrograms) {
    introduce(200, "browser");
    for (int frame = 0; frame < 100; ++frame) {
        wait(10ms);
        present(1, FrameSource::uprobe, 200);
    }
    wait(5s);
    EXPECT_THAT(only_stream().stutters, IsEmpty());
}

TEST_F(Freeze, IsNotATimeInWhichTheWiresWereNotRead) {
    timeline.push(Coverage{.polled_presents = true});
    play(100);
    timeline.push(WiresRead{now});
    wait(5s);
    EXPECT_THAT(summarise(timeline.model()).frames.at(0).stutters, IsEmpty());
}

class FreezeBeforeALimit : public FrameStory {
protected:
    FreezeBeforeALimit() : FrameStory({kTimeZero, at(3000)}) {}
};

TEST_F(FreezeBeforeALimit, CountsUpToIt) {
    play(100);
    frames(1, {4s});
    frames(100, {10ms});
    expect_freeze(only_stream(), 2s);
}

class FreezeWithATrigger : public FrameStory {
protected:
    FreezeWithATrigger() : FrameStory({kTimeZero, kNever}, {{std::nullopt, 50ms}}) {}
};

TEST_F(FreezeWithATrigger, FiresItOnceAndBeforeItsEnd) {
    play(100);
    const Timestamp began = now;
    wait(2s);
    const Alarm alarm = timeline.model().triggers.first_after(kTimeZero).value_or(Alarm{});
    EXPECT_EQ(alarm.frame.value_or(Interval{}).start, began);
    frames(1, {20s});
    frames(100, {10ms});
    EXPECT_FALSE(timeline.model().triggers.first_after(alarm.event.end));
}

TEST_F(FreezeWithATrigger, ASlowFrameThatIsNoStutterIsStillExplainedInThePicture) {
    play(50, 60ms);
    const Alarm alarm = timeline.model().triggers.first_after(kTimeZero).value_or(Alarm{});
    const View view = ViewBuilder{ViewRange::present}.build(timeline.model(), alarm.frame);
    EXPECT_EQ(view.frames.at(0).explained.value_or(StutterSummary{}).interval.start, at(0));
}

}  // namespace
}  // namespace ringside
