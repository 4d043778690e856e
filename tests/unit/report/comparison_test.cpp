// Verdicts on runs whose truth is planted. The random numbers are the same on every machine.
#include "report/compare/comparison.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "report/compare/change_condition.h"
#include "report/compare/comparison_words.h"
#include "report/compare/frame_blocks.h"
#include "report/compare/report_reader.h"

namespace ringside {
namespace {

using testing::Contains;
using testing::HasSubstr;

// A game of 1,000 frames, with its work for each frame in milliseconds.
struct PlantedGame {
    std::map<std::string, double> functions{{"draw", 5}, {"physics", 3}, {"sound", 2}};
    double speed = 1;   // It multiplies all the CPU's work.
    double wander = 0;  // How far that speed strays, for some 50 frames at a time.
    double disk = 0;
    double cap = 0;
    double gpu = 0;
    int stutters = 0;
};

class Verdicts : public testing::Test {
protected:
    static constexpr int kFrames = 1000;

    double normal() {
        double sum = -6;
        for (int term = 0; term < 12; ++term) {
            sum += static_cast<double>(random_()) / static_cast<double>(std::mt19937::max());
        }
        return sum;
    }

    ComparedRun play(const PlantedGame& game) {
        double work = 0;
        for (const auto& [name, time] : game.functions) {
            work += time;
        }
        std::vector<MeasuredFrame> frames;
        double cpu = 0;
        double total = 0;
        double stray = normal();
        for (int frame = 0; frame < kFrames; ++frame) {
            stray = 0.98 * stray + 0.2 * normal();
            const double own = work * game.speed * (1 + game.wander * stray);
            const bool stalls = frame % 20 == 0 && frame / 20 * 2 % 100 < 2 * game.stutters;
            frames.push_back({std::max({own + game.disk, game.cap, game.gpu}) + (stalls ? 40 : 0),
                              game.gpu, stalls});
            cpu += own;
            total += frames.back().length_ms;
        }
        Document functions = Document::array();
        for (const auto& [name, time] : game.functions) {
            const double samples = cpu * time / work / 2;
            functions.push_back(
                {{"name", name}, {"samples", std::round(samples + std::sqrt(samples) * normal())}});
        }
        const Document domain{{"id", "workload"},
                              {"kind", "workload"},
                              {"cpu_ns", cpu * 1e6},
                              {"off_cpu_ns", {{"io", game.disk * kFrames * 1e6}}},
                              {"functions", functions}};
        const Document stream{{"domain", "workload"},
                              {"count", kFrames},
                              {"avg_fps", 1000 * kFrames / total},
                              {"gpu_ms", game.gpu},
                              {"stutter_count", game.stutters},
                              {"lost_ns", {{"blocked", game.stutters * 40e6}}}};
        const Document report{{"schema", 1},
                              {"window", {{"start_ns", 0}, {"end_ns", total * 1e6}}},
                              {"domains", Document::array({domain})},
                              {"frames", Document::array({stream})}};
        ComparedRun run = run_in_report(report, "planted").value();
        run.blocks = blocks_of_frames(frames);
        return run;
    }

    RunComparison set_against(const PlantedGame& a, const PlantedGame& b) {
        RunSet first{play(a)};
        return compare_runs(first, {play(b)});
    }

    // Of 200 comparisons on a machine whose speed differs from run to run, by `drift`.
    int count_worse_or_better(double extra_ms, int runs, double drift) {
        int count = 0;
        for (int round = 0; round < 200; ++round) {
            std::array<RunSet, 2> sides;
            for (int run = 0; run < 2 * runs; ++run) {
                PlantedGame game{.speed = 1 + drift * normal(), .wander = 0.04};
                if (run % 2 == 1 && extra_ms > 0) {
                    game.functions["planted"] = extra_ms;
                }
                sides.at(static_cast<std::size_t>(run % 2)).push_back(play(game));
            }
            const ChangeVerdict verdict = compare_runs(sides[0], sides[1]).figures.at(0).verdict;
            const bool counts = extra_ms > 0 ? verdict == ChangeVerdict::worse : is_change(verdict);
            count += counts ? 1 : 0;
        }
        return count;
    }

    static ChangeVerdict on(const RunComparison& comparison, RunFigure figure) {
        return comparison.find(figure)->verdict;
    }

