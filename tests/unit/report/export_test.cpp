#include "report/export/export.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/story.h"

namespace ringside {
namespace {

// An export must subscribe before the window opens.
TEST(PerfettoUnderXen, HasOnlyVcpusOnThePhysicalCpus) {
    Timeline timeline{{}};
    std::string text;
    const auto exporter =
        start_perfetto_export(timeline, {[&](std::string_view part) { text += part; }});
    timeline.push(Coverage{.switches = true});
    timeline.push(WindowOpened{at(0)});
    const XenVcpu dom0{0, 0};
    timeline.push(XenRunstate{at(0), CpuId{0}, dom0, XenState::runnable, XenState::running});
    timeline.push(Switch{at(1), CpuId{0}, task(0), Departure::runnable, Tid{7}, {}, "sshd"});
    timeline.push(Switch{at(5), CpuId{0}, task(7), Departure::asleep, kIdleTid});
    timeline.push(XenRunstate{at(6), CpuId{0}, dom0, XenState::running, XenState::blocked});
    timeline.push(WindowClosed{at(10)});
    ASSERT_TRUE(exporter->finish());

    const auto trace = nlohmann::json::parse(text);
    std::vector<std::string> on_cpus;
    for (const auto& event : trace["traceEvents"]) {
        if (event.value("cat", "") == "cpu") {
            on_cpus.push_back(event["name"]);
        }
    }
    EXPECT_THAT(on_cpus, testing::ElementsAre("d0v0"));
    EXPECT_THAT(text, testing::HasSubstr("sshd")) << "on a track of its own";
}

}  // namespace
}  // namespace ringside
