// The HUD inside a program's own frames, as the X server has them.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/gui/desktop.h"
#include "tests/gui/screen.h"
#include "tests/support/environment.h"

namespace ringside {
namespace {

class InGame : public Desktop {
protected:
    static constexpr std::uint32_t kGameColour = 0x339966;
    static constexpr std::uint32_t kCardColour = 0x11151C;
    static constexpr int kCardWidth = 392;
    static constexpr int kCardHeight = 185;
    static constexpr int kMargin = 12;
    static constexpr const char* kValidated =
        "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LOADER_DEBUG=layer "
        "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT";

    void play(const std::string& game, const std::string& options = "--opacity 1") {
        screen.emplace(display);
        ringside.emplace(sandbox.start_ringside(
            fmt::format("--draw in-game --preset game --channels frames {} -- sh -c '{} {} >log "
                        "2>&1; echo $? >status' 2>said",
                        options, kValidated, game)));
    }

    // In its top right corner, and not a pixel of the rest is changed.
    [[nodiscard]] static bool has_card(const Picture& window) {
        const int left = window.width - kMargin - kCardWidth;
        const Picture card = window.crop(left, kMargin, kCardWidth, kCardHeight);
        return card.at(0, 0) == kCardColour && card.count(kGameColour) == 0 &&
               card.at(kCardWidth - 1, kCardHeight - 1) == kCardColour &&
               card.crop(0, 0, kCardWidth, 44).count(0xE2E7EF) > 20 &&
               window.count(kGameColour) == window.width * window.height - kCardWidth * kCardHeight;
    }

    [[nodiscard]] Picture window_at(int left, int width = 600, int height = 400) const {
        return screen->look().crop(left, 0, width, height);
    }
    [[nodiscard]] bool shows_cards() const {
        return has_card(window_at(0)) && has_card(window_at(640));
    }
    [[nodiscard]] bool is_bare() const { return window_at(0).count(kGameColour) == 600 * 400; }

    bool goes_on() {
        const std::size_t before = sandbox.read("frames").size();
        return eventually([&] { return sandbox.read("frames").size() > before + 10; });
    }

    void expect_a_clean_end() {
        sandbox.write("stop", "");
        ASSERT_TRUE(eventually([&] { return sandbox.read("status").ends_with('\n'); }));
        EXPECT_EQ(sandbox.read("status"), "0\n") << sandbox.read("log");
        EXPECT_THAT(sandbox.read("log"),
                    testing::Not(testing::ContainsRegex("VUID|SYNC-|Validation (Error|Warning)")));
    }

    std::optional<Screen> screen;
    std::optional<Job> ringside;
};

class InEachGame : public InGame, public testing::WithParamInterface<std::string> {};

TEST_P(InEachGame, TheCardIsInBothWindowsFollowsAResizeAndChangesNothingElse) {
    play("test-" + GetParam(), "--opacity 1 --backdrop");
    ASSERT_TRUE(eventually([&] { return shows_cards(); })) << sandbox.read("said");
    EXPECT_EQ(sandbox.run("ringside ctl status").json()["window_system"], "in-game");
    EXPECT_NE(sandbox.run("xdotool search --name '^ringside$'").status, 0);
    EXPECT_TRUE(has_card(load_png(std::string{trim(sandbox.run("ringside ctl screenshot").out)})));

    sandbox.run("xdotool search --name '^first$' windowsize --sync 500 700");
    EXPECT_TRUE(eventually([&] { return has_card(window_at(0, 500, 700)); }));
    sandbox.run("xdotool key ctrl+alt+h");
    EXPECT_TRUE(eventually([&] { return window_at(640).count(kGameColour) == 600 * 400; }));
    expect_a_clean_end();
    EXPECT_EQ(sandbox.read("log").contains("Insert instance layer \"VK_LAYER_KHRONOS_validation"),
              GetParam().starts_with("vulkan"));
}

INSTANTIATE_TEST_SUITE_P(With, InEachGame,
                         testing::Values("gl-game compat", "gl-game core", "gl-game es",
                                         "gl-game orphan", "vulkan-game unorm", "vulkan-game srgb"),
                         [](const auto& game) {
                             return game.param.substr(game.param.find(' ') + 1);
                         });

class InBothKindsOfGame : public InEachGame {};

TEST_P(InBothKindsOfGame, TheHudGoesWhenRingsideIsStoppedOrKilledAndTheGameGoesOn) {
    play("test-" + GetParam());
    ASSERT_TRUE(eventually([&] { return shows_cards(); }));
    ringside->send(SIGSTOP);
    EXPECT_TRUE(goes_on());
    EXPECT_TRUE(eventually([&] { return is_bare(); }));
    ringside->send(SIGCONT);
    EXPECT_TRUE(eventually([&] { return shows_cards(); }));
    ringside->send(SIGKILL);
    EXPECT_TRUE(goes_on());
    EXPECT_TRUE(eventually([&] { return is_bare(); }));
    expect_a_clean_end();
}

TEST_P(InBothKindsOfGame, TheGameShowsThroughAsMuchAsTheOpacityLeaves) {
    play("test-" + GetParam(), "--opacity 0.5 -P bottom-left");
    const auto is_halfway = [](std::uint32_t pixel) {
        return std::ranges::all_of(std::array{0U, 8U, 16U}, [pixel](unsigned shift) {
            const auto part = [shift](std::uint32_t colour) {
                return static_cast<int>(colour >> shift & 0xFFU);
            };
            return std::abs(2 * part(pixel) - part(kGameColour) - part(kCardColour)) <= 3;
        });
    };
    EXPECT_TRUE(eventually([&] { return is_halfway(window_at(0).at(1, 398)); }));
    expect_a_clean_end();
}

INSTANTIATE_TEST_SUITE_P(With, InBothKindsOfGame,
                         testing::Values("gl-game core", "gl-game compat", "gl-game es",
                                         "vulkan-game unorm"),
                         [](const auto& game) {
                             return game.param.substr(game.param.find(' ') + 1);
                         });

TEST_F(InGame, ADeletedProgramThatIsStillInUseIsLeftAlone) {
    play("test-gl-game orphan", "--opacity 0.5");
    EXPECT_TRUE(eventually([&] { return window_at(0).at(580, 14) != kGameColour && goes_on(); }));
    expect_a_clean_end();
}

TEST_F(InGame, AProgramThatCannotShowItGoesOnAndRingsideSaysWhy) {
    play("env MESA_GL_VERSION_OVERRIDE=2.1 test-presenter glfw 1000");
    ASSERT_TRUE(eventually([&] { return sandbox.read("status").ends_with('\n'); }));
    EXPECT_EQ(sandbox.read("status"), "0\n");
    EXPECT_THAT(sandbox.read("said"),
                testing::HasSubstr("inside test-presenter: it has neither OpenGL 3.0"));
}

}  // namespace
}  // namespace ringside
