// Inspection, driven by xdotool.
#include <gmock/gmock.h>

#include "tests/gui/desktop.h"
#include "tests/gui/inspecting.h"
#include "tests/gui/screen.h"
#include "tests/support/environment.h"

namespace ringside {
namespace {

class Inspect : public Desktop {
protected:
    void replay(const std::string& file) {
        ringside.emplace(sandbox.start_ringside("replay " + file));
        window = trim(sandbox.run("xdotool search --sync --onlyvisible --name '^ringside$'").out);
        state = inspection_once(sandbox, [](const Json& now) { return !now["rows"].empty(); });
        sandbox.run("xdotool windowactivate --sync " + window);
    }

    [[nodiscard]] std::string move_to(double x, double y) const {
        return fmt::format(" mousemove --window {} {:.0f} {:.0f} ", window, x, y);
    }

    // Does it, and waits until that has changed the state's `part`.
    void act(const std::string& actions, const std::string& part) {
        const Json before = state[part];
        sandbox.run("xdotool " + actions);
        state = inspection_once(sandbox, [&](const Json& now) { return now[part] != before; });
    }

    Picture picture() {
        return load_png(std::string{trim(sandbox.run("ringside ctl screenshot").out)});
    }

    std::optional<Job> ringside;
    std::string window;
    Json state;
};

TEST_F(Inspect, ZoomsAboutThePointerDownToMicrosecondsAndPans) {
    replay("$SOURCE/assets/demo.data");
    const Json whole = state["shown"];
    const std::int64_t quarter = whole["start_ns"].get<std::int64_t>() + length_of(whole) / 4;
    const double x = state["lanes"]["left"].get<double>() + 120;
    while (length_of(state["shown"]) > 5000 && !HasFailure()) {
        act(move_to(x, 200) + "click 4", "shown");
    }
    EXPECT_NEAR(state["shown"]["start_ns"].get<double>(), static_cast<double>(quarter),
                static_cast<double>(length_of(whole)) / 100);

    const Json before = state["shown"];
    act(move_to(x + 240, 200) + "mousedown 3" + move_to(x, 200) + "mouseup 3", "shown");
    EXPECT_EQ(
        state["shown"]["start_ns"].get<std::int64_t>() - before["start_ns"].get<std::int64_t>(),
        length_of(before) / 2);
    act("key Home", "shown");
    EXPECT_EQ(state["shown"], whole);
}

TEST_F(Inspect, ADragGivesTheReportThatFromAndToGive) {
    replay("$SOURCE/assets/demo.data");
    const Picture plain = picture();
    const double y = state["rows"]["domain workload"];
    sandbox.run("xdotool" + move_to(300, y));
    EXPECT_TRUE(eventually([&] { return picture() != plain; })) << "the pointer has a tip";

    sandbox.run("xdotool mousedown 1" + move_to(400, y) + "mouseup 1");
    state = inspection_once(sandbox, [](const Json& now) { return now["measurement"].size() > 1; });
    EXPECT_NEAR(static_cast<double>(length_of(state["selection"])) /
                    static_cast<double>(length_of(state["shown"])),
                100.0 / 480, 0.001);
    sandbox.run("xdotool key Return");
    ASSERT_TRUE(eventually([&] { return sandbox.run("ls *.txt").status == 0; }));
    EXPECT_EQ(sandbox.run("cat *.txt").out,
              sandbox
                  .run(fmt::format("ringside report $SOURCE/assets/demo.data --from {}ns --to {}ns",
                                   state["selection"]["start_ns"].dump(),
                                   state["selection"]["end_ns"].dump()))
                  .out);
}

TEST_F(Inspect, StepsToAStutterExpandsFiltersAndFollowsAnArrow) {
    replay("$SOURCE/assets/demo.data");
    const Json stutters = sandbox.report("$SOURCE/assets/demo.data")["frames"].at(0)["stutters"];
    for (const auto& [key, index] : {std::pair{"n", 0U}, {"n", 1U}, {"p", 0U}}) {
        act(fmt::format("key {}", key), "shown");
        const Json& stutter = stutters.at(index);
        EXPECT_NEAR(state["shown"]["start_ns"].get<double>() +
                        static_cast<double>(length_of(state["shown"])) / 2,
                    stutter["start_ns"].get<double>() + stutter["duration_ns"].get<double>() / 2,
                    5e6);
    }
    act(move_to(60, state["rows"]["domain workload"]) + "click 1", "rows");
    EXPECT_GT(count_rows(state, "thread"), 1);

    const auto is_submission = [](const Json& arrow) { return arrow["to"] == "gfx"; };
    while (std::ranges::none_of(state["arrows"], is_submission) && !HasFailure()) {
        act("key plus", "shown");
    }
    const Json arrow = *std::ranges::find_if(state["arrows"], is_submission);
    EXPECT_EQ(arrow["from"], "gpuload");

    act(move_to(arrow["x"], arrow["y"]) + "key f", "shown");
    EXPECT_NEAR(state["shown"]["start_ns"].get<double>() +
                    static_cast<double>(length_of(state["shown"])) / 2,
                arrow["time_ns"].get<double>(),
                static_cast<double>(length_of(state["shown"])) / 100);
    EXPECT_TRUE(state["rows"].contains("jobs gpuload"));

    act("key Home", "shown");
    sandbox.run("xdotool type /ENCO");
    state = inspection_once(sandbox, [](const Json& now) { return now["filter"] == "ENCO"; });
    EXPECT_EQ(count_rows(state, "domain"), 1);
    EXPECT_TRUE(state["rows"].contains("domain process:encoder"));
}

TEST_F(Inspect, ListsTheWorstStuttersAndShowsAndCopiesTheOneThatIsChosen) {
    replay("$SOURCE/assets/demo.data");
    std::vector<Json> stutters =
        sandbox.report("$SOURCE/assets/demo.data")["frames"].at(0)["stutters"];
    std::ranges::stable_sort(stutters, std::greater{}, [](const Json& stutter) {
        return stutter["duration_ns"].get<double>();
    });
    const Json listed = state["stutters"];
    ASSERT_GE(listed.size(), 3U);
    for (std::size_t rank = 0; rank < 3; ++rank) {
        EXPECT_EQ(listed[rank]["start_ns"], stutters.at(rank)["start_ns"]);
    }
    act(move_to(listed[1]["x"], listed[1]["y"]) + "click 1", "chosen");
    EXPECT_EQ(state["chosen"], stutters[1]["explanation"]);
    EXPECT_LT(length_of(state["shown"]), 12 * stutters[1]["duration_ns"].get<std::int64_t>());

    act("key w", "chosen");
    const std::string sentence = stutters[2]["explanation"];
    EXPECT_EQ(state["chosen"], sentence);
    sandbox.run("xdotool key c");
    std::string copied;
    EXPECT_TRUE(eventually([&] {
        return (copied = sandbox.run("xclip -o -selection clipboard").out).starts_with(sentence);
    }));
    EXPECT_THAT(copied, testing::HasSubstr("\nA normal one: "));
    act("key Escape", "chosen");
    EXPECT_TRUE(state["chosen"].is_null());
}

TEST_F(Inspect, TheLanesUseTheRoomOfAWindowThatIsResized) {
    replay("--panels modes,domains $SOURCE/assets/demo.data");
    const double row = state["rows"]["domain workload"];
    act("windowsize " + window + " 1200 860", "lanes");
    state = inspection_once(sandbox, [](const Json& now) { return now["lanes"]["right"] > 1000; });
    EXPECT_GT(state["rows"]["domain workload"], 1.3 * row);
    const Picture resized = picture();
    EXPECT_EQ(std::pair(resized.width, resized.height), std::pair(1200, 860));
}

TEST_F(Inspect, LiveItTakesTheMouseAndTheKeysAndGivesThemBack) {
    NEEDS_TRACING();
    ringside.emplace(sandbox.start_ringside("-- env LP_NUM_THREADS=1 glxgears -fullscreen"));
    const auto focused = [&] { return sandbox.run("xdotool getwindowfocus getwindowname").out; };
    const auto under_pointer = [&] {
        return sandbox.run("xdotool mousemove 1140 100 getmouselocation --shell | grep WINDOW").out;
    };
    ASSERT_TRUE(eventually([&] { return focused() == "glxgears\n"; }));
    const std::string game = under_pointer();

    sandbox.run("xdotool key ctrl+alt+i");
    state = inspection_once(
        sandbox, [](const Json& now) { return now["rows"].contains("domain workload"); });
    EXPECT_NE(under_pointer(), game);
    act("click 4", "shown");
    act(fmt::format("mousemove 600 {:.0f} click 1",
                    state["rows"]["domain workload"].get<double>() + 12),
        "rows");
    EXPECT_GT(count_rows(state, "thread"), 0);

    sandbox.run("xdotool key Escape");  // glxgears would quit on it.
    ASSERT_TRUE(eventually(
        [&] { return sandbox.run("ringside ctl status").json()["inspecting"] == false; }));
    EXPECT_EQ(under_pointer(), game);
    EXPECT_EQ(focused(), "glxgears\n");
    sandbox.run("xdotool key Escape");
    EXPECT_EQ(ringside->wait().status, 0);
}

}  // namespace
}  // namespace ringside
