// The HUD under headless Sway, which has the layer shell, and Weston, which has not.
#include <gmock/gmock.h>

#include <csignal>

#include "base/text.h"
#include "tests/gui/inspecting.h"
#include "tests/gui/screen.h"
#include "tests/support/environment.h"

namespace ringside {
namespace {

class Wayland : public testing::Test {
protected:
    static constexpr std::uint32_t kHudBackground = 0x11151C;
    static constexpr const char* kClient =
        "export WAYLAND_DISPLAY=$(ls $PWD/run/wayland-?) SWAYSOCK=$(ls $PWD/run/sway-ipc* "
        "2>/dev/null); ";

    // Sway does not run as root.
    void start(const std::string& compositor) {
        server.emplace(
            sandbox.start("chmod 755 . && mkdir -m 700 run && if ((EUID == 0)); then chown 65534 "
                          "run; user='setpriv --reuid=65534 --regid=65534 --clear-groups'; fi\n"
                          "XDG_RUNTIME_DIR=$PWD/run WLR_BACKENDS=headless WLR_RENDERER=pixman exec "
                          "env -u DISPLAY $user " +
                          compositor));
        ASSERT_TRUE(eventually([&] { return sandbox.run("ls run/wayland-?").status == 0; }));
    }

    void start_sway(const std::string& output) {
        sandbox.write("sway.conf",
                      fmt::format("xwayland disable\nswaybg_command -\noutput * {}\nfor_window "
                                  "[app_id=wev] fullscreen enable\ninclude {}\n",
                                  output, source_path("assets/bindings/sway.conf")));
        ASSERT_NO_FATAL_FAILURE(start("sway -c sway.conf"));
        ASSERT_TRUE(eventually([&] { return client("swaymsg -t get_outputs").status == 0; }));
    }

    void start_hud(const std::string& options) {
        ringside.emplace(
            sandbox.start(fmt::format("{} exec ringside --opacity 1 {} 2>said", kClient, options)));
        ASSERT_TRUE(eventually([&] { return sandbox.run("ringside ctl status").status == 0; }));
    }

    Outcome client(const std::string& line) { return sandbox.run(kClient + line); }
    Picture look() {
        client("grim screen.png");
        return load_png(sandbox.path("screen.png"));
    }
    int clicks() {
        return std::stoi(sandbox.run("grep -o 'button:.*pressed' events | sort -u | wc -l").out);
    }
    void click_hud(int button = 1) {
        client(
            fmt::format("swaymsg 'seat - cursor set 900 61, seat - cursor set 900 60, seat - "
                        "cursor press button{0}, seat - cursor release button{0}'",
                        button));
    }

