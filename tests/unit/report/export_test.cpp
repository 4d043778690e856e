#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "base/text.h"
#include "tests/unit/report/export_story.h"

namespace ringside {
namespace {

// Each slice as "group/track: name", of those that are not on a thread's own track.
std::vector<std::string> grouped_slices(const std::string& text) {
    const auto events = nlohmann::json::parse(text)["traceEvents"];
    std::map<std::int64_t, std::string> names;
    for (const auto& event : events) {
        if (event["ph"] == "M") {
            names[event.value("tid", event["pid"].get<std::int64_t>())] = event["args"]["name"];
        }
    }
    std::vector<std::string> slices;
    for (const auto& event : events) {
        if (event["ph"] == "X" && event["cat"] != "thread") {
            slices.push_back(names.at(event["pid"]) + "/" + names.at(event["tid"]) + ": " +
                             event["name"].get<std::string>());
        }
    }
    return slices;
}

TEST(JsonExport, KeepsXensCpusApartEvenFromThreadsThatRanBeforeXenWasHeardOf) {
    ExportStory story{start_perfetto_export};
    const XenVcpu dom0{0, 0};
    story.introduce(7, "sshd");
    story.switch_at(1, 0, 7);
    story.switch_at(2, 7, 0);
    story.timeline.push(XenRunstate{at(3), CpuId{0}, dom0, XenState::runnable, XenState::running});
    story.timeline.push(XenRunstate{at(6), CpuId{0}, dom0, XenState::running, XenState::blocked});
    EXPECT_THAT(
        grouped_slices(story.end_at(at(10))),
        testing::ElementsAre("This domain's vCPUs/cpu 0: sshd", "Xen's physical CPUs/cpu 0: d0v0"));
}

TEST(JsonExport, SlicesStillAbutAfterAYearOfUptime) {
    const Timestamp start{365 * 24h + 1ns};
    ExportStory story{start_perfetto_export, {.switches = true}, start};
    for (int turn = 0; turn < 100; ++turn) {
        story.tell(Switch{start + turn * 1237ns, CpuId{0}, task(7 + turn % 2), Departure::runnable,
                          Tid{8 - turn % 2}});
    }
    const auto trace = nlohmann::json::parse(story.end_at(start + 100 * 1237ns));
    std::int64_t turn = 0;
    for (const auto& event : trace["traceEvents"]) {
        if (event.value("cat", "") == "cpu") {
            EXPECT_EQ(std::llround(event["ts"].get<double>() * 1000), 1237 * turn++);
        }
    }
    EXPECT_EQ(turn, 100);
    EXPECT_EQ(trace["metadata"]["origin_ns"], "31536000000000001");
}

TEST(JsonExport, KeepsTheFilesClockWhereADoubleHoldsIt) {
    ExportStory story{start_perfetto_export, {.switches = true}, Timestamp{2h}};
    story.tell(Switch{Timestamp{2h + 1us}, CpuId{0}, task(0), Departure::runnable, Tid{7}});
    EXPECT_THAT(story.end_at(Timestamp{3h}), testing::HasSubstr(R"("ts":7200000001.000)"));
}

TEST(JsonExport, HasSteps) {
    ExportStory story{start_perfetto_export};
    story.launch(10, "server");
    story.timeline.advance(at(20));
    story.timeline.push(StepsEnded{task(10), "serve", 1s, {1000'001'000'000, 1000'002'000'000}});
    EXPECT_THAT(grouped_slices(story.end_at(at(30))),
                testing::ElementsAre("Steps/serve on 10: serve"));
}

TEST(MangoHudExport, GivesEachFrameTheReadingsOfItsTimeAndLeavesTheUnknownEmpty) {
    constexpr double kGibibyte = 1 << 30;
    ExportStory story{start_mangohud_export};
    story.launch(10, "game");
    story.timeline.push(
        RunDescribed{.cpu = "=Z80, 8 bits", .kernel = "6.1", .memory_bytes = 1 << 30});
    story.timeline.push(GraphicsDescribed{Pid{10}, GraphicsTrait::renderer, "llvmpipe"});
    story.timeline.push(SettingFound{Setting::governor, "performance"});
    story.timeline.push(ResidentReading{at(0), Pid{10}, std::int64_t{3} << 29});
    // It runs for 4 ms of each 10, and the CPU is hotter in the second second.
    for (int time = 0; time <= 2000; time += 10) {
        story.present_at(time, 10);
        if (time > 0 && time % 1000 == 0) {
            const Interval second{at(time - 1000), at(time)};
            for (const auto& [sensor, value] :
                 {std::pair{SystemSensor::cpu_temperature, time == 1000 ? 50.0 : 70.0},
                  {SystemSensor::memory_used, 2.5 * kGibibyte},
                  {SystemSensor::swap_used, 0},
                  {SystemSensor::cpu_clock, 4200}}) {
                story.timeline.push(SystemReading{second, sensor, value});
            }
        }
        story.switch_at(time, 0, 10);
        story.switch_at(time + 4, 10, 0);
    }
    const auto lines = split(story.end_at(at(2005)), '\n');
    ASSERT_EQ(lines.size(), 3U + 200);
    EXPECT_EQ(lines[1], ",Z80 8 bits,llvmpipe,1048576,6.1,,performance");
    EXPECT_EQ(lines[3], "100.0000,10.0000,40,,,50,,,,,,2.5,0,1.5,4200,10000000");
    EXPECT_EQ(lines.back(), "100.0000,10.0000,40,,,70,,,,,,2.5,0,1.5,4200,2000000000");
}

}  // namespace
}  // namespace ringside
