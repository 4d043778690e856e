// What programs say of their own work, on its way to the model.
#include <gmock/gmock.h>

#include <sstream>

#include "base/system/files.h"
#include "sources/presents/frame_hub.h"
#include "sources/steps/call_pairer.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using CallBounds = std::vector<std::uint64_t>;

class Pairing : public testing::Test {
protected:
    // A deeper call has a lower stack pointer. Each hit is a nanosecond after the last.
    void hit(StepEdge edge, std::uint64_t depth = 0, int tid = 1) {
#if defined(__x86_64__)
        const std::uint64_t return_address = edge == StepEdge::function_return ? 8 : 0;
#else
        const std::uint64_t return_address = 0;
#endif
        pairer.add({timestamp_from(++time),
                    {Pid{1}, Tid{tid}},
                    0,
                    edge,
                    0x100000 - 32 * depth + return_address});
    }

    CallBounds ended() {
        Notes notes;
        pairer.take_ended(notes);
        CallBounds bounds;
        for (const Note& note : notes) {
            std::ranges::copy(std::get<StepsEnded>(note).bounds, std::back_inserter(bounds));
        }
        return bounds;
    }

    CallPairer pairer{{"step"}, 10ms};
    std::uint64_t time = 0;
};

TEST_F(Pairing, KeepsThreadsAndLevelsOfRecursionApart) {
    hit(StepEdge::call, 0);
    hit(StepEdge::call, 0, 2);
    hit(StepEdge::call, 1);
    hit(StepEdge::function_return, 1);
    hit(StepEdge::function_return, 0, 2);
    EXPECT_EQ(ended(), (CallBounds{3, 4, 2, 5}));
    EXPECT_EQ(pairer.oldest_start(), timestamp_from(1));
    hit(StepEdge::function_return, 0);
    EXPECT_EQ(ended(), (CallBounds{1, 6}));
}

TEST_F(Pairing, LeavesOutCallsThatNeverReturn) {
    hit(StepEdge::call, 0);
    hit(StepEdge::call, 1);
    hit(StepEdge::function_return, 0);
    hit(StepEdge::call, 0);
    hit(StepEdge::call, 0);
    hit(StepEdge::function_return, 0);
    hit(StepEdge::function_return, 0);
    EXPECT_EQ(ended(), (CallBounds{1, 3, 5, 6}));
}

TEST_F(Pairing, GivesTheOuterCallsOfADeepRecursionTheirOwnStarts) {
    for (std::uint64_t depth = 0; depth < 100; ++depth) {
        hit(StepEdge::call, depth);
    }
    hit(StepEdge::function_return, 63);
    hit(StepEdge::function_return, 62);
    EXPECT_EQ(ended(), (CallBounds{64, 101, 63, 102}));
}

TEST_F(Pairing, MakesNoCallOfTwoHalvesAroundALoss) {
    hit(StepEdge::usdt_begin);
    pairer.forget_open_calls();
    hit(StepEdge::usdt_end);
    hit(StepEdge::usdt_begin, 3);
    hit(StepEdge::usdt_end, 7);
    EXPECT_EQ(ended(), (CallBounds{3, 4}));
}

TEST(StepRequests, TellAFileFromANamespace) {
    const auto parts = [](std::string_view text) {
        const StepRequest request = StepRequest::parse(text).value();
        return request.file + "|" + request.function + "|" + request.provider + "|" + request.end;
    };
    EXPECT_EQ(parts("shop::run"), "|shop::run||");
    EXPECT_EQ(parts("/lib/a.so:shop::run"), "/lib/a.so|shop::run||");
    EXPECT_EQ(parts("usdt:python:gc__start,gc__done"), "||python|gc__done");
    EXPECT_EQ(parts("libpq:usdt:pq:a,b"), "libpq||pq|b");
    for (const char* text : {"", "file:", ":run", "usdt:python", "usdt:p:a,a", "usdt:p:a,b,c"}) {
        EXPECT_FALSE(StepRequest::parse(text)) << text;
    }
}

TEST(TheLayer, TimesEachBuildOfAPipeline) {
    const auto drivers = entries_of("/usr/share/vulkan/icd.d", "lvp_icd");
    SKIP_UNLESS(!drivers.empty(), "needs Mesa's lavapipe");
    Sandbox sandbox;
    auto listener = WireListener::create([](Pid /*pid*/) { return true; }).value();
    const std::string address = listener->address();
    FrameHub hub{std::move(listener), {}};
    std::ignore = hub.start(monotonic_now());
    const Outcome outcome = sandbox.run(
        fmt::format("VK_ICD_FILENAMES=$(ls /usr/share/vulkan/icd.d/lvp_icd* | paste -sd:) "
                    "RINGSIDE_LAYER=1 XDG_DATA_DIRS={}/lib/ringside {}={} test-pipelines",
                    build_folder(), kWireVariable, address));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    std::istringstream truth{outcome.out};
    int count = 0;
    for (const Note& note : hub.poll(monotonic_now(), true)) {
        if (const auto* built = std::get_if<PipelineBuilt>(&note)) {
            std::int64_t before = 0;
            std::int64_t after = 0;
            truth >> before >> after;
            EXPECT_LE(before, nanoseconds_of(built->interval.start));
            EXPECT_GT(built->interval.length(), 0ns);
            EXPECT_GE(after, nanoseconds_of(built->interval.end));
            EXPECT_EQ(built->task.tid, main_thread_of(built->task.pid));
            ++count;
        }
    }
    EXPECT_EQ(count, 3);
}

}  // namespace
}  // namespace ringside
