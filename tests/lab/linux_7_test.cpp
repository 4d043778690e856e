// GPUs on a current kernel, whose scheduler's events name their device.
#include <gmock/gmock.h>

#include "tests/support/gpu_truth.h"
#include "tests/support/lab.h"
#include "tests/support/stall_truth.h"

namespace ringside {
namespace {

class CurrentLab : public Lab {};

TEST_P(CurrentLab, TwoGpusEachMatchTheirOwnLog) {
    ASSERT_NO_FATAL_FAILURE(boot("two-gpus", 2));
    const Json report = result("two");
    EXPECT_EQ(report["gpus"].size(), 2U);
    EXPECT_EQ(report["engines"].size(), 4U);
    for (const std::string device : {"fakegpu", "fakegpu.1"}) {
        SCOPED_TRACE(device);
        Json own{{"engines", Json::array()}};
        std::ranges::copy_if(report["engines"], std::back_inserter(own["engines"]),
                             [&](const Json& engine) { return engine["device"] == device; });
        expect_engines_match(own, sandbox.read("out/" + device + "_truth"), 2);
    }
    EXPECT_EQ(sandbox.report("out/two.data")["engines"], report["engines"]);
}

TEST_P(CurrentLab, GpuStallsBehindACompositorAreExplained) {
    ASSERT_NO_FATAL_FAILURE(boot("composited", 2));
    const Json report = result("composited");
    auto examples = expect_stalls_explained(report, sandbox.read("out/truth"));
    EXPECT_THAT(examples["rival"]["explanation"].dump(), testing::HasSubstr("held by rival"));
    EXPECT_EQ(sandbox.report("out/composited.data")["frames"], report["frames"]);
}

INSTANTIATE_TEST_SUITE_P(Linux, CurrentLab, testing::Values("7"),
                         [](const auto& kernel) { return kernel.param; });

}  // namespace
}  // namespace ringside
