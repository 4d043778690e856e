#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/environment.h"
#include "tests/support/sandbox.h"
#include "tests/unit/report/export_story.h"
#include "tests/unit/report/pftrace_reader.h"

namespace ringside {
namespace {

using testing::ElementsAre;

double story_ms(std::int64_t time) {
    return static_cast<double>(time - nanoseconds_of(at(0))) / 1e6;
}

// "1-5 game S", in the story's milliseconds.
std::vector<std::string> stays_on(const ReadTrace& trace, int cpu) {
    const std::map<std::int64_t, std::string> states{
        {0, "R"}, {1, "S"}, {2, "D"}, {16, "X"}, {1024, "N"}};
    std::vector<std::string> stays;
    for (const auto& [start, end, tid, name, state] : trace.cpus.at(cpu)) {
        if (end < 0) {
            stays.push_back(fmt::format("{:g}- {}", story_ms(start), tid == 0 ? "idle" : name));
        } else {
            stays.push_back(fmt::format("{:g}-{:g} {}", story_ms(start), story_ms(end),
                                        tid == 0 ? "idle" : name + " " + states.at(state)));
        }
    }
    return stays;
}

std::vector<std::string> spans_in(const ReadTrace& trace, std::string_view category) {
    std::vector<std::string> spans;
    for (const ReadTrace::Span& span : trace.spans_of(category)) {
        spans.push_back(
            fmt::format("{:g}-{:g} {}", story_ms(span.start), story_ms(span.end), span.name));
    }
    return spans;
}

class Pftrace : public testing::Test, public ExportStory {
protected:
    Pftrace() : ExportStory(start_pftrace_export) {
        launch(10, "game");
        introduce(20, "mixer");
    }

    ReadTrace read_at(std::int64_t time) { return ReadTrace{end_at(at(time))}; }

