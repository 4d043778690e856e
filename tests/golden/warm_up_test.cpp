// --warm-up on files, and what an older recording says of its run.
#include <gmock/gmock.h>

#include "base/system/files.h"
#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

constexpr const char* kOldRecording = "$SOURCE/tests/fixtures/format-1.data";

TEST(WarmUpOfAFile, LeavesOutTheJobsThatTheDeviceEndedInIt) {
    Sandbox sandbox;
    const Json whole = sandbox.report(kOldRecording);
    const std::int64_t start = whole["window"]["start_ns"].get<std::int64_t>() + 500'000'000;
    const Json warm = sandbox.report(fmt::format("--warm-up 500ms {}", kOldRecording));
    EXPECT_EQ(warm["window"]["start_ns"], start);
    EXPECT_EQ(warm["window"]["end_ns"], whole["window"]["end_ns"]);

    const std::string log = read_file(source_path("tests/fixtures/format-1.truth.csv")).value();
    int jobs = 0;
    for (const std::string_view line : split(log, '\n')) {
        const auto cells = split(line, ',');
        jobs += cells[0] == "gfx" && parse_number<std::int64_t>(cells[7]) >= start ? 1 : 0;
    }
    EXPECT_EQ(find_by(warm["engines"], "name", "gfx")["jobs"], jobs);
    EXPECT_LT(jobs, find_by(whole["engines"], "name", "gfx")["jobs"]);
}

TEST(WarmUpOfAFile, ThatLeavesNothingIsAnErrorAndSavesNoReport) {
    Sandbox sandbox;
    const Outcome outcome =
        sandbox.run(fmt::format("ringside report --warm-up 1h -o out.json {}", kOldRecording));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::HasSubstr("shorten --warm-up"));
    EXPECT_FALSE(sandbox.has("out.json"));
}

TEST(RunOfAnOldRecording, IsNullAndNotThisMachines) {
    const Json run = Sandbox{}.report(kOldRecording)["run"];
    for (const char* key : {"/command", "/started", "/present_mode", "/machine/cpu",
                            "/machine/kernel", "/machine/memory_bytes"}) {
        EXPECT_EQ(run.at(Json::json_pointer{key}), nullptr) << key;
    }
}

}  // namespace
}  // namespace ringside
