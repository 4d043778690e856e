// The interactive view, driven through tmux. Every check reads what tmux has on its screen.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;
using testing::Not;

class InTmux : public testing::Test {
protected:
    void SetUp() override { SKIP_UNLESS(sandbox.run("tmux -V").status == 0, "needs tmux"); }
    void TearDown() override { tmux("kill-server"); }

    std::string tmux(const std::string& words) {
        return sandbox.run(fmt::format("LC_ALL=C.UTF-8 tmux -f /dev/null -S tmux {}", words)).out;
    }

    // dash leaves the terminal's modes as a program has left them.
    void open(const std::string& line, int columns = 80, int rows = 24) {
        sandbox.write("script",
                      fmt::format("stty -g >before; {}; echo $? >status; exec sleep 300", line));
        tmux(fmt::format("new-session -d -x {} -y {} 'sh -m script'", columns, rows));
    }

    void press(const std::string& keys) { tmux(fmt::format("send-keys {}", keys)); }

    // The first group of the pattern, once that is on the screen.
    std::string await(const std::string& pattern) {
        std::smatch found;
        EXPECT_TRUE(eventually([&] {
            screen = tmux("capture-pane -p");
            return std::regex_search(screen, found, std::regex{pattern});
        })) << pattern
            << " is not in\n"
            << screen;
        return found.size() > 1 ? found.str(1) : "";
    }

    void expect_terminal_as_before() {
        EXPECT_TRUE(eventually([&] {
            return tmux("display -p '#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}'") ==
                   "010\n";
        }));
        EXPECT_EQ(sandbox.run("stty -g <$(tmux -S tmux display -p '#{pane_tty}')").out,
                  sandbox.read("before"));
    }

    std::string await_status() {
        EXPECT_TRUE(
            eventually([&] { return sandbox.has("status") && !sandbox.read("status").empty(); }));
        return std::string{trim(sandbox.read("status"))};
    }

    void signal_ringside(const char* name) {
        sandbox.run(fmt::format("kill -{} $(ringside ctl status | jq .pid)", name));
    }

    Job spin_on_first_cpu(const std::string& name) {
        return sandbox.start(
            fmt::format("cp $(which test-workload) {0} && exec taskset -c 0 ./{0} hot 120s", name));
    }

    Sandbox sandbox;
    std::string screen;
};

constexpr const char* kOverRecording =
    "ringside replay --terminal $SOURCE/tests/fixtures/format-1.data";

TEST_F(InTmux, TwoProgramsOnOneCpuShareItAndTheKeysLeadToTheirFunctions) {
    NEEDS_TRACING();
    const Job alpha = spin_on_first_cpu("alpha");
    const Job beta = spin_on_first_cpu("beta");
    open("ringside --terminal");
    await(R"(cpu 0 +(100\.0|99\.\d) )");
    await(R"(\n alpha +(4\d|50)\.\d +(49|5\d)\.\d )");
    await(R"(\n alpha +beta +[45]\d\.\d)");

    press("/ b e t Enter");
    await("/bet ");
    EXPECT_FALSE(std::regex_search(screen, std::regex{R"(\n alpha +\d)"})) << screen;
    press("Enter");
    await(fmt::format(R"(THREAD.*\n beta .* {0} +{0}\n)", beta.pid()));
    press("Tab");
    await(R"(FUNCTION.*\n ringside::planted_hot_function +user +(9\d|100)\.)");
    press("3");
    await(R"(waiting for a CPU held by alpha .* [45]\d\.\d)");
    press("q");
    EXPECT_EQ(await_status(), "0");
    expect_terminal_as_before();
}

TEST_F(InTmux, APauseHoldsThePictureAndCanBeZoomedInto) {
    NEEDS_TRACING();
    const Job alpha = spin_on_first_cpu("alpha");
    open("ringside --terminal --refresh 100ms");
    await(R"(figures of the last (2\.9|3))");
    press("Space");
    await("PAUSED");
    const std::string paused = screen;
    sandbox.run("sleep 0.5");
    EXPECT_EQ(tmux("capture-pane -p"), paused);
    press("+ +");
    await(R"(PAUSED  figures of (\d+\.?\d* ms|1\.\d* s))");
    await(R"(\n alpha +\d\d)");
    press("Space");
    await("ago +now");
}

TEST_F(InTmux, ARecordingsEnginesAreThoseOfTheDevicesLog) {
    const Json report = Json::parse(sandbox.run("cat $SOURCE/tests/fixtures/format-1.json").out);
    const double busy_ns = find_by(report["engines"], "name", "gfx")["busy_ns"];
    open(kOverRecording, 140, 40);
    const double shown = parse_decimal(await(R"(\n   gfx +([\d.]+) )")).value_or(0);
    EXPECT_NEAR(shown, 100 * busy_ns / static_cast<double>(window_of(report)), 0.1);
    press("g");
    await(R"(PROCESS.*\n gpuload +\d+ )");
}

