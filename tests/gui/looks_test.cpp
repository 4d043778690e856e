// Where the HUD goes and how it looks, and a configuration that changes under it.
#include <gmock/gmock.h>

#include <sstream>

#include "tests/gui/desktop.h"
#include "tests/gui/screen.h"
#include "tests/support/environment.h"

namespace ringside {
namespace {

constexpr std::uint32_t kLightBackground = 0xFAFBFC;
constexpr const char* kConfig = ".config/ringside/ringside.conf";

class Looks : public Desktop {
protected:
    std::string geometry() {
        return sandbox
            .run("xwininfo -name ringside | awk '/Absolute|Width|Height/ { printf \"%s \", $NF }'")
            .out;
    }
    Json status() { return sandbox.run("ringside ctl status").json(); }
};

TEST_F(Looks, FollowTheFileAsItChangesAndABadOneChangesNothing) {
    const Screen screen{display};
    const Job ringside = sandbox.start_ringside("--channels sched 2>said");
    EXPECT_THAT(sandbox.run("xprop -name ringside GAMESCOPE_EXTERNAL_OVERLAY").out,
                testing::EndsWith("= 1\n"));
    sandbox.write(
        kConfig, "[window]\ngeometry = 600x300+40+50\ntheme = light\n[hotkeys]\nhide = Shift+F7\n");
    EXPECT_TRUE(eventually([&] {
        return geometry() == "40 50 600 300 " && screen.look().at(42, 52) == kLightBackground;
    })) << geometry();

    sandbox.write(kConfig, "[window]\ntheme = dark\npostion = top-left\n");
    EXPECT_TRUE(eventually([&] { return sandbox.read("said").contains("ringside.conf:3"); }));
    EXPECT_EQ(screen.look().at(42, 52), kLightBackground);
    sandbox.run("xdotool key ctrl+alt+h key shift+F7");
    EXPECT_TRUE(eventually([&] { return status()["visible"] == false; }));
    sandbox.run("ringside ctl show");

    sandbox.write(kConfig, "[window]\npreset = strip\nposition = bottom-centre\n");
    const auto is_a_strip_at_the_bottom_centre = [&] {
        int left = 0;
        int top = 0;
        int width = 0;
        int height = 0;
        std::istringstream{geometry()} >> left >> top >> width >> height;
        return 2 * left + width == 1280 && top + height == 900 && width > 10 * height;
    };
    EXPECT_TRUE(eventually(is_a_strip_at_the_bottom_centre)) << geometry();
}

TEST_F(Looks, AHudTooTallForTheScreenIsMadeToFit) {
    const Job ringside =
        sandbox.start_ringside("replay --preset all --scale 1.5 $SOURCE/assets/demo.data");
    const Picture picture = load_png(std::string{trim(sandbox.run("ringside ctl screenshot").out)});
    EXPECT_LE(picture.height, 900);
    EXPECT_EQ(picture.crop(0, picture.height - 3, picture.width, 3).count(0x11151C),
              3 * picture.width)
        << "it ends in its margin";
}

TEST_F(Looks, AScreenshotCanHaveWhatLiesAround) {
    const Screen screen{display};
    const Job ringside =
        sandbox.start_ringside("--backdrop --channels sched -- glxgears -fullscreen");
    const auto has_gears = [](const Picture& picture) {
        return picture.count(0) < picture.width * picture.height * 9 / 10;
    };
    ASSERT_TRUE(eventually([&] { return has_gears(screen.look().crop(0, 0, 500, 900)); }));
    for (const char* state : {"show", "hide"}) {
        const Picture picture = load_png(std::string{trim(
            sandbox.run(fmt::format("ringside ctl {} && ringside ctl screenshot", state)).out)});
        ASSERT_EQ(picture.width, 1280);
        EXPECT_TRUE(has_gears(picture.crop(0, 0, 500, 900)));
        EXPECT_EQ(picture.at(534, 14), 0x11151CU) << state;
    }
}

TEST_F(Looks, UnderACompositorTheDesktopShowsThrough) {
    const Screen screen{display};
    const Job compositor = sandbox.start("exec xcompmgr");
    ASSERT_TRUE(eventually([&] { return screen.look().at(42, 52) == 0x808080; }));  // Its own grey.
    const Job ringside = sandbox.start_ringside("--channels sched --opacity 0.5 -G 600x300+40+50");
    const auto is_half_grey = [&] {
        const std::uint32_t pixel = screen.look().at(42, 52);
        return std::abs(static_cast<int>(pixel >> 16U) - (0x11 + 0x80) / 2) <= 1 &&
               std::abs(static_cast<int>(pixel & 0xFFU) - (0x1C + 0x80) / 2) <= 1;
    };
    EXPECT_TRUE(eventually(is_half_grey)) << std::hex << screen.look().at(42, 52);
}

// The demo's replay, alone on a server of its own.
class ReplayOnAServer {
public:
    explicit ReplayOnAServer(const std::string& options)
        : server_(sandbox_.start(fmt::format(
              "exec Xvfb -displayfd 3 -nolisten tcp -noreset {} -screen 0 1280x900x24 3> display",
              options))) {
        EXPECT_TRUE(eventually([&] { return sandbox_.read("display").ends_with('\n'); }));
        const std::string display = ":" + std::string{trim(sandbox_.read("display"))};
        sandbox_.set_display(display);
        screen_.emplace(display);
        replay_.emplace(sandbox_.start_ringside("replay $SOURCE/assets/demo.data"));
    }

    [[nodiscard]] Picture look() const { return screen_->look(); }

private:
    Sandbox sandbox_;
    Job server_;
    std::optional<Screen> screen_;
    std::optional<Job> replay_;
};

// A server on another machine is one of those.
TEST(Pixels, AreTheSameOnAServerThatSharesNoMemory) {
    constexpr std::uint32_t kUserMode = 0x56B4E9;
    const ReplayOnAServer sharing{"+extension MIT-SHM"};
    const ReplayOnAServer apart{"-extension MIT-SHM"};
    EXPECT_TRUE(eventually([&] {
        const Picture picture = apart.look();
        return picture.count(kUserMode) > 5000 && picture == sharing.look();
    }));
}

Picture title_of_recording_called(const std::string& name) {
    Sandbox sandbox;
    const Outcome outcome = sandbox.run(
        fmt::format("cp $SOURCE/assets/demo.data '{0}' && ringside replay './{0}' --preset strip "
                    "--active kernel --screenshot title.png",
                    name));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return load_png(sandbox.path("title.png")).crop(0, 0, 60, 48);
}

// A character that no font has is drawn as its number.
TEST(Names, InOtherScriptsHaveGlyphsOfTheirOwn) {
    EXPECT_EQ(title_of_recording_called("\U0010FFF0"), title_of_recording_called("<10FFF0>"));
    std::vector<Picture> titles;
    for (const auto& [name, number] :
         {std::pair{"日", "<65E5>"}, std::pair{"中", "<4E2D>"}, std::pair{"ש", "<5E9>"},
          std::pair{"א", "<5D0>"}, std::pair{"ゲ", "<30B2>"}, std::pair{"и", "<438>"}}) {
        const Picture title = title_of_recording_called(name);
        EXPECT_NE(title, title_of_recording_called(number)) << name;
        EXPECT_EQ(std::ranges::count(titles, title), 0) << name;
        titles.push_back(title);
    }
}

}  // namespace
}  // namespace ringside
