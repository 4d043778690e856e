// What people type, and the files that they name.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

class Typing : public testing::Test {
protected:
    Typing() {
        std::string text;
        for (int second = 100; second <= 130; ++second) {
            text += fmt::format(
                "  game-10 [000] {}.0: sched_waking: comm=game pid=10 prio=1 target_cpu=000\n",
                second);
        }
        sandbox.write("trace", text);
    }

    void expect_one_line(const std::string& line, int status, const std::string& words) {
        const Outcome outcome = sandbox.run(line);
        EXPECT_EQ(outcome.status, status) << line;
        EXPECT_THAT(outcome.err, HasSubstr(words)) << line;
        EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    }

    Sandbox sandbox;
};

TEST_F(Typing, TheExtensionChoosesTheFormatUnlessOneIsGiven) {
    sandbox.run(
        "for name in a.json b.CSV c.txt d; do ringside report trace -o $name; done; ringside "
        "report trace --format csv -o e.json");
    EXPECT_EQ(sandbox.run("head -qc 7 a.json b.CSV c.txt d e.json").out,
              "{\n  \"sctime_ns30.0 s 30.0 s time_ns");
    sandbox.run(
        "ringside export $SOURCE/assets/demo.data -o log.csv; ringside export "
        "$SOURCE/assets/demo.data --format perfetto -o odd.csv");
    EXPECT_THAT(sandbox.read("log.csv"), HasSubstr("frametime"));
    EXPECT_THAT(sandbox.read("odd.csv"), HasSubstr("traceEvents"));
}

TEST_F(Typing, AFileThatIsReplacedKeepsItsPermissions) {
    EXPECT_EQ(sandbox
                  .run("for mode in 600 664; do echo old > $mode; chmod $mode $mode; ringside "
                       "report trace -o $mode; stat -c %a $mode; done")
                  .out,
              "600\n664\n");
    EXPECT_THAT(sandbox.read("600"), HasSubstr("HEALTH"));
}

TEST_F(Typing, TimesWithASignCountFromTheFilesEnds) {
    const auto window = [this](const std::string& line) {
        const Json found = sandbox.run(line + " --format json").json()["window"];
        return std::pair{found.value("start_ns", 0.0) / 1e9, found.value("end_ns", 0.0) / 1e9};
    };
    EXPECT_EQ(window("ringside report trace --from +2s --to -1s"), std::pair(102.0, 129.0));
    EXPECT_EQ(window("cat trace | ringside report - --from -5 --to=-500ms"),
              std::pair(125.0, 129.5));
    EXPECT_EQ(window("ringside report trace --from 101 --to +3"), std::pair(101.0, 103.0));
    EXPECT_EQ(window("ringside report trace --from +4"), std::pair(104.0, 130.0));
}

TEST_F(Typing, ATimeOutsideTheFileGetsItsRange) {
    const std::string range = "100.000000 to 130.000000";
    expect_one_line("ringside report trace --from 2 --to 5", 1, range);
    expect_one_line("ringside report trace --from +40s", 1, range);
    expect_one_line("ringside report trace --from +20s --to -20s", 1, range);
    expect_one_line("ringside report trace --from 2 --to 101", 0, range);
    expect_one_line("ringside report trace --to 500", 0, range);
    expect_one_line("ringside report trace --from -1s --to -2s", 2, "--from must come before --to");
}

TEST_F(Typing, ANameThatNoDomainHasGetsTheNearest) {
    expect_one_line("ringside report trace --active game,gmae", 0,
                    "no domain is called 'gmae'; the nearest name is 'game'");
    expect_one_line("ringside report trace --active database", 0,
                    "no domain is called 'database'; `ringside report` lists their names");
    EXPECT_EQ(sandbox.run("ringside report trace --passive game").err, "");
    EXPECT_THAT(
        sandbox.run("ringside report --channels sched --trigger 'wait[wbe]>1s' -- true").err,
        HasSubstr("no domain is called 'wbe'"));
}

TEST_F(Typing, AWordThatIsNoProgramIsTakenForAMistypedCommand) {
    expect_one_line("ringside help", 127, "`ringside --help`");
    expect_one_line("ringside reprot --duration 1s", 127, "did you mean `ringside report`?");
    expect_one_line("ringside screenshot", 127, "did you mean `ringside ctl screenshot`?");
    expect_one_line("ringside -- reprot", 127, "command not found");
}

TEST_F(Typing, AFolderThatCannotBeWrittenIsFoundAtTheStart) {
    const std::string touch = "touch " + sandbox.path("started");
    expect_one_line("cd /proc; ringside report --trigger 'frame>1s' -- " + touch, 1,
                    "folder /proc");
    expect_one_line("ringside report --output-dir /proc -- " + touch, 1, "--output-dir");
    EXPECT_FALSE(sandbox.has("started"));
    EXPECT_THAT(sandbox.run("cd /proc; ringside --channels sched -- " + touch).err,
                HasSubstr("warning: cannot write dumps"));
    EXPECT_TRUE(sandbox.has("started"));
}

TEST_F(Typing, AFileOfAKindThatIsNotReadIsRefusedByName) {
    using namespace std::string_literals;
    sandbox.write("perfetto", "\n\x06\x32\x04\x08\x06\x10\x01\n\x02\x50\x01"s);
    sandbox.write("chrome", "{\"traceEvents\": [\n]}\n");
    sandbox.write("page", "<html>\n<p>Not found</p>\n</html>\n");
    sandbox.write("tasks",
                  "  game  10 100.000000:     250000 cpu-clock:  401000 main+0x1 (/bin/game)\n");
    expect_one_line("ringside report perfetto", 1, "it is a Perfetto trace");
    expect_one_line("ringside report chrome", 1, "Chrome JSON trace");
    expect_one_line("ringside report page", 1, "HTML page");
    expect_one_line("ringside report tasks", 1, "names no CPUs");
    expect_one_line("sed 's/10 100/10 [001] 100/' tasks | ringside report -", 1, "samples alone");
    expect_one_line("ringside report trace --format json | ringside report -", 1,
                    "report of ringside's");
}

TEST_F(Typing, MangoHudsConfigurationIsCalledSo) {
    sandbox.write("hud.conf", "# Mine\nfps\ngpu_stats\nposition=top-left\n");
    expect_one_line("ringside report -c hud.conf trace", 2, "is MangoHud's configuration");
}

TEST_F(Typing, AMessageWaitsForASlowReader) {
    EXPECT_THAT(
        sandbox
            .run("(head -c 65536 /dev/zero; ringside report absent 2>&1) | (sleep 3; tr -d '\\0')")
            .out,
        HasSubstr("cannot open absent"));
}

}  // namespace
}  // namespace ringside