    static const PartChange& first_of(const RunComparison& comparison, Split split) {
        return comparison.splits[split].parts.at(0);
    }

private:
    std::mt19937 random_{20};
};

TEST_F(Verdicts, FramesThatWanderAndAMachineThatDriftsAreSeldomAChange) {
    EXPECT_LE(count_worse_or_better(0, 1, 0.025), 10);
    EXPECT_LE(count_worse_or_better(0, 3, 0.025), 10);
}

TEST_F(Verdicts, ATenthMoreWorkInOneFunctionIsFoundThroughThatDrift) {
    EXPECT_GE(count_worse_or_better(1, 1, 0.025), 190);
}

TEST_F(Verdicts, TheFunctionThatGrewIsNamedAndTheOthersAreNot) {
    PlantedGame slow{.speed = 1.03, .wander = 0.04};
    slow.functions["sound"] = 4;
    const RunComparison comparison = set_against({.wander = 0.04}, slow);
    EXPECT_EQ(first_of(comparison, Split::functions).name, "sound");
    EXPECT_NEAR(first_of(comparison, Split::functions).difference().value_or(0), 2.1, 0.4);
    for (const PartChange& function : comparison.splits[Split::functions].parts) {
        EXPECT_EQ(is_change(function.verdict), function.name == "sound") << function.name;
    }
    EXPECT_EQ(on(comparison, RunFigure::average_fps), ChangeVerdict::worse);
    const RunComparison swapped = compare_runs(comparison.b, comparison.a);
    EXPECT_EQ(on(swapped, RunFigure::average_fps), ChangeVerdict::better);
    EXPECT_EQ(first_of(swapped, Split::functions).verdict, ChangeVerdict::better);
}

TEST_F(Verdicts, AFunctionThatGrewIsFoundThoughAFasterMachineHidesIt) {
    PlantedGame slow{.speed = 0.9, .wander = 0.04};
    slow.functions["sound"] = 3;
    const RunComparison comparison = set_against({.wander = 0.04}, slow);
    EXPECT_FALSE(is_change(on(comparison, RunFigure::mean)));
    const EqualSpeedChange equal = comparison.at_equal_speed.value_or(EqualSpeedChange{});
    EXPECT_EQ(equal.verdict, ChangeVerdict::worse);
    EXPECT_NEAR(equal.change, 0.1, 0.03);
    EXPECT_THAT(findings_of(comparison).front(), HasSubstr("worse at equal speed"));
    EXPECT_FALSE(set_against({.wander = 0.04}, {.speed = 0.9, .wander = 0.04}).at_equal_speed);
}

TEST_F(Verdicts, AProfileThatScalesAlikeIsUnclearUnlessItIsFarBeyondDrift) {
    const RunComparison comparison = set_against({.wander = 0.04}, {.speed = 1.1, .wander = 0.04});
    EXPECT_EQ(on(comparison, RunFigure::mean), ChangeVerdict::unclear);
    EXPECT_THAT(findings_of(comparison), Contains(HasSubstr("scaled alike")));
    EXPECT_EQ(on(set_against({.wander = 0.04}, {.speed = 1.4, .wander = 0.04}), RunFigure::mean),
              ChangeVerdict::worse);
}

TEST_F(Verdicts, AnUnsteadyMachineCanDriftFurtherThanASteadyOne) {
    const auto verdict = [this](double wander) {
        return on(set_against({.wander = wander}, {.speed = 1.25, .wander = wander}),
                  RunFigure::mean);
    };
    EXPECT_EQ(verdict(0.01), ChangeVerdict::worse);
    EXPECT_EQ(verdict(0.08), ChangeVerdict::unclear);
}

TEST_F(Verdicts, AFunctionThatGrewComesFirstThoughDriftMovedAnotherFurther) {
    PlantedGame slow{.speed = 0.8, .wander = 0.08};
    slow.functions["planted"] = 1;
    const RunComparison comparison = set_against({.wander = 0.08}, slow);
    EXPECT_EQ(first_of(comparison, Split::functions).name, "planted");
    EXPECT_EQ(comparison.at_equal_speed.value_or(EqualSpeedChange{}).verdict, ChangeVerdict::worse);
}

TEST_F(Verdicts, ACappedGameIsTheSameThoughItsWorkGrew) {
    PlantedGame heavier{.wander = 0.04, .cap = 16.7};
    heavier.functions["planted"] = 1.5;
    const RunComparison comparison = set_against({.wander = 0.04, .cap = 16.7}, heavier);
    EXPECT_EQ(on(comparison, RunFigure::mean), ChangeVerdict::same);
    EXPECT_EQ(on(comparison, RunFigure::cpu), ChangeVerdict::worse);
    EXPECT_EQ(first_of(comparison, Split::functions).name, "planted");
}

TEST_F(Verdicts, AWaitIsNotPutDownToDrift) {
    const RunComparison comparison = set_against({.wander = 0.04}, {.wander = 0.04, .disk = 1.2});
    EXPECT_EQ(on(comparison, RunFigure::mean), ChangeVerdict::worse);
    EXPECT_EQ(first_of(comparison, Split::waits).name, "io");
    EXPECT_EQ(first_of(comparison, Split::waits).verdict, ChangeVerdict::worse);
}

TEST_F(Verdicts, NorIsTheGpu) {
    const RunComparison comparison =
        set_against({.wander = 0.04, .gpu = 20}, {.wander = 0.04, .gpu = 18.5});
    EXPECT_EQ(on(comparison, RunFigure::mean), ChangeVerdict::better);
    EXPECT_EQ(on(comparison, RunFigure::gpu), ChangeVerdict::better);
}

TEST_F(Verdicts, ManyStuttersAreAChangeAndTwoAreNot) {
    const RunComparison many = set_against({.cap = 16.7}, {.cap = 16.7, .stutters = 50});
    EXPECT_EQ(on(many, RunFigure::stutters), ChangeVerdict::worse);
    EXPECT_EQ(on(many, RunFigure::mean), ChangeVerdict::worse);
    EXPECT_EQ(first_of(many, Split::causes).verdict, ChangeVerdict::worse);
    EXPECT_NEAR(first_of(many, Split::causes).b.value_or(0), 2, 1e-9);
    const RunComparison two = set_against({.cap = 16.7}, {.cap = 16.7, .stutters = 2});
    EXPECT_EQ(on(two, RunFigure::stutters), ChangeVerdict::unclear);
    EXPECT_FALSE(is_change(first_of(two, Split::causes).verdict));
}

// Both sides have a variance of 2.5, so the error is 1, and tables give t = 3.355 for 8 degrees.
TEST(ComparisonNoise, IsStudentsInterval) {
    const std::vector<double> a{1, 2, 3, 4, 5};
    const std::vector<double> b{11, 12, 13, 14, 15};
    EXPECT_NEAR(margin_from_runs(a, b, 0), 3.355, 0.001);
    EXPECT_NEAR(margin_from_blocks(std::sqrt(21), 21), 2.845, 0.01);
}

TEST(ChangeConditions, TakeSharesDifferencesValuesAndVerdicts) {
    RunComparison comparison;
    comparison.figures = {{{10, 11, ChangeVerdict::unclear}, RunFigure::p99},
                          {{100, 90, ChangeVerdict::worse}, RunFigure::average_fps},
                          {{0, 3, ChangeVerdict::unclear}, RunFigure::stutters}};
    const auto check = [&](const char* text) {
        return ChangeCondition::parse(text).value().check(comparison);
    };
    for (const char* met :
         {"p99_ms>+9%", "P99_MS >= +10 %", "p99_ms>9,5%", "p99_ms>+0.5ms", "p99_ms>10.5",
          "avg_fps<-5%", "avg_fps=worse", "stutters>+500%", "gpu_ms>+1% or stutters>+2"}) {
        EXPECT_TRUE(check(met).value()) << met;
    }
    for (const char* unmet : {"p99_ms>+10%", "p99_ms>+1", "p99_ms>11", "avg_fps<-11%",
                              "p99_ms>+5% and p99_ms=worse", "avg_fps!=worse"}) {
        EXPECT_FALSE(check(unmet).value()) << unmet;
    }
    EXPECT_THAT(check("gpu_ms>+1%").error().message, HasSubstr("gpu_ms is not known"));
    for (const char* bad : {"", "p99_ms", "p99>+1%", "p99_ms>", "p99_ms>+-1%", "p99_ms>nan",
                            "avg_fps<5%", "p99_ms>worse", "p99_ms>+1% or ", "p99_ms=>1"}) {
        EXPECT_FALSE(ChangeCondition::parse(bad)) << bad;
    }
}

}  // namespace
}  // namespace ringside
