// The figures of a benchmark, against frames whose lengths and stalls are given.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "capture/checkpoint.h"
#include "capture/live/run_description.h"
#include "overlay/actions/key_bindings.h"
#include "query/summary/interval_cutter.h"
#include "report/data/condition.h"
#include "report/report.h"
#include "tests/support/explain_story.h"

namespace ringside {
namespace {

using testing::HasSubstr;

nlohmann::json benchmark_json(const Summary& summary) {
    return nlohmann::json::parse(json_report(summary, true));
}

std::string benchmark_verdict(const std::string& text, const Summary& summary) {
    const auto condition = Condition::parse(text);
    if (!condition) {
        return "refused: " + condition.error().message;
    }
    const auto met = condition->check(summary);
    return met ? met->value_or("passes") : "cannot tell: " + met.error().message;
}

class FrameSpread : public FrameStory {
protected:
    // Of 2,000, the 1,000th is 10 ms long, the 1,900th 12, the 1,980th 30 and the 1,998th 50.
    Summary spread() {
        play(1800);
        frames(150, {12ms});
        frames(40, {30ms});
        frames(8, {50ms});
        frames(2, {90ms});
        return finish();
    }
};

TEST_F(FrameSpread, PercentilesLowsAndBucketsAreThoseOfTheFrames) {
    const Summary summary = spread();
    const nlohmann::json stream = benchmark_json(summary)["frames"].at(0);
    EXPECT_NEAR(stream["p50_ms"].get<double>(), 10, 0.01);
    EXPECT_NEAR(stream["p95_ms"].get<double>(), 12, 0.012);
    EXPECT_NEAR(stream["p999_ms"].get<double>(), 50, 0.05);
    EXPECT_NEAR(stream["low_01_fps"].get<double>(), 20, 0.02);
    std::vector<std::pair<double, int>> buckets;
    for (const nlohmann::json& bucket : stream["histogram"]) {
        buckets.emplace_back(bucket["up_to_ms"].get<double>(), bucket["count"].get<int>());
    }
    const std::vector<std::pair<double, int>> expected{{10, 1800}, {12.5, 150}, {16, 0}, {20, 0},
                                                       {25, 0},    {31.5, 40},  {40, 0}, {50, 8},
                                                       {63, 0},    {80, 0},     {100, 2}};
    EXPECT_EQ(buckets, expected);
    EXPECT_THAT(csv_report(summary, false), HasSubstr(",frames.histogram,#0/31.5,count,40\n"));
    EXPECT_THAT(text_report(summary), HasSubstr("0.1% low 20.0 fps"));
    EXPECT_THAT(text_report(summary), testing::ContainsRegex("up to +12.5 ms +150  #"));
}

TEST_F(FrameSpread, AConditionTakesEachOfThem) {
    const Summary summary = spread();
    for (const char* met : {"p50_ms<11", "median_ms > 9.5ms", "P95_MS>11", "p999_ms>0.049s",
                            "low_01_fps<21", "frames_over_30ms=10", "frames_over_29ms=50"}) {
        EXPECT_THAT(benchmark_verdict(met, summary), testing::ContainsRegex("^[a-z0-9_]+ is [0-9]"))
            << met;
    }
    for (const char* unmet :
         {"p50_ms>11", "p95_ms>13", "p999_ms>51", "low_01_fps<19", "frames_over_1s>0"}) {
        EXPECT_EQ(benchmark_verdict(unmet, summary), "passes") << unmet;
    }
    for (const char* bad : {"p98_ms>1", "frames_over_50>1", "lost_ms.weather>1", "avg_fps>2ms",
                            "1<p99_ms<5", "p99_ms", "p99_ms>", ">5", "counters.>1"}) {
        EXPECT_THAT(benchmark_verdict(bad, summary), testing::StartsWith("refused")) << bad;
    }
}

TEST_F(FrameSpread, OnePresentHasNoFigures) {
    present();
    wait(1ms);
    const nlohmann::json stream = benchmark_json(finish())["frames"].at(0);
    EXPECT_EQ(stream["low_01_fps"], nullptr);
    EXPECT_EQ(stream["lost_ns"], nullptr);
    EXPECT_EQ(stream["histogram"], nlohmann::json::array());
}

class LostTime : public Explaining {
protected:
    void stall(const std::function<void()>& extra) {
        extra();
        normal_frames(60);
    }
};

TEST_F(LostTime, GoesToTheCauseOfEachStall) {
    present();
    normal_frames(40);
    stall([&] { wait(50ms); });
    stall([&] { be_preempted(kGameCpu, kHog, 70ms); });
    stall([&] { wait(30ms); });
    const Summary summary = finish();
    const nlohmann::json lost = benchmark_json(summary)["frames"].at(0)["lost_ns"];
    EXPECT_EQ(lost["cpu_bound"], 80'000'000);
    EXPECT_EQ(lost["preempted"], 70'000'000);
    EXPECT_EQ(lost["sleep"], 0);
    EXPECT_EQ(benchmark_verdict("lost_ms>149", summary), "lost_ms is 150");
    EXPECT_EQ(benchmark_verdict("lost_ns.preempted>60ms", summary), "lost_ns.preempted is 7e+07");
    EXPECT_EQ(benchmark_verdict("lost_ms.io>0", summary), "passes");
    EXPECT_THAT(text_report(summary), HasSubstr("lost to stutters: cpu_bound 80"));
}

TEST_F(LostTime, OfAnIntervalIsItsOwn) {
    IntervalCutter cutter{Detail::all};
    present();
    normal_frames(200);
    for (const Duration length : {50ms, 30ms}) {
        stall([&] { wait(length); });
        normal_frames(200);
        EXPECT_EQ(cutter.next(timeline.model()).value().summary().frames.at(0).all_lost(), length);
    }
}

TEST_F(LostTime, AConditionTakesADomainsTimesAndNeverPassesOnWhatIsUnknown) {
    present();
    normal_frames(100);
    stall([&] { be_preempted(kGameCpu, kHog, 70ms); });
    const Summary summary = finish();
    EXPECT_EQ(benchmark_verdict("cpu_ms>600", summary), "workload.cpu_ms is 640");
    EXPECT_EQ(benchmark_verdict("workload.cpu_ns>1s", summary), "passes");
    EXPECT_EQ(benchmark_verdict("wait_ms>=70", summary), "workload.wait_ms is 70");
    EXPECT_EQ(benchmark_verdict("hog.cpu_ms>1 and game.off_cpu_ms.cpu>1", summary),
              "hog.cpu_ms is 70, game.off_cpu_ms.cpu is 70");
    EXPECT_EQ(benchmark_verdict("process:hog.cpu_percent>5", summary), "passes");
    EXPECT_THAT(benchmark_verdict("web.service.cpu_ms>1", summary),
                testing::AllOf(HasSubstr("cannot tell"), HasSubstr("has web.service,")));
    EXPECT_THAT(benchmark_verdict("counters.page-faults>1", summary),
                HasSubstr("-e turns a counter on"));
}

TEST(CounterConditions, TakeAnyNameThatACounterHas) {
    Summary summary;
    summary.domains.push_back({"workload", "make", DomainKind::workload, {}});
    summary.domains.back().counters = {{"cpu/event=0x3c/", "", "", 500, 1.0, 1s},
                                       {"LLC-loads", "", "", 7, 1.0, 1s}};
    EXPECT_EQ(benchmark_verdict("counters.cpu/event=0x3c/>=500", summary),
              "workload.counters.cpu/event=0x3c/ is 500");
    EXPECT_EQ(benchmark_verdict("make.counters.LLC-loads>7", summary), "passes");
}

// Loading takes a second, in frames of 100 ms. Then come two seconds of frames of 10 ms.
Summary summary_after_loading(std::optional<Duration> chosen, Duration recorded) {
    Timeline timeline{{.warm_up = chosen}};
    timeline.push(WindowOpened{at(0), recorded});
    timeline.push(ThreadSeen{at(0), task(100), Pid{1}, false, "game"});
    for (int time = 0; time <= 3500; time += time < 1000 ? 100 : 10) {
        timeline.advance(at(time));
        timeline.push(Present{at(time), task(100), FrameSource::layer, 1});
        if (time == 3000) {
            timeline.push(WindowEnded{at(time)});
        }
    }
    timeline.push(WindowClosed{at(3500)});
    return summarise(timeline.model());
}

TEST(WarmUpOfAStream, HoldsUnlessAnotherIsChosenAndTheTailCountsForNothing) {
    const Summary recorded = summary_after_loading(std::nullopt, 1s);
    EXPECT_EQ(recorded.window.length(), 2s);
    EXPECT_EQ(recorded.frames.at(0).count, 201);
    EXPECT_EQ(recorded.frames.at(0).frames_over(10ms), 0);
    EXPECT_EQ(benchmark_json(recorded)["run"]["warm_up_ns"], 1'000'000'000);
    EXPECT_EQ(summary_after_loading(0ns, 1s).frames.at(0).frames_over(10ms), 10);
    EXPECT_EQ(summary_after_loading(700ms, 1s).frames.at(0).frames_over(10ms), 3);
}

Note through_a_recording(const Note& note) {
    // The raw data follows the header, five fields and its own size.
    constexpr std::size_t kRawOffset = 8 + 5 * 8 + 4;
    ByteBuffer record;
    NoteEncoder{Pid{1}, CpuId{0}}.append_to(record, {&note, 1}, at(0));
    EXPECT_LT(record.size(), 1U << 16U);
    return decode_note(at(0), Bytes{record}.subspan(kRawOffset)).value();
}

TEST(RunNote, KeepsEveryWordAndMarksACommandThatIsTooLong) {
    const std::vector<std::string> words{"sh", "", "-c", std::string(5000, 'x'), "a b\n"};
    EXPECT_EQ(std::get<RunDescribed>(through_a_recording(RunDescribed{words})).command, words);
    const auto cut = std::get<RunDescribed>(through_a_recording(
        RunDescribed{.command = std::vector<std::string>(9000, "file.cpp"), .kernel = "6.1"}));
    EXPECT_THAT(cut.command.back(), testing::EndsWith("…"));
    EXPECT_EQ(cut.kernel, "6.1");
}

TEST_F(FrameSpread, TheRunHasTheGraphicsOfTheProcessThatDrewAndSoHasACheckpoint) {
    timeline.push(RunDescribed{{"./game", "it's"}, 1'700'000'000, "Ryzen", "6.1.0", 1 << 30});
    timeline.push(GraphicsDescribed{Pid{kGame}, GraphicsTrait::present_mode, "fifo"});
    timeline.push(GraphicsDescribed{Pid{kGame}, GraphicsTrait::present_mode, "mailbox"});
    timeline.push(GraphicsDescribed{Pid{7}, GraphicsTrait::present_mode, "immediate"});
    timeline.push(GpuFound{"0000:03:00.0", "Radeon", "amdgpu"});
    timeline.push(SettingFound{Setting::governor, "powersave"});
    play(10);
    const Summary summary = finish();
    EXPECT_EQ(benchmark_json(summary)["run"], nlohmann::json::parse(R"({
        "command": ["./game", "it's"], "exit_status": null, "signal": null, "left_running": null,
        "started": "2023-11-14T22:13:20Z", "warm_up_ns": 0, "present_mode": "mailbox",
        "renderer": null,
        "machine": {"cpu": "Ryzen", "gpus": [{"name": "Radeon", "driver": "amdgpu"}],
                    "driver": "amdgpu", "kernel": "6.1.0", "memory_bytes": 1073741824,
                    "governor": "powersave"}})"));
    EXPECT_THAT(text_report(summary), HasSubstr(R"(./game 'it'\''s')"));

    Timeline later{{}};
    for (const Note& note : checkpoint_of(timeline.model(), now)) {
        std::visit([&](const auto& event) { later.push(event); }, through_a_recording(note));
    }
    EXPECT_EQ(later.model().run.described().cpu, "Ryzen");
    EXPECT_EQ(later.model().run.graphics().front().value, "mailbox");
}

TEST(CpuModel, IsFoundAsEachArchitectureWritesIt) {
    EXPECT_EQ(cpu_model_in("processor\t: 0\ncpu family\t: 25\nmodel\t\t: 33\n"
                           "model name\t: AMD Ryzen 7 5800X\n\nmodel name\t: another\n"),
              "AMD Ryzen 7 5800X");
    EXPECT_EQ(cpu_model_in("processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c\n"),
              "Arm implementer 0x41 part 0xd0c");
    EXPECT_EQ(cpu_model_in(""), "");
}

TEST(BenchmarkKey, IsInEverySetAndGivesWayToAnOlderConfiguration) {
    const Chord usual = Chord::parse("Ctrl+Alt+B").value();
    KeyBindings keys;
    EXPECT_EQ(keys.action_for(usual).value().kind, ActionKind::bench);
    keys.set("dump", usual);
    EXPECT_TRUE(keys.check("dump").has_value());
    EXPECT_EQ(keys.action_for(usual).value().kind, ActionKind::dump);
    keys.choose_set(KeySet::games);
    EXPECT_EQ(keys.action_for(Chord::parse("Shift_R+Scroll_Lock").value()).value().kind,
              ActionKind::bench);
}

}  // namespace
}  // namespace ringside
