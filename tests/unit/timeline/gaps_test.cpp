// What gaps do to shares, and what is told too late for its own interval.
#include <gmock/gmock.h>

#include "query/summary/interval_cutter.h"
#include "report/data/condition.h"
#include "tests/support/frame_story.h"

namespace ringside {
namespace {

class KnownTime : public Story {
protected:
    KnownTime() {
        timeline.push(CpuListed{CpuId{1}});
        introduce(10, "left");
        introduce(20, "right");
        switch_at(0, 0, 10, Departure::asleep, 0);
        switch_at(0, 0, 20, Departure::asleep, 1);
        confirm(0);
    }

    void confirm(std::int64_t time) {
        tell(Sample{at(time), CpuId{0}, task(10), Mode::user});
        tell(Sample{at(time), CpuId{1}, task(20), Mode::user});
    }

    static TimeSummary domain_time(const Summary& summary, const std::string& id) {
        return std::ranges::find(summary.domains, id, &DomainSummary::id)->time;
    }
};

TEST_F(KnownTime, AGapHidesOnlyWhatRanOnItsCpu) {
    tell(GapBegan{at(20), CpuId{1}, ChannelKind::sched});
    tell(GapEnded{at(80), CpuId{1}, ChannelKind::sched});
    confirm(90);
    const Summary summary = end_at(100);
    EXPECT_EQ(domain_time(summary, "process:left").known, 100ms);
    EXPECT_EQ(domain_time(summary, "process:right").known, 40ms);
    EXPECT_EQ(domain_time(summary, "process:right").run, 40ms);
}

TEST_F(KnownTime, NorDoesItHideAThreadThatMovesAmongOtherCpus) {
    timeline.push(CpuListed{CpuId{2}});
    tell(GapBegan{at(10), CpuId{1}, ChannelKind::sched});
    switch_at(30, 10, 0, Departure::asleep, 0);
    switch_at(90, 0, 10, Departure::asleep, 2);
    EXPECT_EQ(domain_time(end_at(100), "process:left").known, 100ms);
}

TEST_F(KnownTime, GapsThatOverlapCountOnce) {
    tell(GapBegan{at(20), CpuId{1}, ChannelKind::sched, GapReason::paused});
    tell(GapBegan{at(30), CpuId{1}});
    tell(GapEnded{at(40), CpuId{1}, ChannelKind::sched});
    tell(GapEnded{at(50), CpuId{1}});
    confirm(60);
    EXPECT_EQ(end_at(100).health.missed[ChannelKind::sched], 15ms) << "on one CPU of two";
}

TEST_F(KnownTime, AnIntervalDoesNotTakeThePastOfAProcessThatTurnsOutToBeAGuest) {
    IntervalCutter cutter{Detail::all};
    confirm(100);
    std::ignore = cutter.next(timeline.model());
    tell(GuestEntry{at(105), CpuId{0}, task(10), 0});
    timeline.advance(at(110));
    EXPECT_EQ(run_of_domain(cutter.next(timeline.model()).value().summary(), "vm:left"), 10ms);
}

TEST_F(KnownTime, WhatIsToldLateDoesNotExceedTheIntervalThatItLandsIn) {
    IntervalCutter cutter{Detail::all};
    timeline.push(GpuFound{"gpu"});
    confirm(1000);
    std::ignore = cutter.next(timeline.model());
    timeline.advance(at(1100));
    const Interval read{at(0), at(1100)};
    timeline.push(StealReading{read, CpuId{0}, 500ms});
    timeline.push(EngineReading{read, "gpu", "gfx", 1});
    timeline.push(ClientReading{read, "gpu", "gfx", Pid{10}, 550ms});
    const Summary interval = cutter.next(timeline.model()).value().summary();
    EXPECT_EQ(interval.cpus.at(0).steal, 100ms);
    EXPECT_EQ(interval.engines.at(0).polled, 100ms);
    EXPECT_EQ(interval.engines.at(0).work.busy, 50ms);
    EXPECT_EQ(interval.engines.at(0).clients.at(0).work.busy, 50ms);
}

class FramesInGaps : public FrameStory {
protected:
    FramesInGaps() {
        switch_at(0, 0, kGame);
        present();
    }

    // Each lasts 10 ms. The game runs for the first, and its job for the other nine.
    void draw(int count, bool are_jobs_seen) {
        for (int frame = 0; frame < count; ++frame) {
            wait(1ms);
            tell(Switch{now, CpuId{0}, task(kGame), Departure::asleep, kIdleTid});
            if (are_jobs_seen) {
                tell(JobQueued{now, {1, ++jobs}, task(kGame)});
                tell(JobHandedOver{now, {1, jobs}, {"", "gfx"}});
            }
            wait(9ms);
            if (are_jobs_seen) {
                tell(JobDone{now, {1, jobs}});
            }
            tell(Wakeup{now, Tid{kGame}, CpuId{0}, "", CpuId{0}, task(0), true, true});
            tell(Switch{now, CpuId{0}, task(0), Departure::runnable, Tid{kGame}});
            present();
        }
    }

    void pause(ChannelKind channel) { tell(GapBegan{now, CpuId{0}, channel, GapReason::paused}); }
    void resume(ChannelKind channel) { tell(GapEnded{now, CpuId{0}, channel}); }

    static std::string verdict(const std::string& condition, const Summary& summary) {
        const auto met = Condition::parse(condition).value().check(summary);
        return met ? met->value_or("passes") : "cannot tell";
    }

    std::uint64_t jobs = 0;
};

TEST_F(FramesInGaps, GpuTimeIsOfTheFramesWhoseJobsWereSeen) {
    draw(50, true);
    pause(ChannelKind::gpu);
    draw(150, false);
    const Summary summary = finish();
    const FrameFigures figures = summary.frames.at(0).figures;
    EXPECT_EQ(figures.gpu, 9ms);
    EXPECT_EQ(figures.bound_by, "gpu");
    EXPECT_EQ(figures.gpu_known, 500ms);
    EXPECT_EQ(summary.engines.at(0).known, 500ms);
    EXPECT_EQ(verdict("gpu_ms>8", summary), "gpu_ms is 9");
    EXPECT_EQ(verdict("gpu_ms>20", summary), "cannot tell");
    EXPECT_EQ(verdict("max_ms>20", summary), "passes");
}

TEST_F(FramesInGaps, WithNoJobSeenNothingSaysWhatBoundsThem) {
    pause(ChannelKind::gpu);
    draw(100, false);
    EXPECT_EQ(only_stream().figures.bound_by, std::nullopt);
}

TEST_F(FramesInGaps, AConditionCannotPassOnFramesThatWereNotSeen) {
    draw(50, true);
    pause(ChannelKind::frames);
    draw(50, true);
    resume(ChannelKind::frames);
    draw(50, true);
    const Summary summary = finish();
    EXPECT_EQ(verdict("max_ms>20", summary), "cannot tell");
    EXPECT_THAT(verdict("max_ms>5", summary), testing::StartsWith("max_ms is"));
    EXPECT_EQ(verdict("lost>0", summary), "passes");
}

}  // namespace
}  // namespace ringside
