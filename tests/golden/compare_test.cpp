// `compare`, and `report` on MangoHud's logs: files in, figures out.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <functional>

#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

class Comparing : public testing::Test {
protected:
    using FrameLength = std::function<double(int)>;

    static constexpr const char* kLogHead =
        "os,cpu,gpu,ram,kernel,driver,cpuscheduler\n"
        "Debian,Ryzen 7,Radeon 780M,16000000,6.1.0,Mesa 25.0,performance\n"
        "fps,frametime,cpu_load,gpu_temp,elapsed\n";

    // With no `period_ms`, each row is a frame.
    static std::string log_of(int rows, const FrameLength& length_ms, double period_ms = 0) {
        std::string log = kLogHead;
        double elapsed = 0;
        for (int row = 0; row < rows; ++row) {
            const double length = length_ms(row);
            elapsed += period_ms > 0 ? period_ms : length;
            log += fmt::format("{:g},{:g},40,0,{:.0f}\n", 1000 / length, length, elapsed * 1e6);
        }
        return log;
    }

    // 1,000 frames, of which 20 take three times as long: 104 of the others' lengths for each 100.
    static std::string game_log(double usual_ms) {
        return log_of(1000, [=](int row) { return row % 50 == 25 ? 3 * usual_ms : usual_ms; });
    }

    void write_build(const std::string& name, double seconds, int samples_in_link,
                     const std::string& kernel = "6.1") {
        const Json functions{{{"name", "parse"}, {"samples", 4000}},
                             {{"name", "=link<T>"}, {"samples", samples_in_link}}};
        const Json domain{{"id", "workload"},
                          {"kind", "workload"},
                          {"name", "make"},
                          {"cpu_ns", (4000 + samples_in_link) * 2e6},
                          {"functions", functions}};
        sandbox.write(name, Json{{"schema", 1},
                                 {"window", {{"start_ns", 0}, {"end_ns", seconds * 1e9}}},
                                 {"run", {{"exit_status", 0}, {"machine", {{"kernel", kernel}}}}},
                                 {"domains", Json::array({domain})}}
                                .dump());
    }

    Json compared(const std::string& arguments) {
        const Outcome outcome = sandbox.run("ringside compare --format json " + arguments);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.json();
    }

    static Json metric(const Json& comparison, const std::string& name) {
        return find_by(comparison["metrics"], "name", name);
    }

    void expect_exit(const std::string& line, int status, const std::string& words) {
        const Outcome outcome = sandbox.run(line);
        EXPECT_EQ(outcome.status, status) << line;
        EXPECT_THAT(outcome.err, HasSubstr(words)) << line;
    }

    Sandbox sandbox;
};

TEST_F(Comparing, ReportReadsALogOfFrames) {
    sandbox.write("quake_2026-01-31_12-00-00.csv", game_log(10));
    const Json report = sandbox.report("quake_2026-01-31_12-00-00.csv");
    const Json& frames = report["frames"].at(0);
    EXPECT_EQ(frames["name"], "quake");
    EXPECT_NEAR(frames["avg_fps"], 1000 / 10.4, 0.001);
    EXPECT_NEAR(frames["p50_ms"], 10, 0.02);
    EXPECT_NEAR(frames["p99_ms"], 30, 0.05);
    EXPECT_EQ(frames["stutter_count"], 20);
    EXPECT_TRUE(frames["pid"].is_null());
    EXPECT_EQ(report["system"]["governor"], "performance");
    EXPECT_EQ(report["run"]["machine"]["cpu"], "Ryzen 7");
    ASSERT_EQ(report["plots"].size(), 1U) << "a sensor that is always 0 is missing";
    EXPECT_EQ(report["plots"][0]["mean"], 40);
    expect_exit("cat quake*.csv | ringside report - --fail-if 'p99_ms>29'", 3, "p99_ms");
    for (const std::string verb : {"replay", "export -o out.json"}) {
        expect_exit("ringside " + verb + " quake*.csv", 1, "`ringside report`");
    }
}

TEST_F(Comparing, TimedSamplesAreNeverFrames) {
    // Ten seconds at 100 fps and ten at 25 are 1,250 frames.
    sandbox.write("timed.csv", log_of(200, [](int row) { return row < 100 ? 10 : 40; }, 100));
    // These are as far apart as the frames are long, on average.
    sandbox.write("alike.csv", log_of(200, [](int row) { return 80 + row % 5 * 10; }, 100));
    for (const char* file : {"timed.csv", "alike.csv"}) {
        const Outcome outcome = sandbox.run(fmt::format("ringside report --format json {}", file));
        EXPECT_THAT(outcome.err, HasSubstr("timed samples"));
        EXPECT_EQ(outcome.json()["frames"], Json::array());
    }
    // MangoHud's first sample can be the time since the machine started.
    sandbox.run("sed -i '3a 0.0004,2514101,40,0,1000' timed.csv");
    sandbox.write("frames.csv", game_log(10));
    const Json comparison = compared("frames.csv timed.csv");
    EXPECT_NEAR(metric(comparison, "avg_fps")["b"], 62.5, 0.001);
    EXPECT_TRUE(metric(comparison, "p99_ms")["b"].is_null());
    EXPECT_TRUE(comparison["runs"]["b"][0]["frames"].is_null());
    expect_exit("ringside compare frames.csv timed.csv --fail-if 'p99_ms>+1%'", 1, "not known");
}

