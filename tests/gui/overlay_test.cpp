// The HUD on a real X server with a window manager, driven by xdotool and checked by its pixels.
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "base/text.h"
#include "tests/gui/desktop.h"
#include "tests/gui/screen.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

constexpr int kScreenWidth = 1280;
constexpr int kHudWidth = 736;
constexpr int kHudTop = 12;
constexpr int kHudLeft = kScreenWidth - kHudWidth - 12;

constexpr std::uint32_t kBackground = 0x11151C;
constexpr std::uint32_t kRule = 0x2A3140;
constexpr std::uint32_t kLane = 0x1B212C;
constexpr std::uint32_t kUserMode = 0x56B4E9;
constexpr std::uint32_t kWaiting = 0xFF6B6B;

class Overlay : public Desktop {
protected:
    void SetUp() override {
        ASSERT_NO_FATAL_FAILURE(Desktop::SetUp());
        screen.emplace(display);
        ringside.emplace(sandbox.start_ringside(
            "--output-dir saved -- env LP_NUM_THREADS=1 glxgears -fullscreen"));
        ASSERT_TRUE(eventually([&] { return focused() == "glxgears\n" && hud().height > 0; }));
    }

    std::string focused() { return sandbox.run("xdotool getwindowfocus getwindowname").out; }
    Json status() { return sandbox.run("ringside ctl status").json(); }

    // As far down as its left margin goes. Empty if the HUD is not on top.
    [[nodiscard]] Picture hud() const {
        const Picture all = screen->look();
        int height = 0;
        while (all.at(kHudLeft + 2, kHudTop + height) == kBackground ||
               all.at(kHudLeft + 2, kHudTop + height) == kRule) {
            ++height;
        }
        return all.crop(kHudLeft, kHudTop, kHudWidth, height);
    }

    // Presses the chord, and waits for the state that it must lead to.
    void press(const std::string& key, const std::string& state, bool value) {
        sandbox.run("xdotool key ctrl+alt+" + key);
        ASSERT_TRUE(eventually([&] { return status()[Json::json_pointer{state}] == value; }))
            << key;
    }

    std::string save_with(const std::string& key, const std::string& extension) {
        sandbox.run("xdotool key ctrl+alt+" + key);
        Outcome listed;
        EXPECT_TRUE(eventually(
            [&] { return (listed = sandbox.run("ls saved/*." + extension)).status == 0; }));
        return std::string{trim(listed.out)};
    }

    std::optional<Screen> screen;
    std::optional<Job> ringside;
};

TEST_F(Overlay, EachPanelKeyChangesThePictureAndTheWorkloadKeepsTheFocus) {
    sandbox.run("ringside ctl preset server; ringside ctl show frames; ringside ctl hide counters");
    ASSERT_TRUE(eventually([&] { return hud().count(kUserMode) > 50; }));
    press("p", "/frozen", true);
    const Picture before = hud();
    int key = 0;
    for (const std::string panel :
         {"frames", "modes", "domains", "engines", "counters", "profile", "health"}) {
        const bool was_shown = status()["panels"][panel];
        press(std::to_string(++key), "/panels/" + panel, !was_shown);
        const Picture toggled = hud();
        EXPECT_GT(was_shown ? before.height - toggled.height : toggled.height - before.height, 20)
            << panel;
        press(std::to_string(key), "/panels/" + panel, was_shown);
        EXPECT_TRUE(hud() == before) << panel;
        EXPECT_EQ(focused(), "glxgears\n");
    }
    press("k", "/keys", true);
    EXPECT_GT(hud().height, before.height + 60);
    press("k", "/keys", false);
    EXPECT_TRUE(hud() == before);

    press("1", "/panels/frames", false);  // A stutter is as red as a wait.
    press("7", "/panels/health", false);
    press("3", "/panels/domains", false);
    EXPECT_EQ(hud().count(kWaiting), 0);
    press("2", "/panels/modes", false);
    EXPECT_EQ(hud().count(kUserMode), 0);
}

