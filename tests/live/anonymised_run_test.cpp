// --anonymise on what the kernel really records, beside a stranger whose names all have "zqx".
#include <gmock/gmock.h>

#include <string>

#include "tests/support/anonymised.h"
#include "tests/support/environment.h"

namespace ringside {
namespace {

using testing::HasSubstr;

// The stranger runs through the whole of the command, which waits for two answers from it.
constexpr const char* kBesideAStranger = R"sh(
mkdir -p zqx-folder home/zqxlogin
cp "$(type -P bash)" zqx-folder/zqx-shell
cp "$(type -P sleep)" zqx-folder/zqx-sleep
cp "$(type -P bash)" home/zqxlogin/our-game
mkfifo ask answer
zqx-folder/zqx-shell -c 'while read -r < ask; do zqx-folder/zqx-sleep 0.01; echo > answer; done' zqx-argument &
game=(home/zqxlogin/our-game -c 'echo played; for turn in 1 2; do echo > ask; read -r < answer; done; exit 7')
)sh";

TEST(AnonymisedRun, NamesNoStrangerInItsReportOrItsRecording) {
    NEEDS_TRACING();
    Sandbox sandbox;
    const Outcome live = sandbox.run(std::string{kBesideAStranger} + R"(
ringside record -o plain.data -- "${game[@]}" > /dev/null 2>&1
ringside report --anonymise --format json -- "${game[@]}")");
    EXPECT_EQ(live.status, 7) << live.err;
    EXPECT_THAT(live.err, HasSubstr("played"));
    EXPECT_EQ(find_by(live.json()["domains"], "id", "workload")["name"], "our-game");
    EXPECT_THAT(live.out, HasSubstr("task-"));
    EXPECT_FALSE((live.out + live.err).contains("zqx"));

    ASSERT_EQ(sandbox.run("ringside export --anonymise -o hidden.data plain.data").status, 0);
    for (const char* name : {"zqx-shell", "zqx-folder/zqx-sleep", "home/zqxlogin/our-game"}) {
        EXPECT_TRUE(sandbox.read("plain.data").contains(name)) << name;
    }
    EXPECT_FALSE(sandbox.read("hidden.data").contains("zqx"));
    EXPECT_TRUE(sandbox.read("hidden.data").contains("/our-game"));
    EXPECT_EQ(figures_in(sandbox.report("hidden.data"))["threads"],
              figures_in(sandbox.report("plain.data"))["threads"]);
}

TEST(AnonymisedRun, RefusesWhatWouldShowTrueNames) {
    Sandbox sandbox;
    for (const std::string arguments : {"", "report --record x.data", "report --interval 1s"}) {
        const Outcome outcome = sandbox.run("ringside " + arguments + " --anonymise -- touch ran");
        EXPECT_EQ(outcome.status, 2) << arguments;
        EXPECT_THAT(outcome.err, HasSubstr("--anonymise cannot cover"));
    }
    EXPECT_FALSE(sandbox.has("ran"));
}

}  // namespace
}  // namespace ringside
