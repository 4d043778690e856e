// The configuration file, as people save it, and beside the command line.
#include "app/cli/configuration.h"

#include <gmock/gmock.h>

#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

class Configuration : public testing::Test {
protected:
    Result<Options> parse(const std::string& file, std::vector<std::string> words = {}) {
        sandbox.write("my.conf", file);
        words.insert(words.begin(), {"-c", sandbox.path("my.conf")});
        return parse_command_line(words);
    }

    std::string complaint_of(const std::string& file) {
        const auto options = parse(file);
        return options ? "" : options.error().message;
    }

    Sandbox sandbox;
};

TEST(UnderSudo, ARecordingForTheTerminalViewIsOpenedAndNoRightsAreKept) {
    const Sandbox sandbox;
    sandbox.write("run.data", "");
    const Intent intent =
        intent_of(std::vector<std::string>{"--terminal", sandbox.path("run.data")});
    EXPECT_FALSE(intent.needs_rights);
    EXPECT_THAT(intent.inputs, testing::ElementsAre(sandbox.path("run.data")));
    EXPECT_TRUE(intent_of(std::vector<std::string>{"--terminal"}).needs_rights);
}

TEST_F(Configuration, AFileAsPeopleSaveItMeansTheSameAsACleanOne) {
    const Options clean = parse(
                              "[window]\nopacity=0.5\nposition=bottom-centre\ntheme=light\npanels="
                              "frames,modes\n[triggers]\nafter=1.5s\n")
                              .value();
    const Options saved = parse(
                              "\xEF\xBB\xBF [ Window ] ; mine\r\n  Opacity = 0,5   # "
                              "half\r\n\tPOSITION : \"Bottom Center\"\r\ntheme='Light' ; by "
                              "day\r\nPanels = Frames, Modes,\r\n[Triggers]\r\nafter = 1,5 s")
                              .value();
    EXPECT_FLOAT_EQ(clean.window.opacity, 0.5F);
    EXPECT_EQ(clean.window.position, (Anchor{1, 2}));
    EXPECT_TRUE(saved.window == clean.window);
    EXPECT_EQ(saved.theme, Theme::light);
    EXPECT_EQ(saved.panels.values, clean.panels.values);
    EXPECT_EQ(saved.after, 1500ms);
}

TEST_F(Configuration, AMistakeNamesTheFileTheLineAndTheNearestKey) {
    using testing::HasSubstr;
    EXPECT_THAT(
        complaint_of("[window]\n\nopactiy = 1\n"),
        HasSubstr("my.conf:3: there is no key window.opactiy; the nearest is window.opacity"));
    EXPECT_THAT(complaint_of("[program other]\nthme = dark\n"),
                HasSubstr(":2: there is no key thme; the nearest is window.theme"));
    EXPECT_THAT(complaint_of("[window]\nopacity = 7\n"),
                HasSubstr(":2: window.opacity: '7' is not from 0 to 1"));
    EXPECT_THAT(complaint_of("[hotkeys]\nhide = ctrl+alt+s\n"),
                HasSubstr(":2: Ctrl+Alt+S is the chord of screenshot too"));
    EXPECT_THAT(complaint_of("[window] theme=dark\nwhat\n"), HasSubstr(":2: this is neither"));
}

TEST_F(Configuration, AChordThatWasFreeInAnEarlierReleaseStaysTheUsers) {
    const KeyBindings keys = parse("[hotkeys]\nscreenshot = ctrl+alt+e\n", {}).value().hotkeys;
    EXPECT_EQ(keys.action_for(Chord::parse("ctrl+alt+e", false).value()).value().kind,
              ActionKind::screenshot);
}

TEST_F(Configuration, TheProgramsSectionAndThenTheCommandLineWin) {
    const std::string file =
        "[program Game.exe]\npreset = strip\n[window]\npanels = modes\ngeometry = 800x600+5+6\n";
    EXPECT_TRUE(parse(file, {"other"}).value().panels[Panel::modes]);
    EXPECT_EQ(parse(file, {"launcher", "--", "proton", "/games/game.exe"}).value().panels.values,
              PanelSet{}.values);
    EXPECT_TRUE(parse(file, {"--panels", "health", "game.exe"}).value().panels[Panel::health]);
    EXPECT_EQ(parse(file).value().window.spot(), (Spot{{0, 0}, 5, 6}));
    EXPECT_EQ(parse(file, {"-P", "bottom-left"}).value().window.spot(), (Spot{{0, 2}}));
}

TEST_F(Configuration, TheFlagsAndKeysOfIntelGpuOverlay) {
    const Options options = parse("", {"-f", "-S", "50%", "-c", "[sampling] period=250000", "-c",
                                       "window.position=middle-left"})
                                .value();
    EXPECT_EQ(options.frame_period, 250ms);
    EXPECT_EQ(options.window.position, (Anchor{0, 1}));
    EXPECT_EQ(sheet_for(options.window, {{1920, 1080}}).width, 368);
    EXPECT_EQ(parse("[sampling]\nfrequency=2\n").value().frame_period, 500ms);
}

TEST_F(Configuration, TheExampleHasEveryKeyAndEachOfItsLinesHolds) {
    const std::string example =
        sandbox.run("sed -E 's/^;([^ ])/\\1/' $SOURCE/assets/ringside.conf").out;
    EXPECT_EQ(complaint_of(example), "");
    for (const OptionSpec& option : option_table()) {
        const std::string key{split_once(option.key, '.').second};
        EXPECT_TRUE(key.empty() || example.contains("\n" + key + " =")) << option.key;
    }
}

}  // namespace
}  // namespace ringside