TEST_F(Comparing, ALogIsTheSameHoweverItWasSaved) {
    sandbox.write("log.csv", game_log(12.5));
    for (const char* change :
         {R"(sed '1s/^/\xef\xbb\xbf/; s/$/\r\n\r/')", "tr ,. ';,'", R"(tr , '\t')",
          R"(sed 's/[^,]*/"&"/g')", "tail -n +3",
          R"(sed '1i v1\n0.8.1\n---SYSTEM INFO---' | sed '6i ---FRAME METRICS---')",
          // Old versions count microseconds.
          "awk -F, -v OFS=, 'NR > 3 { $2 *= 1000; $5 /= 1000 } 1'"}) {
        sandbox.run(fmt::format("cat log.csv | {} > saved.csv", change));
        const Json frames = sandbox.report("saved.csv")["frames"].at(0);
        EXPECT_NEAR(frames["avg_fps"], 1000 / 13.0, 0.001) << change;
        EXPECT_EQ(frames["has_gaps"], false) << change;
    }
}

TEST_F(Comparing, ATraceThatPlotsFrameTimesIsNoLog) {
    sandbox.write("trace", " a-1 [000] 1.000100: tracing_mark_write: C|1|frametime|16\n");
    EXPECT_EQ(sandbox.report("trace")["plots"].at(0)["name"], "frametime");
}

TEST_F(Comparing, ALogsBadRowsAreNamed) {
    sandbox.write("log.csv", log_of(100, [](int /*row*/) { return 10; }));
    const Outcome outcome =
        sandbox.run("sed '50s/^100,10/inf,0/' log.csv | ringside report --format json -");
    EXPECT_THAT(outcome.err, HasSubstr("line 50"));
    EXPECT_EQ(outcome.json()["frames"].at(0)["avg_fps"], 100);
    EXPECT_EQ(outcome.json()["frames"].at(0)["has_gaps"], true);
    expect_exit("head -c -9 log.csv | ringside report -", 0, "line 103");
    expect_exit("sed '9s/^100,10/99,5,10,05/' log.csv | ringside report -", 1,
                "line 9 has 7 cells");
    expect_exit("cat log.csv log.csv | ringside report -", 1, "second log begins at line 104");
    expect_exit("cut -d, -f1-4 log.csv | ringside report -", 1, "no column `elapsed`");
    expect_exit("head -n 4 log.csv | ringside report -", 1, "fewer than two rows");
    expect_exit("echo '0.1% Min FPS,1% Min FPS,Average FPS' | ringside report -", 1, "summary");
}

TEST_F(Comparing, TwoLogsGiveChangesVerdictsAndAnExitStatus) {
    sandbox.write("a.csv", game_log(10));
    sandbox.write("b.csv", game_log(11.5));
    const Json comparison = compared("a.csv b.csv");
    EXPECT_NEAR(metric(comparison, "mean_ms")["a"], 10.4, 0.001);
    EXPECT_NEAR(metric(comparison, "mean_ms")["change"], 0.15, 0.0001);
    for (const char* name : {"mean_ms", "avg_fps", "p99_ms", "low_1_fps"}) {
        EXPECT_EQ(metric(comparison, name)["verdict"], "worse") << name;
        EXPECT_EQ(metric(compared("b.csv a.csv"), name)["verdict"], "better") << name;
    }
    EXPECT_EQ(comparison["method"]["name"], "blocks");
    EXPECT_EQ(comparison["warnings"], Json::array());
    expect_exit("ringside compare a.csv b.csv --fail-if 'p99_ms>+10%'", 3, "p99_ms went from");
    expect_exit("ringside compare a.csv b.csv --fail-if 'p99_ms>+20%'", 0, "");
    sandbox.run("sed 's/Ryzen 7/Core i5/; s/performance/powersave/' b.csv > other.csv");
    const std::string text = sandbox.run("ringside compare a.csv other.csv").out;
    EXPECT_THAT(text, HasSubstr("The CPU differs: Ryzen 7 in A, and Core i5 in B."));
    EXPECT_THAT(text, HasSubstr("The governor differs: performance in A, and powersave in B."));
}