TEST_F(Overlay, TheDefaultAndTheCardKeepToTheirSharesOf1080p) {
    constexpr int kScreenPixels = 1920 * 1080;
    const auto area = [this] {
        const Picture shot =
            load_png(std::string{trim(sandbox.run("ringside ctl screenshot").out)});
        return shot.width * shot.height;
    };
    const Job crowd = sandbox.start(
        "for name in a b c d e f; do cp $(which test-workload) $name; ./$name hot 60s & done; "
        "wait");
    for (int look = 0; look < 8; ++look) {
        EXPECT_LE(area(), kScreenPixels * 15 / 100);
        std::this_thread::sleep_for(300ms);
    }
    for (const char* preset : {"server", "all", "strip", "game"}) {
        sandbox.run("xdotool key ctrl+alt+v");
        ASSERT_TRUE(eventually([&] { return status()["preset"] == preset; })) << preset;
    }
    const int card = area();
    EXPECT_LT(card, kScreenPixels * 4 / 100);
    sandbox.run(fmt::format("pkill -STOP -P {} glxgears; sleep 1.5", ringside->pid()));
    EXPECT_EQ(area(), card);
    const Picture headline = screen->look().crop(kScreenWidth - 404, kHudTop, 120, 44);
    EXPECT_GT(headline.count(kWaiting), 100) << "a freeze shows as it happens";
}

TEST_F(Overlay, HidesFreezesAndSaves) {
    press("h", "/visible", false);
    EXPECT_EQ(screen->look().count(kBackground), 0);
    press("h", "/visible", true);
    ASSERT_TRUE(eventually([&] { return hud().count(kUserMode) > 50; }));

    press("p", "/frozen", true);
    const Picture frozen = hud();
    std::this_thread::sleep_for(600ms);
    EXPECT_TRUE(hud() == frozen);

    const Picture shot = load_png(sandbox.path(save_with("s", "png")));
    EXPECT_EQ(std::pair(shot.width, shot.height), std::pair(frozen.width, frozen.height));
    EXPECT_EQ(shot.count(kUserMode), frozen.count(kUserMode));
    EXPECT_EQ(shot.count(kLane), frozen.count(kLane));

    press("p", "/frozen", false);
    const Picture thawed = hud().crop(0, 0, kHudWidth, 100);
    EXPECT_TRUE(eventually([&] { return hud().crop(0, 0, kHudWidth, 100) != thawed; }));
    EXPECT_EQ(sandbox.report(save_with("d", "data"))["domains"][0]["kind"], "workload");
    EXPECT_EQ(focused(), "glxgears\n");
}

TEST_F(Overlay, ClicksAndOtherKeysReachTheWorkload) {
    const std::string window_under_pointer = " getmouselocation --shell | grep WINDOW";
    const std::string beside = sandbox.run("xdotool mousemove 50 800" + window_under_pointer).out;
    EXPECT_EQ(sandbox.run("xdotool mousemove 900 60 click 1" + window_under_pointer).out, beside);
    sandbox.run("xdotool key h ctrl+h alt+h");
    EXPECT_EQ(status()["visible"], true);
    sandbox.run("xdotool key Escape");  // glxgears quits on it.
    EXPECT_EQ(ringside->wait().status, 0);
}

TEST_F(Overlay, CopesWithWhatGamesAndKeyboardsDo) {
    screen->cover_everything();
    EXPECT_TRUE(eventually([&] { return hud().height > 0; }));
    screen->grab_keyboard();
    sandbox.run("xdotool key Num_Lock Caps_Lock");
    press("43", "/visible", false);  // By keycode: where H is.
    for (const char* layout : {"ru", "fr"}) {
        ASSERT_EQ(sandbox.run(fmt::format("setxkbmap {}", layout)).status, 0);
        press("43", "/visible", status()["visible"] != true);
        press("11", "/panels/modes", status()["panels"]["modes"] != true);
    }
}

TEST_F(Desktop, AStalledDisplayLosesNothingAndADeadOneOnlyTheWindow) {
    NEEDS_TRACING();
    Job ringside = sandbox.start_ringside("--format json --screenshot last.png");
    server.send(SIGSTOP);
    sandbox.run("for round in $(seq 30); do test-workload ping 2000; sleep 0.02; done");  // 20 MB.
    server.send(SIGCONT);
    server.send(SIGTERM);
    server.wait();
    EXPECT_TRUE(
        eventually([&] { return sandbox.run("ringside ctl status").json()["window"] == false; }));
    sandbox.run("ringside ctl quit");
    const Outcome outcome = ringside.wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("the display has gone"));
    EXPECT_EQ(outcome.json()["health"]["lost"], 0);
    EXPECT_GT(load_png(sandbox.path("last.png")).count(kUserMode), 0);
}