    void wake_at(std::int64_t time, int id, int waker, int cpu, bool by_interrupt = false) {
        tell(Wakeup{at(time), Tid{id}, CpuId{0}, "", CpuId{cpu}, task(waker), by_interrupt,
                    by_interrupt});
    }
};

TEST_F(Pftrace, HasEachStayOnACpuAndHowItEnded) {
    switch_at(1, 0, 10);
    switch_at(3, 10, 20, Departure::runnable);
    tell(Switch{.time = at(4),
                .cpu = CpuId{0},
                .previous = task(20),
                .departure = Departure::asleep,
                .next = Tid{10},
                .is_uninterruptible = true});
    switch_at(6, 10, 0);
    switch_at(7, 0, 20);
    switch_at(8, 20, 10, Departure::dead);
    const ReadTrace trace = read_at(10);
    EXPECT_THAT(stays_on(trace, 0),
                ElementsAre("0-1 idle", "1-3 game R", "3-4 mixer D", "4-6 game S", "6-7 idle",
                            "7-8 mixer X", "8-10 game R", "10- idle"));
    EXPECT_THAT(trace.freed_threads, ElementsAre(20));
}

TEST_F(Pftrace, NamesAProcessAfterItsProgramAndNotItsThread) {
    timeline.push(ThreadSeen{at(0), {Pid{10}, Tid{11}}, Pid{1}, false, "render"});
    switch_at(1, 0, 11);
    const ReadTrace trace = read_at(2);
    EXPECT_EQ(trace.process_of_thread.at(11), 10);
    EXPECT_EQ(trace.process_names.at(10), "game");
    EXPECT_THAT(stays_on(trace, 0), testing::Contains("1-2 render R"));
}

TEST_F(Pftrace, SaysWhoWokeAThreadAndWhetherAnInterruptDid) {
    switch_at(1, 0, 20, Departure::runnable, 1);
    wake_at(2, 10, 20, 1);
    switch_at(3, 0, 10);
    switch_at(4, 10, 0);
    wake_at(5, 10, 20, 1, true);
    switch_at(6, 0, 10);
    EXPECT_THAT(read_at(7).wakes,
                ElementsAre(testing::FieldsAre(nanoseconds_of(at(2)), 10, 20, false),
                            testing::FieldsAre(nanoseconds_of(at(5)), 10, 20, true)));
}

// Perfetto would ignore it where it was recorded.
TEST_F(Pftrace, MovesAWakeupThatCameJustBeforeTheSleepToJustAfterIt) {
    switch_at(1, 0, 20, Departure::runnable, 1);
    switch_at(1, 0, 10);
    wake_at(2, 10, 20, 1);
    switch_at(3, 10, 0);
    switch_at(5, 0, 10);
    const ReadTrace trace = read_at(6);
    EXPECT_THAT(stays_on(trace, 0), testing::Contains("1-3 game S"));
    EXPECT_THAT(trace.wakes,
                ElementsAre(testing::FieldsAre(nanoseconds_of(at(3)) + 1, 10, 20, false)));
}

TEST_F(Pftrace, AGapIsNeitherIdleNorARunNorAWait) {
    switch_at(1, 0, 10);
    wake_at(2, 20, 10, 0);
    tell(Interrupt{at(3), CpuId{0}, task(10), InterruptEdge::irq_exit});
    tell(GapBegan{at(4), CpuId{0}, ChannelKind::sched});
    tell(GapEnded{at(7), CpuId{0}, ChannelKind::sched, 5});
    switch_at(8, 0, 10);
    switch_at(9, 10, 0);
    const ReadTrace trace = read_at(10);
    EXPECT_THAT(stays_on(trace, 0),
                ElementsAre("0-1 idle", "1-4 game N", "4-4 mixer N", "4-7 [not recorded] N",
                            "7-8 idle", "8-9 game S", "9-10 idle", "10- idle"));
    EXPECT_THAT(spans_in(trace, "gap"), ElementsAre("4-7 lost"));
}

TEST_F(Pftrace, TheTimeOfAMissedSwitchIsNotIdle) {
    switch_at(1, 0, 10);
    switch_at(2, 10, 0);
    switch_at(6, 20, 0);
    EXPECT_THAT(stays_on(read_at(6), 0), testing::Contains("2- [not recorded]"));
}

TEST_F(Pftrace, SamplesGetNamesThatComeAfterThem) {
    const std::array<std::uint64_t, 3> chain{entry_for(ChainMark::kernel), 0x1010, 0x2010};
    switch_at(1, 0, 10);
    for (const int time : {2, 3}) {
        tell(Sample{at(time), CpuId{0}, task(10), Mode::kernel, true, 0x1010,
                    std::as_bytes(std::span{chain})});
    }
    for (const auto& [start, name] : {std::pair{0x1000U, "inner"}, {0x2000U, "outer"}}) {
        timeline.push(
            Symbol{.code = {CodeKind::kernel}, .start = start, .end = start + 0x100, .name = name});
    }
    const auto in_kernel = [](int time) {
        return testing::FieldsAre(nanoseconds_of(at(time)), 10, 1, ElementsAre("outer", "inner"));
    };
    EXPECT_THAT(read_at(4).samples, ElementsAre(in_kernel(2), in_kernel(3)));
}

TEST_F(Pftrace, HasFramesAndTheSentenceOfAStutterUnderTheirProcess) {
    switch_at(0, 0, 10);
    for (int frame = 0; frame <= 200; ++frame) {
        const int time = 10 * frame + (frame > 100 ? 90 : 0);
        tell(Interrupt{at(time), CpuId{0}, task(10), InterruptEdge::irq_exit});
        present_at(time, 10);
    }
    const ReadTrace trace = read_at(2090);
    EXPECT_EQ(trace.spans_of("frame").size(), 200U);
    EXPECT_THAT(spans_in(trace, "frame"), testing::Contains("1000-1100 stutter"));
    EXPECT_THAT(spans_in(trace, "stutter"), ElementsAre("1000-1100 100 ms: game ran for 100 ms"));
    EXPECT_EQ(trace.spans_of("stutter").at(0).pid, 10);
}

TEST_F(Pftrace, KeepsTheEndsOfZonesAndStepsInWhateverOrderTheyCome) {
    timeline.advance(at(20));
    timeline.push(ZoneEnded{{at(1), at(2)}, task(10), "inner"});
    timeline.push(ZoneEnded{{at(1), at(5)}, task(10), "outer"});
    timeline.push(ZoneEnded{{at(4), at(9)}, task(10), "astride"});
    std::vector<std::uint64_t> bounds;
    for (const int time : {12, 15, 10, 12}) {
        bounds.push_back(static_cast<std::uint64_t>(nanoseconds_of(at(time))));
    }
    timeline.push(StepsEnded{task(10), "serve", 1s, bounds});
    tell(Mark{at(21), "level \"2\""});
    const ReadTrace trace = read_at(30);
    EXPECT_THAT(spans_in(trace, "mark"),
                ElementsAre("1-5 outer", "1-2 inner", "4-9 astride", "21-21 level \"2\""));
    EXPECT_THAT(spans_in(trace, "step"), ElementsAre("10-12 serve", "12-15 serve"));
}

TEST_F(Pftrace, IsWrittenAsItGoesAndHasMoreZonesThanTheModelKeeps) {
    constexpr int kZones = 110'000;
    for (int zone = 0; zone < kZones; ++zone) {
        const Timestamp start = at(0) + zone * 10us;
        timeline.advance(start + 5us);
        timeline.push(ZoneEnded{{start, start + 5us}, task(10), "tick"});
    }
    EXPECT_FALSE(written.empty());
    EXPECT_EQ(read_at(1200).spans_of("mark").size(), std::size_t{kZones});
}

TEST_F(Pftrace, InDom0HasItsThreadsInSchedAndXensVcpusApart) {
    const XenVcpu guest{3, 0};
    timeline.push(XenRunstate{at(1), CpuId{0}, guest, XenState::runnable, XenState::running});
    switch_at(2, 0, 10);
    switch_at(4, 10, 0);
    timeline.push(XenRunstate{at(6), CpuId{0}, guest, XenState::running, XenState::blocked});
    const ReadTrace trace = read_at(8);
    EXPECT_THAT(stays_on(trace, 0), ElementsAre("0-2 idle", "2-4 game S", "4-8 idle", "8- idle"));
    EXPECT_THAT(spans_in(trace, "cpu"), ElementsAre("1-6 d3v0"));
}

TEST(PftraceWithoutRights, HasTheWorkloadsRunsWholeAndClaimsNoIdleTime) {
    ExportStory story{start_pftrace_export, {.own_switches = true}};
    story.launch(10, "game");
    for (const int start : {1, 6}) {
        story.tell(OwnSwitch{at(start), CpuId{0}, task(10), {}});
        story.tell(Sample{at(start + 1), CpuId{0}, task(10), Mode::user});
        story.tell(OwnSwitch{at(start + 3), CpuId{0}, task(10), Departure::asleep});
    }
    EXPECT_THAT(
        stays_on(ReadTrace{story.end_at(at(10))}, 0),
        ElementsAre("1-4 game S", "4-6 [not recorded] N", "6-9 game S", "9- [not recorded]"));
}

// The figures are those of the corpus's README.
ReadTrace pftrace_of_corpus(const std::string& arguments) {
    Sandbox sandbox;
    EXPECT_EQ(sandbox.run("ringside export -o out.pftrace $CORPUS/" + arguments).status, 0);
    return ReadTrace{sandbox.read("out.pftrace")};
}

TEST(PftraceOfTheCorpus, HasTheJobsOfAnEngine) {
    NEEDS_CORPUS();
    std::int64_t jobs = 0;
    std::int64_t busy = 0;
    for (const ReadTrace::Span& job :
         pftrace_of_corpus("trace-dat/amdgpu-steamvr.dat --from 630660.288800428")
             .spans_of("gpu")) {
        if (job.track.ends_with("gfx") && job.name == "RenderThread") {
            ++jobs;
            busy += job.end - job.start;
        }
    }
    EXPECT_NEAR(static_cast<double>(jobs), 426, 1) << "one may be running at the end";
    expect_within(static_cast<double>(busy), 1084.215e6, 0.1, "RenderThread's jobs");
}

TEST(PftraceOfTheCorpus, HasEachSampleWithItsMode) {
    NEEDS_CORPUS();
    std::map<std::int64_t, int> modes;
    for (const auto& sample : pftrace_of_corpus("perf-data/callgraph-3.8.data").samples) {
        ++modes[sample.mode];
    }
    EXPECT_THAT(modes, ElementsAre(testing::Pair(1, 658), testing::Pair(2, 1110)));
}

TEST(PftraceOfTheCorpus, HasAXenGuestsShareOfItsCpu) {
    NEEDS_CORPUS();
    double ran = 0;
    double whole = 0;
    for (const auto& [cpu, stays] : pftrace_of_corpus("xentrace/pv-30-percent.bin").cpus) {
        whole = std::max(whole, static_cast<double>(stays.back().start - stays.front().start));
        for (const ReadTrace::Stay& stay : stays) {
            ran += stay.name.starts_with("d1v") ? static_cast<double>(stay.end - stay.start) : 0;
        }
    }
    EXPECT_NEAR(ran / whole, 0.3, 0.03);
}

TEST(PftraceOfTheCorpus, IsAQuarterOfTheJsonEvenWithManySamples) {
    NEEDS_CORPUS();
    Sandbox sandbox;
    for (const char* name : {"out.perfetto-trace", "out.json"}) {
        sandbox.run(fmt::format("ringside export $CORPUS/lab/kvm-6.12.perf.data -o {}", name));
    }
    const std::string trace = sandbox.read("out.perfetto-trace");
    EXPECT_GT(ReadTrace{trace}.samples.size(), 1000U);
    EXPECT_LE(trace.size(), sandbox.read("out.json").size() / 4);
    EXPECT_THAT(sandbox.run("ringside report out.perfetto-trace").err,
                testing::HasSubstr("it is a Perfetto trace"));
}

}  // namespace
}  // namespace ringside
