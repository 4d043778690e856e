// Stutters that a GPU or a quota causes.
#include <gmock/gmock.h>

#include "tests/support/lab.h"
#include "tests/support/stall_truth.h"

namespace ringside {
namespace {

TEST_P(Lab, StallsOfTheGpuAndOfAQuotaAreExplained) {
    ASSERT_NO_FATAL_FAILURE(boot("stalls", 2));
    const Json report = result("stalls");
    auto examples = expect_stalls_explained(report, sandbox.read("out/truth"));
    EXPECT_THAT(examples["rival"]["explanation"].dump(),
                testing::HasSubstr("for gfx, held by rival"));
    EXPECT_GT(report["frames"][0]["gpu_ms"], 0.5);
    EXPECT_EQ(sandbox.report("out/stalls.data")["frames"], report["frames"]);
}

}  // namespace
}  // namespace ringside