TEST_F(Desktop, AStalledDisplayDoesNotKeepRingsideFromEnding) {
    Job ringside = sandbox.start_ringside("--channels sched --format json -- sleep 600");
    server.send(SIGSTOP);
    sandbox.run("sleep 0.7");
    ringside.send(SIGTERM);
    const Outcome outcome = ringside.wait();
    EXPECT_EQ(outcome.status, 128 + SIGTERM);
    EXPECT_GT(window_of(outcome.json()), 0);
}

TEST_F(Desktop, ReplayIsAnOrdinaryWindowThatStaysUntilItIsClosed) {
    const Screen screen{display};
    Job replay = sandbox.start_ringside("replay $SOURCE/assets/demo.data");
    EXPECT_TRUE(eventually([&] { return screen.look().count(kUserMode) > 5000; }));
    ASSERT_TRUE(eventually(
        [&] { return sandbox.run("xdotool getactivewindow getwindowname").out == "ringside\n"; }));
    // Openbox grabs its keys anew when xdotool's keyboard is first used, and can miss that chord.
    ASSERT_TRUE(eventually(
        [&] { return sandbox.run("xdotool key alt+F4 search --name '^ringside$'").status != 0; }));
    EXPECT_EQ(replay.wait().status, 0);
}

TEST_F(Desktop, AStreamIsShownWhileItIsStillBeingRecorded) {
    const Screen screen{display};
    Job pipeline = sandbox.start(
        "ringside record -o - -- sh -c 'test-workload pair 60s & until [ -e seen ]; do sleep 0.1; "
        "done; kill $!' | ringside replay -");
    EXPECT_TRUE(eventually([&] { return screen.look().count(kUserMode) > 1000; }));
    sandbox.write("seen", "");
    EXPECT_EQ(pipeline.wait().status, 0);
}

TEST_F(Desktop, AStalledDisplayHoldsUpNeitherCtlNorSignals) {
    Job ringside = sandbox.start_ringside("--channels sched --output-dir saved");
    server.send(SIGSTOP);
    sandbox.run("sleep 0.5");
    EXPECT_EQ(sandbox.run("timeout 10 ringside ctl status").json()["display_stalled"], true);
    EXPECT_EQ(sandbox.run("timeout 10 ringside ctl mark here").status, 0);
    EXPECT_THAT(sandbox.run("timeout 10 ringside ctl hide").err,
                HasSubstr("the display is stalled"));
    ringside.send(SIGUSR2);
    EXPECT_TRUE(eventually([&] { return sandbox.run("ls saved/*.data").status == 0; }, 10s));
    server.send(SIGCONT);
    EXPECT_TRUE(
        eventually([&] { return sandbox.run("ringside ctl status").json()["visible"] == false; }));
}

TEST_F(Desktop, TheKeysForGamesNeedNoCtrl) {
    const Job ringside = sandbox.start_ringside("--channels sched -c hotkeys.set=games");
    sandbox.run("xdotool key ctrl+alt+h key 62+76");  // The right Shift and F10.
    Json status;
    ASSERT_TRUE(eventually([&] {
        return (status = sandbox.run("ringside ctl status").json())["preset"] == "server";
    }));
    EXPECT_EQ(status["visible"], true);
}

TEST_F(Desktop, AChordCanNameOneSideOfAModifier) {
    const Job ringside = sandbox.start_ringside("--channels sched -c hotkeys.hide=Shift_R+F12");
    // xdotool's name for the right Shift would press the left one too.
    sandbox.run("xdotool key 50+96 key 62+96 key ctrl+alt+p");
    ASSERT_TRUE(
        eventually([&] { return sandbox.run("ringside ctl status").json()["frozen"] == true; }));
    EXPECT_EQ(sandbox.run("ringside ctl status").json()["visible"], false);
}

}  // namespace
}  // namespace ringside
