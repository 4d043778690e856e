// Unwound stacks, against the callers that were planted.
#include <gmock/gmock.h>

#include <regex>

#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

constexpr std::string_view kNested = "(;main|clone3?|libc.so.6[^;]*);(.*;)?outer;aligned;spin";

class Stacks : public testing::Test {
protected:
    void SetUp() override { NEEDS_TRACING(); }

    // The samples of run.data whose folded stacks hold the pattern.
    double count_of(std::string_view pattern) {
        const std::string folded = sandbox.run("ringside export run.data --format folded -o -").out;
        const std::regex wanted{std::string{pattern}};
        double count = 0;
        for (const std::string_view line : split(folded, '\n')) {
            if (std::regex_search(line.begin(), line.end(), wanted)) {
                count += parse_decimal(line.substr(line.rfind(' ') + 1)).value();
            }
        }
        return count;
    }

    // Among those in the function that all the planted stacks end in.
    double share_of_spin(std::string_view pattern) {
        const double all = count_of(";spin[; ]");
        EXPECT_GT(all, 50);
        return count_of(pattern) / all;
    }

    void record(const std::string& line) {
        const Outcome outcome = sandbox.run(line);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }

    Sandbox sandbox;
};

TEST_F(Stacks, ReachMainOrTheThreadsStartByDefault) {
    record("ringside record -o run.data --active test-stacks -- test-stacks nested 1500");
    const double all = count_of("^test-stacks;");
    EXPECT_GE(count_of(kNested) / all, 0.99);
    EXPECT_NEAR(count_of(";main;") / all, 0.5, 0.05);

    // They stand for every sample of the profile, and add none to it.
    const Json domain = find_by(sandbox.report("run.data")["domains"], "kind", "workload");
    double samples = 0;
    for (const Json& function : domain["functions"]) {
        samples += function["samples"].get<double>();
    }
    EXPECT_EQ(all, samples);
    expect_within(samples, 3 * 499, 10, "samples in 3 s");
}

TEST_F(Stacks, PassThroughLibrariesSignalsAndGeneratedCode) {
    for (const auto& [what, pattern] : {
             std::pair{"callback", ";main;.*qsort.*;compare;spin"},
             std::pair{"signal", ";main;.*(raise|gsignal);.*;on_signal;spin"},
#if defined(__x86_64__)
             std::pair{"generated", R"(;main;through_generated;\[unknown\];spin)"},
#endif
         }) {
        record(
            fmt::format("ringside record --stacks dwarf -o run.data -- test-stacks {} 300", what));
        EXPECT_GE(share_of_spin(pattern), 0.99) << what;
    }
}

#if defined(__x86_64__)
TEST_F(Stacks, PassThroughPythonsTrampolines) {
    record(
        "cp $(which test-stacks) python3; ringside record -o run.data -- ./python3 trampoline 400");
    EXPECT_GE(share_of_spin(R"(;main;through_generated;\[unknown\];spin)"), 0.99);
}
#endif

TEST_F(Stacks, OfA32BitProgram) {
    SKIP_UNLESS(sandbox.run("which test-stacks32").status == 0, "needs a 32-bit C library");
    record("ringside record -o run.data -- test-stacks32 nested 400");
    EXPECT_GE(share_of_spin(kNested), 0.99);
}

TEST_F(Stacks, OfARunningProcessAndOfBriefOnes) {
    {
        const Job running = sandbox.start("exec test-stacks nested 60000");
        record(fmt::format("sleep 0.2; ringside record -o run.data --duration 1s --pid {}",
                           running.pid()));
        EXPECT_GE(share_of_spin(kNested), 0.99);
    }
    record(
        "ringside record -o run.data -- sh -c 'for i in $(seq 30); do test-stacks nested 15; "
        "done'");
    EXPECT_GE(share_of_spin(kNested), 0.99);
}

TEST_F(Stacks, NeedNoRights) {
    NEEDS_PERF_FOR_USERS();
    record("cp $(which test-stacks) .; " + sandbox.as_nobody() +
           "ringside record -o run.data -- ./test-stacks nested 400");
    EXPECT_GE(share_of_spin(kNested), 0.99);
    record(sandbox.as_nobody() + "ringside record -g -o run.data -- test-workload hot 300ms");
    EXPECT_GT(count_of("::run[^;]*;[^;]*planted_hot_function"), 0) << "by frame pointers";
}

TEST_F(Stacks, OneThatIsTooDeepSaysSo) {
    record("ringside record -o run.data -- test-stacks deep 300");
    EXPECT_GE(share_of_spin(R"(^test-stacks;\[cut\](;deep)+;spin)"), 0.99);
}

TEST_F(Stacks, TheirBytesReachNoFile) {
    const std::string run = " -o run.data -- test-stacks secret 300; grep -c open.sesame run.data";
    EXPECT_NE(
        sandbox.run(isolated("env SECRET=open-sesame perf record --call-graph dwarf" + run)).out,
        "0\n");
    EXPECT_EQ(sandbox.run("env SECRET=open-sesame ringside record --stacks dwarf" + run).out,
              "0\n");
    EXPECT_GE(share_of_spin(";main;secret;spin"), 0.99);
}

TEST_F(Stacks, OfPerfsFiles) {
    record(
        isolated("perf record -e cpu-clock --call-graph dwarf -o run.data test-stacks nested 200"));
    EXPECT_GE(share_of_spin(kNested), 0.99);
    record(isolated(
        "perf record -e cpu-clock --call-graph dwarf -z -o run.data test-stacks deep 200"));
    EXPECT_GE(share_of_spin(R"(^test-stacks;\[cut\](;deep)*;spin)"), 0.99);
}

TEST_F(Stacks, FramePointersThatLeadAstrayMakeOneBrokenFrame) {
    for (const char* how : {"-g", "--stacks fp", "--stacks off"}) {
        record(
            fmt::format("ringside record {} -o run.data -- sh -c 'test-stacks nested 200; "
                        "head -c 30M /dev/zero | xz >/dev/null'",
                        how));
        EXPECT_EQ(count_of(";outer;aligned;spin"), 0) << how << " unwinds nothing";
        EXPECT_EQ(count_of(R"(\[unknown\];\[unknown\];)"), 0) << how;
    }
}

TEST_F(Stacks, UnwindingNeedsAWorkload) {
    const Outcome outcome = sandbox.run("ringside report --stacks dwarf --duration 1s");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("needs a COMMAND or --pid"));
    EXPECT_EQ(sandbox.run("ringside report -c capture.stacks=dwarf --duration 100ms").status, 0);
}

}  // namespace
}  // namespace ringside