TEST_F(InTmux, SortsZoomsListsItsKeysAndFollowsAResize) {
    open(kOverRecording);
    const std::string whole = await("figures of ([\\d.]+ m?s)");
    press("'<'");
    const std::string first = await(R"(DOMAIN▲.*\n (\S+))");
    press("r");
    EXPECT_LT(lower_case(first), lower_case(await(R"(DOMAIN▼.*\n (\S+))")));
    press("+");
    await(fmt::format("figures of (?!{})", whole));
    press("-");
    await(fmt::format("figures of {}", whole));
    press("'?'");
    await("q F10 +leave");
    press("Escape");
    await("DOMAIN");
    EXPECT_THAT(screen, Not(HasSubstr("KIND")));
    tmux("resize-window -x 150 -y 50");
    await(R"(KIND(.*\n){30,}.*q quit)");
    for (const char* size : {"-x 20 -y 5", "-x 2 -y 1", "-x 80 -y 24"}) {
        tmux(fmt::format("resize-window {}", size));
        press("Enter Escape");
    }
    await("WHO WAITED");
}

TEST_F(InTmux, AStuttersSentenceIsTheReports) {
    const Json report = sandbox.report("$SOURCE/assets/demo.data");
    const Json& stream = report["frames"].at(0);
    const Json worst = std::ranges::max(stream["stutters"], {}, [](const Json& stutter) {
        return stutter["duration_ns"].get<double>();
    });
    open("cat $SOURCE/assets/demo.data | ringside --terminal -", 250, 30);
    await("stream  figures of (?!the last)");
    press(fmt::format("/ {} Enter 4", stream["domain"].get<std::string>()));
    await("LENGTH.*\n.* ms ");
    EXPECT_THAT(screen, HasSubstr(worst["explanation"].get<std::string>().substr(0, 200)));
}

TEST_F(InTmux, WithNoUtf8AndNoColourItIsPlainAscii) {
    open(fmt::format("LC_ALL=C TERM=vt100 {}", kOverRecording));
    await(R"(cpu 0 .*[-_,=+*%#]{5})");
    EXPECT_TRUE(std::ranges::all_of(screen, [](char byte) { return (byte & 0x80) == 0; }))
        << screen;
    EXPECT_FALSE(std::regex_search(tmux("capture-pane -pe"), std::regex{"\x1b\\[[34][0-7]m"}));
}

TEST_F(InTmux, ANameCannotSteerTheTerminal) {
    NEEDS_TRACING();
    const Job odd =
        sandbox.start(R"(cp $(which test-workload) $'\e[2Jx界' && exec ./$'\e[2Jx界' hot 120s)");
    open("ringside --terminal");
    await(R"(CPU MODES[^]*\n \\x1b\[2Jx界 +\d)");
}

TEST_F(InTmux, PlainRingsideOpensItAndStillLeavesItsReportAndPicture) {
    open("ringside");
    await("WHO WAITED");
    press("q");
    EXPECT_EQ(await_status(), "0");
    EXPECT_THAT(tmux("capture-pane -p -S -500"), HasSubstr("saved"));
    EXPECT_THAT(tmux("capture-pane -p -S -500"), HasSubstr("THREAD"));
    EXPECT_EQ(sandbox.run("ls ringside-*.png").status, 0);
}

TEST_F(InTmux, ACommandGetsNoKeysAndItsOutputComesAfterwards) {
    open(
        "ringside --terminal -- sh -c 'echo said; cat; until [ -e go ]; do sleep 0.1; done; exit "
        "5'");
    await("WHO WAITED");
    EXPECT_THAT(screen, Not(HasSubstr("said")));
    sandbox.write("go", "");
    EXPECT_EQ(await_status(), "5");
    await("said");
}

TEST_F(InTmux, CtrlZGivesTheTerminalBackUntilItGoesOn) {
    open(fmt::format("{}; until [ -e go ]; do sleep 0.1; done; fg", kOverRecording));
    await("WHO WAITED");
    press("C-z");
    expect_terminal_as_before();
    sandbox.write("go", "");
    await("WHO WAITED");
    press("q");
    EXPECT_EQ(await_status(), "0");
}

class EndedInTmux : public InTmux, public testing::WithParamInterface<const char*> {};

TEST_P(EndedInTmux, TheTerminalIsAsItWas) {
    open(fmt::format("ulimit -c 0; {}", kOverRecording));
    await("WHO WAITED");
    signal_ringside(GetParam());
    await_status();
    expect_terminal_as_before();
}

INSTANTIATE_TEST_SUITE_P(By, EndedInTmux, testing::Values("TERM", "INT", "SEGV", "KILL"),
                         [](const auto& test) { return test.param; });

TEST(TerminalView, SaysWhatItLacks) {
    Sandbox sandbox;
    const Outcome outcome = sandbox.run(fmt::format("setsid --wait {}", kOverRecording));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("there is no terminal"));
}

}  // namespace
}  // namespace ringside
