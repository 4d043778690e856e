// Ctrl-C at a real terminal, which sends SIGINT to ringside and its command alike.
#include <gmock/gmock.h>

#include <array>
#include <cstdlib>

#include "base/system/files.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

class CtrlC : public testing::Test {
protected:
    // Runs the script in a session of its own, and returns once it has made the file `ready`.
    Job start_on_terminal(const std::string& script) {
        std::array<char, 64> name{};
        EXPECT_EQ(unlockpt(terminal.get()), 0);
        EXPECT_EQ(ptsname_r(terminal.get(), name.data(), name.size()), 0);
        sandbox.write("script", script);
        Job job = sandbox.start(fmt::format("setsid --ctty --wait bash script < {}", name.data()));
        EXPECT_TRUE(eventually([&] { return sandbox.has("ready"); }));
        return job;
    }

    void press() { EXPECT_TRUE(write_all(terminal.get(), bytes_of("\x03"))); }

    Sandbox sandbox;
    UniqueFd terminal{posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
};

TEST_F(CtrlC, ACommandMayTakeItsTimeToSaveItsWork) {
    sandbox.write(
        "trainer",
        "trap 'sleep 2.5; touch saved; exit 7' INT; touch ready; while sleep 0.1; do :; done");
    Job job = start_on_terminal("ringside report --channels sched -- bash trainer");
    press();
    EXPECT_EQ(job.wait().status, 7);
    EXPECT_TRUE(sandbox.has("saved"));
}

TEST_F(CtrlC, APromptThatGoesOnIsStillMeasured) {
    sandbox.write("prompt", "trap : INT; touch ready; until [ -e leave ]; do sleep 0.1; done");
    Job job = start_on_terminal("ringside report --channels sched --format json -- bash prompt");
    for (int count = 0; count < 3; ++count) {
        press();
        sandbox.run("sleep 1.2");
    }
    sandbox.write("leave", "");
    const Outcome outcome = job.wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.json()["run"]["exit_status"], 0);
}

TEST_F(CtrlC, StopsAShellsLoopAfterTheReportIsWritten) {
    Job job = start_on_terminal(
        "for round in 1 2; do ringside report --channels sched -o $round.txt -- sh -c 'touch "
        "ready; exec sleep 3'; done");
    press();
    job.wait();
    EXPECT_THAT(sandbox.read("1.txt"), testing::HasSubstr("SIGINT"));
    EXPECT_FALSE(sandbox.has("2.txt"));
}

}  // namespace
}  // namespace ringside