    Sandbox sandbox;
    std::optional<Job> server;
    std::optional<Job> ringside;
};

TEST_F(Wayland, TheHudIsAboveAFullscreenClientWhichStillGetsTheClicks) {
    ASSERT_NO_FATAL_FAILURE(start_sway("mode 1280x900"));
    const Job pointer = sandbox.start(std::string{kClient} + "exec test-pointer");
    ASSERT_TRUE(
        eventually([&] { return client("swaymsg -t get_inputs").out.contains("pointer"); }));
    ASSERT_NO_FATAL_FAILURE(start_hud("--channels sched"));
    const Job game = sandbox.start(std::string{kClient} + "exec stdbuf -oL wev >events");
    ASSERT_TRUE(eventually([&] {
        return sandbox.read("events").contains("fullscreen") && look().at(5, 890) != 0x3F3F3F;
    }));
    EXPECT_EQ(sandbox.run("ringside ctl status").json()["window_system"], "layer-shell");
    EXPECT_TRUE(eventually([&] { return look().at(534, 14) == kHudBackground; }));
    click_hud();
    EXPECT_TRUE(eventually([&] { return clicks() == 1; }));

    sandbox.run("ringside ctl inspect");
    const Json first = inspection_once(sandbox, [](const Json& /*now*/) { return true; });
    click_hud();
    inspection_once(sandbox, [&](const Json& now) {
        client("wtype -s 100 +");
        return length_of(now["shown"]) < length_of(first["shown"]);
    });
    EXPECT_EQ(clicks(), 1);
    sandbox.run("ringside ctl inspect");
    click_hud();
    EXPECT_TRUE(eventually([&] { return clicks() == 2; }));

    sandbox.run("ringside ctl hide");
    EXPECT_TRUE(eventually([&] { return look().count(kHudBackground) == 0; }));
    sandbox.run("ringside ctl show");
    EXPECT_TRUE(eventually([&] { return look().at(534, 14) == kHudBackground; }));
    server.reset();
    EXPECT_TRUE(eventually([&] { return sandbox.read("said").contains("the display has gone"); }));
    sandbox.run("ringside ctl quit");
    EXPECT_EQ(ringside->wait().status, 0);
}

TEST_F(Wayland, AStalledCompositorLosesNothingAndDoesNotKeepRingsideFromEnding) {
    NEEDS_TRACING();
    ASSERT_NO_FATAL_FAILURE(start_sway("mode 1280x900"));
    ASSERT_NO_FATAL_FAILURE(start_hud("--channels sched --format json"));
    server->send(SIGSTOP);
    sandbox.run("for round in $(seq 30); do test-workload ping 2000; sleep 0.02; done");  // 20 MB.
    ringside->send(SIGTERM);
    const Outcome outcome = ringside->wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.json()["health"]["lost"], 0);
}

TEST_F(Wayland, OnAChosenMonitorOfTwiceTheDensityItHasTwiceThePixels) {
    ASSERT_NO_FATAL_FAILURE(start_sway("mode 1600x1200"));
    client("swaymsg create_output; swaymsg output HEADLESS-2 scale 2");
    ASSERT_NO_FATAL_FAILURE(
        start_hud("--channels sched --preset strip -P top-left --monitor headless-2"));
    EXPECT_TRUE(eventually([&] {
        client("grim -o HEADLESS-2 second.png");
        const Picture second = load_png(sandbox.path("second.png"));
        return second.at(1471, 63) == kHudBackground && second.at(1472, 63) != kHudBackground &&
               second.at(1471, 64) != kHudBackground;
    }));
}

TEST_F(Wayland, WithNeitherALayerShellNorXWaylandItIsAPlainWindowAndSaysSo) {
    ASSERT_NO_FATAL_FAILURE(
        start("weston --backend=headless-backend.so --use-pixman --no-config --socket=wayland-1"));
    ASSERT_NO_FATAL_FAILURE(start_hud("--channels sched"));
    EXPECT_EQ(sandbox.run("ringside ctl status").json()["window_system"], "wayland");
    EXPECT_THAT(sandbox.read("said"), testing::HasSubstr("plain window"));
    sandbox.run("ringside ctl quit");
    ringside->wait();

    ASSERT_NO_FATAL_FAILURE(start_hud("--channels frames -- sleep 60"));
    EXPECT_EQ(sandbox.run("ringside ctl status").json()["window_system"], "in-game");
}

// Sway stands in for gamescope, which draws any layer from its own top left corner.
TEST_F(Wayland, UnderGamescopeTheLayerCoversTheMonitorAndTheHudIsPlacedInsideIt) {
    ASSERT_NO_FATAL_FAILURE(start_sway("mode 1280x900"));
    ringside.emplace(sandbox.start(fmt::format(
        "{} GAMESCOPE_WAYLAND_DISPLAY=$WAYLAND_DISPLAY WAYLAND_DEBUG=client exec env -u "
        "WAYLAND_DISPLAY ringside --opacity 1 --channels sched --preset game -P bottom-right "
        "2>said",
        kClient)));
    EXPECT_TRUE(eventually([&] {
        const Picture screen = look();
        return screen.at(1279, 899) == kHudBackground &&
               screen.crop(0, 0, 800, 900).count(0x3F3F3F) == 800 * 900;
    }));
    EXPECT_THAT(sandbox.read("said"), testing::HasSubstr("set_size(1280, 900)"));
}

}  // namespace
}  // namespace ringside
