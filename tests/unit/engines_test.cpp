#include <gtest/gtest.h>

#include "tests/support/story.h"

namespace ringside {
namespace {

class Jobs : public Story {
protected:
    void submit(std::int64_t time, std::uint64_t job, int thread) {
        tell(JobQueued{at(time), {job}, task(thread)});
        hand_over(time, job);
    }
    void hand_over(std::int64_t time, std::uint64_t job) {
        tell(JobHandedOver{at(time), {job}, {"", "gfx"}});
    }
    void finish(std::int64_t time, std::uint64_t job) { tell(JobDone{at(time), {job}}); }
};

TEST_F(Jobs, OneBehindAnotherStartsWhenThatEnds) {
    submit(0, 1, 10);
    submit(1, 2, 20);
    finish(10, 1);
    finish(14, 2);
    const EngineSummary engine = end_at(20).engines.at(0);
    EXPECT_EQ(engine.busy, 14ms);
    EXPECT_EQ(engine.jobs, 2);
    EXPECT_EQ(engine.clients.at(0).busy, 10ms);
    EXPECT_EQ(engine.clients.at(1).who.tid, Tid{20});
    EXPECT_EQ(engine.clients.at(1).busy, 4ms);
}

TEST_F(Jobs, OneStartsOnlyOnceTheDriverHasTakenIt) {
    tell(JobHandedOver{at(0), {1}, {"", "gfx"}, Tid{7}});
    tell(HandOverEnded{at(1), Tid{8}});
    tell(HandOverEnded{at(2), Tid{7}});
    tell(HandOverEnded{at(5), Tid{7}});
    finish(10, 1);
    EXPECT_EQ(end_at(20).engines.at(0).busy, 8ms);
}

TEST_F(Jobs, AKeyCanBeUsedAgainAndAJobCanHaveNoOwner) {
    submit(0, 1, 10);
    finish(2, 1);
    hand_over(5, 1);
    finish(10, 1);
    const EngineSummary engine = end_at(20).engines.at(0);
    EXPECT_EQ(engine.clients.at(0).who.pid, std::nullopt);
    EXPECT_EQ(engine.clients.at(0).busy, 5ms);
    EXPECT_EQ(engine.clients.at(1).busy, 2ms);
}

TEST_F(Jobs, OneThatIsStillExecutingIsBusyTimeButNotYetAJob) {
    submit(5, 1, 10);
    submit(6, 2, 20);
    const EngineSummary engine = end_at(105).engines.at(0);
    EXPECT_EQ(engine.busy, 100ms);
    EXPECT_EQ(engine.jobs, 0);
    EXPECT_EQ(engine.clients.size(), 1U);
}

TEST_F(Jobs, OneWhoseEndWasLostDoesNotRunForEver) {
    submit(0, 1, 10);
    submit(10, 2, 10);
    finish(12, 2);
    EXPECT_EQ(end_at(1000).engines.at(0).busy, 2ms);
}

TEST_F(Jobs, ThoseThatNeverEndAreGivenUpAndCounted) {
    const auto count = static_cast<std::int64_t>(Engines::kJobLimit) * 3;
    for (std::int64_t job = 0; job < count; ++job) {
        submit(job, static_cast<std::uint64_t>(job), 10);
    }
    EXPECT_GE(end_at(count).health.counters[Counter::incomplete_jobs], count * 2 / 3);
}

TEST_F(Jobs, AnEngineGetsADeviceOnlyIfThereIsNoDoubt) {
    timeline.apply(GpuFound{"0000:00:02.0", "", "i915", false});
    timeline.apply(GpuFound{"0000:03:00.0", "", "amdgpu", true});
    submit(0, 1, 10);
    EXPECT_EQ(summarise(timeline).engines.at(0).device, "0000:03:00.0");
    timeline.apply(GpuFound{"0000:04:00.0", "", "amdgpu", true});
    EXPECT_EQ(summarise(timeline).engines.at(0).device, std::nullopt);
}

TEST_F(Jobs, AreDrawnInTheirDomainsColour) {
    introduce(10, "game");
    introduce(20, "compositor");
    submit(0, 1, 10);
    finish(600, 1);
    submit(600, 2, 20);
    finish(800, 2);
    end_at(1000);
    const View view = ViewBuilder{ViewRange::whole}.build(timeline);
    const EngineLane& lane = view.gpus.at(0).engines.at(0);
    ASSERT_EQ(view.domains.at(0).name, "game");
    EXPECT_EQ(lane.layers.at(0).slot, view.domains.at(0).slot);
    EXPECT_EQ(lane.layers.at(1).slot, view.domains.at(1).slot);
    EXPECT_FLOAT_EQ(lane.layers.at(0).busy.front(), 1);
    EXPECT_FLOAT_EQ(lane.layers.at(1).busy.front(), 0);
    EXPECT_FLOAT_EQ(lane.busy.value(), 0.8F);
}

}  // namespace
}  // namespace ringside