TEST_F(Comparing, TheWarmUpIsLeftOutOfEachRun) {
    sandbox.write("a.csv", log_of(500, [](int /*row*/) { return 10; }));
    sandbox.write("b.csv", log_of(350, [](int row) { return row < 50 ? 40 : 10; }));
    for (const std::string option : {"--warm-up 2.1s", "--from +2.1s"}) {
        const Json mean = metric(compared("a.csv b.csv " + option), "mean_ms");
        EXPECT_EQ(mean["b"], 10) << option;
        EXPECT_EQ(mean["verdict"], "same") << option;
    }
    expect_exit("ringside compare a.csv b.csv --warm-up 1m", 1, "leaves nothing");
}

TEST_F(Comparing, ALongFactIsShownWhereItDiffers) {
    const std::string start = std::string(120, 'x') + " built with ";
    write_build("a.json", 10.0, 1000, start + "gcc");
    write_build("b.json", 10.0, 1000, start + "clang");
    EXPECT_THAT(compared("a.json b.json")["warnings"].dump(),
                HasSubstr("differs: ... gcc in A, and ... clang in B."));
}

TEST_F(Comparing, SetsOfBuildsNeedNoFrames) {
    write_build("a1.json", 10.0, 1000);
    write_build("a2.json", 10.1, 1000);
    write_build("a3.json", 9.9, 1000);
    write_build("b1.json", 11.0, 1500, "6.12");
    write_build("b2.json", 11.1, 1500, "6.12");
    write_build("b3.json", 10.9, 1500, "6.12");
    const Json comparison = compared("a?.json --vs b?.json");
    EXPECT_EQ(comparison["per"], "run");
    EXPECT_EQ(metric(comparison, "duration_ms")["change"], 0.1);
    EXPECT_EQ(metric(comparison, "duration_ms")["verdict"], "worse");
    EXPECT_EQ(comparison["functions"].at(0)["name"], "=link<T>");
    EXPECT_EQ(comparison["functions"].at(0)["difference"], 1000);
    EXPECT_EQ(comparison["warnings"],
              Json::array({"The kernel differs: 6.1 in A, and 6.12 in B."}));
    sandbox.run("for to in csv html; do ringside compare a?.json --vs b?.json -o out.$to; done");
    EXPECT_THAT(sandbox.read("out.html"), HasSubstr("=link&lt;T&gt;"));
    EXPECT_THAT(sandbox.read("out.csv"), HasSubstr("\nfunctions,'=link<T>,ms,2000.0,3000.0,"));
}

// The first release made that report from that recording.
TEST_F(Comparing, ARecordingIsTheSameAsItsOldReport) {
    const std::string folder = "$SOURCE/tests/fixtures/releases/first/";
    const Json comparison = compared(folder + "report.json " + folder + "run.data");
    EXPECT_EQ(metric(comparison, "avg_fps")["a"], 55.877);
    EXPECT_EQ(metric(comparison, "mean_ms")["verdict"], "same");
    EXPECT_NEAR(find_by(comparison["engines"], "name", "gfx")["a"], 3942.765 / 382, 0.001);
    EXPECT_NEAR(find_by(comparison["domains"], "name", "ringside")["a"], 1856.202 / 382, 0.001);
    EXPECT_FALSE(comparison["causes"].empty());
    EXPECT_FALSE(comparison["functions"].empty());
}

TEST_F(Comparing, BadArgumentsAndFilesAreRefused) {
    write_build("a", 10, 1000);
    write_build("b", 10, 1000);
    for (const std::string runs : {"", "a", "a b a", "a b --vs", "--vs a b", "a --vs b --vs a"}) {
        expect_exit("ringside compare " + runs, 2, "name two runs");
    }
    expect_exit("ringside compare a b --fail-if p99_ms", 2, "in quotes");
    expect_exit("ringside compare a b --fail-if 'speed>+1%'", 2, "the figures are");
    expect_exit("ringside compare a b --pid 1", 2, "no option --pid");
    expect_exit("ringside compare a b -o ./b", 1, "named twice");
    expect_exit("ringside compare a ./a --vs b", 1, "each run counts once");
    expect_exit("ringside compare a absent", 1, "No such file");
    expect_exit("ringside compare a b --warm-up 1s", 1, "cannot be cut");
    expect_exit("head -c 50 b | ringside compare a -", 1, "not whole JSON");
    expect_exit("cat b b | ringside compare a -", 1, "more than one report");
    expect_exit(R"(echo '{"schema": "1", "window": 5}' | ringside compare a -)", 1, "lacks");
    sandbox.write("deep", R"({"a":)" + std::string(100'000, '['));
    expect_exit("ringside compare a deep", 1, "too deeply");
}

}  // namespace
}  // namespace ringside
