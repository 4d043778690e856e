// Steps, zones and plots in the model.
#include "tests/support/explain_story.h"

namespace ringside {
namespace {

class Serving : public Explaining {
protected:
    Serving() { timeline.push(StepsRead{now}); }

    void tell_call(Interval call, int id = kGame, const std::string& step = "handle") {
        const auto bits = [](Timestamp time) {
            return static_cast<std::uint64_t>(nanoseconds_of(time));
        };
        timeline.push(StepsEnded{task_of(id), step, 10ms, {bits(call.start), bits(call.end)}});
    }

    // Each runs for a millisecond besides, and the server rests between them.
    void serve(int count, const std::function<void()>& extra = [] {}) {
        for (int call = 0; call < count; ++call) {
            const Timestamp start = now;
            wait(1ms);
            extra();
            tell_call({start, now});
            timeline.push(StepsRead{now});
            sleep_on_timer(kGameCpu, 30ms);
        }
    }

    const Journal::Annotations& annotations_of(AnnotationKind kind, int id) {
        const ThreadTable& threads = timeline.model().threads;
        return timeline.model().journal.annotations(kind, threads.handle_of(threads.find(Tid{id})));
    }
};

TEST_F(Serving, ASlowCallIsExplainedAgainstNormalOnesAndRestsAreNoCalls) {
    serve(40);
    serve(1, [&] { be_preempted(kGameCpu, kHog, 40ms); });
    serve(59);
    const StreamSummary stream = only_stream();
    EXPECT_EQ(stream.step.value().name, "handle");
    EXPECT_EQ(stream.count, 100);
    EXPECT_EQ(stream.figures.p50, rounded_length(1ms));
    EXPECT_EQ(stream.figures.p99, rounded_length(1ms));
    EXPECT_EQ(stream.figures.p999, rounded_length(41ms));
    EXPECT_FALSE(stream.figures.average_fps || stream.figures.low_fps() || stream.figures.bound_by);
    ASSERT_EQ(lengths_of(stream.stutters), Lengths{41ms});
    EXPECT_EQ(stream.stutters[0].cause, Cause::preempted);
    EXPECT_EQ(stream.stutters[0].excess, 40ms);
    EXPECT_EQ(culprit_of(stream.stutters[0]), "hog");
}

TEST_F(Serving, EvidenceIsKeptForACallThatIsStillGoingOn) {
    serve(20);
    serve(1, [&] {
        const Timestamp start = now - 1ms;
        be_preempted(kGameCpu, kHog, 3s);
        for (int turn = 0; turn < 20; ++turn) {
            sleep_on_timer(kGameCpu, 50ms);
            timeline.push(StepsRead{start});
        }
    });
    serve(20);
    EXPECT_EQ(breakdown_of(only_stream().stutters.at(0)),
              (Breakdown{{"cpu_bound", 1ms}, {"preempted", 3s}, {"sleep", 1s}}));
}

TEST_F(Serving, ThreadsShareAStreamStepsDoNotAndOthersCallsAreLeftOut) {
    wait(5ms);
    tell_call({at(1), at(2)});
    tell_call({at(1), at(3)}, kWorker);
    tell_call({at(1), at(2)}, kWorker, "parse");
    tell_call({at(1), at(2)}, kHog);
    tell_call({at(-1), at(2)});
    const Summary summary = finish();
    ASSERT_EQ(summary.frames.size(), 2U);
    EXPECT_EQ(summary.frames[0].count, 2);
    EXPECT_EQ(summary.frames[1].step.value().name, "parse");
}

TEST_F(Serving, InAFloodOfSlowCallsAllAreCountedAndTheLongestExplained) {
    wait(100ms);
    for (int call = 0; call < 5000; ++call) {
        tell_call({now - (call == 4000 ? 90ms : 20ms), now});
    }
    const Summary summary = finish();
    const StreamSummary& stream = summary.frames.at(0);
    EXPECT_EQ(stream.stutter_count, 5000);
    EXPECT_LT(stream.stutters.size(), 300U);
    EXPECT_THAT(lengths_of(stream.stutters), testing::Contains(90ms));
    EXPECT_EQ(summary.health.limits[Limit::slow_steps], 5000 - std::ssize(stream.stutters));
    EXPECT_EQ(timeline.model().streams[StreamIndex{}].frames.size(), 1U) << "drawn";
}

TEST_F(Serving, ZonesAndBuildsOfPipelinesAreEvidenceOnTheirThreads) {
    wait(10ms);
    timeline.push(ZoneEnded{{at(2), at(5)}, task_of(kWorker), "load"});
    timeline.push(PipelineBuilt{{at(3), at(9)}, task_of(kGame)});
    ASSERT_EQ(annotations_of(AnnotationKind::zone, kWorker).size(), 1U);
    EXPECT_EQ(*annotations_of(AnnotationKind::zone, kWorker)[0].name, "load");
    EXPECT_EQ(annotations_of(AnnotationKind::zone, kWorker)[0].interval.length(), 3ms);
    ASSERT_EQ(annotations_of(AnnotationKind::pipeline_build, kGame).size(), 1U);
    EXPECT_EQ(annotations_of(AnnotationKind::pipeline_build, kGame)[0].interval.start, at(3));
    EXPECT_TRUE(annotations_of(AnnotationKind::zone, kGame).empty());
}

TEST_F(Serving, ZonesAreSummedInsideTheWindowAndTheirNamesAreLimited) {
    wait(10ms);
    timeline.push(ZoneEnded{{at(-5), at(2)}, task_of(kGame), "load"});
    timeline.push(ZoneEnded{{at(3), at(9)}, task_of(kWorker), "load"});
    for (std::size_t name = 0; name < kLimits[Limit::zones].size; ++name) {
        timeline.push(ZoneEnded{{at(1), at(2)}, task_of(kGame), std::to_string(name)});
    }
    const Summary summary = finish();
    const ZoneFigures& load = summary.zones.at(0);
    EXPECT_EQ(std::tuple(*load.name, load.count, load.total, load.longest),
              std::tuple("load", 2, 8ms, 6ms));
    EXPECT_EQ(summary.health.limits[Limit::zones], 1);
}

TEST_F(Serving, StepsZonesAndPlotsAreDrawnWhereTheyHappenedThoughToldLater) {
    wait(240ms);
    tell_call({at(10), at(30)});
    timeline.push(ZoneEnded{{at(50), at(60)}, task_of(kGame), "load"});
    timeline.push(ValuePlotted{at(100), "queue", -2});
    timeline.push(ValuePlotted{at(200), "queue", 6});
    finish();
    const View view = ViewBuilder::build(timeline.model(), {{at(0), 1ms, 240}});
    EXPECT_TRUE(view.frames.empty());
    const Series& slow = view.steps.at(0).calls.stutter;
    EXPECT_EQ((Series{slow[9], slow[10], slow[29], slow[30]}), (Series{0, 20, 20, 0}));
    const Series& zone = view.program.zones.at(0).inside;
    EXPECT_EQ((Series{zone[49], zone[50], zone[59], zone[60]}), (Series{0, 1, 1, 0}));
    const PlotLane& plot = view.program.plots.at(0);
    EXPECT_EQ(std::tuple(plot.floor, plot.above_floor[199], plot.above_floor[230], plot.latest),
              std::tuple(-2, 0, 8, 6));
}

}  // namespace
}  // namespace ringside
