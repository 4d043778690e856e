// The pages of `report` and `compare`, as a browser sees them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "report/html/html.h"
#include "tests/support/environment.h"
#include "tests/support/frame_story.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

// It tries to leave an attribute, an element and a style, and to pass for an entity or a pattern.
constexpr const char* kMarkupName =
    R"('"></style></title><img src=x onerror=alert(1)><script>alert(2)</script>&amp;{0})";

constexpr const char* kComparisonSample = R"({
  "findings": ["B is worse: the mean frame went from 16.2 ms to 17.9 ms."],
  "warnings": ["The governor differs."],
  "method": {"name": "blocks", "description": "Each run was cut into blocks."},
  "per": "frame",
  "runs": {"a": [{"file": "a.data", "duration_ns": 8000000000, "facts": {"kernel": "6.1"}}],
           "b": [{"file": "b.csv", "name": null, "frames": null, "facts": {}}]},
  "metrics": [
    {"name": "mean_ms", "label": "mean frame", "unit": "ms", "a": 16.2, "b": 17.9,
     "difference": 1.7, "change": 0.105, "noise": 0.04, "verdict": "worse"},
    {"name": "gpu_ms", "label": "GPU time", "unit": "ms", "a": 3.1, "b": null,
     "difference": null, "change": null, "noise": null, "verdict": "unclear"}],
  "functions": [{"name": "planted", "unit": "ms", "a": 0.004, "b": 1.654, "difference": 1.65,
                 "change": null, "at_most": "a", "verdict": "worse"}],
  "domains": [{"name": "Xvfb", "unit": "ms", "a": 1.2, "b": 0.6, "difference": -0.6,
               "change": -0.5, "at_most": null, "verdict": "better"}]})";

std::size_t occurrences_of(std::string_view part, std::string_view text) {
    std::size_t count = 0;
    for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
        ++count;
    }
    return count;
}

void expect_quiet_page(const Json& page) {
    EXPECT_EQ(page["errors"], Json::array());
    EXPECT_EQ(page["requests"], Json::array());
    EXPECT_EQ(page["dead_links"], Json::array());
    EXPECT_LE(page["width"], 390) << "it scrolls sideways on a phone";
    EXPECT_THAT(page["tags"].get<std::vector<std::string>>(),
                testing::Not(testing::Contains(testing::AnyOf("img", "script"))));
    EXPECT_THAT(page["attributes"].get<std::vector<std::string>>(),
                testing::Not(testing::Contains(testing::AnyOf("onerror", "src"))));
}

class WebPage : public FrameStory {
protected:
    bool has_browser() {
        return sandbox.run("command -v chromium && command -v python3").status == 0;
    }

    // The `question` is an expression in JavaScript.
    Json open_pages(const std::string& pages, const std::string& question = "null") {
        sandbox.write("question", question);
        const Outcome outcome = sandbox.run(
            "python3 \"$SOURCE/tests/browser/open_pages.py\" --ask \"$(cat question)\" " + pages);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.json();
    }

    void finish_run() {
        summary = finish();
        details = page_details(summary, timeline.model());
    }

    Sandbox sandbox;
    Summary summary;
    PageDetails details;
};

#define NEEDS_BROWSER() SKIP_UNLESS(has_browser(), "needs chromium and python3")

TEST_F(WebPage, OfRealFilesOpensWithNoErrorAndNoRequest) {
    NEEDS_BROWSER();
    sandbox.write("trace",
                  "  x-10 [000] 100.0: sched_switch: prev_comm=x prev_pid=10 prev_prio=1 "
                  "prev_state=S ==> next_comm=<img src=x> next_pid=11 next_prio=1\n"
                  "  <img src=x>-11 [000] 101.0: sched_switch: prev_comm=<img src=x> prev_pid=11 "
                  "prev_prio=1 prev_state=S ==> next_comm=x next_pid=10 next_prio=1\n");
    sandbox.write("control.html", "<img src=absent.png><script>console.error('seen')</script>");
    const Outcome made = sandbox.run(
        "ringside report $SOURCE/assets/demo.data -o demo.html && "
        "ringside report trace --format html > trace.html");
    ASSERT_EQ(made.status, 0) << made.err;

    const Json pages = open_pages("demo.html trace.html control.html",
                                  "[...document.querySelectorAll('h2')].map(h => h.textContent)");
    EXPECT_EQ(pages["control.html"]["requests"].size(), 1U) << "the browser is being watched";
    EXPECT_FALSE(pages["control.html"]["errors"].empty());

    expect_quiet_page(pages["demo.html"]);
    EXPECT_EQ(pages["demo.html"]["answer"],
              (Json{"Findings", "What ran", "Frame times", "Timelines", "Stutters", "Flame graph",
                    "Tables"}));
    const Json stutters = sandbox.report("$SOURCE/assets/demo.data")["frames"][0]["stutters"];
    ASSERT_FALSE(stutters.empty());
    for (const Json& stutter : stutters) {
        EXPECT_THAT(pages["demo.html"]["text"].get<std::string>(),
                    HasSubstr(stutter["explanation"].get<std::string>()));
    }

    expect_quiet_page(pages["trace.html"]);
    EXPECT_THAT(pages["trace.html"]["text"].get<std::string>(), HasSubstr("<img src=x>"));
}

TEST_F(WebPage, KeepsNamesAsTextAndZoomsItsFlameGraph) {
    NEEDS_BROWSER();
    const std::string name = kMarkupName;
    introduce(kGame, name);
    switch_at(0, 0, kGame);
    play(100);
    frames(1, {200ms});
    frames(100, {10ms});
    finish_run();
    StutterSummary& stutter = summary.frames.at(0).stutters.at(0);
    stutter.sentence = stutter.gist = name;
    stutter.activity.stack = {name, "bad \xff\x1b bytes", std::string(5000, 'w')};
    summary.run.described.cpu = summary.main_event = name;
    details.stacks = {{"game\nmain\ndraw", 60},
                      {"game\nmain\nthink\nplan", 10},
                      {"game\nmain\nthink", 10},
                      {"game\n" + name, 20}};
    sandbox.write("page.html", html_report(summary, details));

    const Json page = open_pages("page.html", R"((() => {
        const boxes = [...document.querySelectorAll('.flame b')];
        const box = name => boxes.find(each => each.title.startsWith(name));
        const widths = () => ['draw', 'think', 'plan'].map(
            name => Math.round(100 * box(name).offsetWidth / boxes[0].offsetWidth));
        const before = widths();
        box('think').focus();
        return {before, after: widths(), titles: boxes.map(each => each.title),
                frame: document.querySelector('.stack li').textContent,
                heading: document.querySelector('#frames h3').textContent};
    })())")["page.html"];
    expect_quiet_page(page);
    const Json& answer = page["answer"];
    EXPECT_EQ(answer["frame"], name);
    EXPECT_THAT(answer["heading"].get<std::string>(), testing::StartsWith(name));
    EXPECT_THAT(answer["titles"].get<std::vector<std::string>>(),
                testing::Contains(name + ", 20.00%"));
    EXPECT_EQ(answer["before"], (Json{60, 20, 10}));
    EXPECT_EQ(answer["after"], (Json{0, 100, 50}));
}

TEST_F(WebPage, OfAComparisonShowsEveryVerdictOnAPhone) {
    NEEDS_BROWSER();
    Document comparison = Document::parse(kComparisonSample);
    comparison["runs"]["b"][0]["file"] = kMarkupName;
    comparison["domains"][0]["name"] = kMarkupName + std::string(70, 'w');
    sandbox.write("page.html", html_comparison(comparison));
    sandbox.write("empty.html", html_comparison(Document::object()));

    const Json pages = open_pages("page.html empty.html", R"(
        [...document.querySelectorAll('.verdict')]
            .filter(each => each.offsetWidth > 0 && each.getBoundingClientRect().right <= 390)
            .map(each => each.textContent))");
    expect_quiet_page(pages["empty.html"]);
    expect_quiet_page(pages["page.html"]);
    EXPECT_EQ(pages["page.html"]["answer"], (Json{"worse", "unclear", "worse", "better"}));
    const std::string text = pages["page.html"]["text"];
    for (const char* words : {kMarkupName, "+10.5%", "3.10\u00a0ms → unknown", "<0.0040\u00a0ms",
                              "The governor differs.", "Each run was cut into blocks."}) {
        EXPECT_THAT(text, HasSubstr(words));
    }
}

// With no two neighbours alike, which is the most that a chart can cost.
void fill_lanes_with_noise(View& view) {
    std::minstd_rand random{1};
    const auto noise = [&](float highest) {
        Series series(view.grid.columns);
        for (float& value : series) {
            value = highest * static_cast<float>(random() % 100) / 100;
        }
        return series;
    };
    CpuLane cpu{"cpu", {}, 0.5F};
    for (Series& mode : cpu.modes.values) {
        mode = noise(0.2F);
    }
    view.cpus.assign(16, cpu);
    EngineLane engine{"gfx", Quality::traced};
    for (std::size_t slot = 0; slot < kColourSlots; ++slot) {
        engine.layers.push_back({slot, noise(0.2F)});
    }
    view.gpus.assign(8, {.gpu = {}, .engines = std::vector(8, engine)});
}

TEST_F(WebPage, OfAnHourStaysUnderFiveMegabytesAndSaysWhatItLeftOut) {
    present();
    for (int second = 0; second < 3600; ++second) {
        frames(235, {4ms});
        frames(1, {60ms});
    }
    finish_run();
    ASSERT_GT(summary.frames.at(0).stutter_count, 3000);
    const std::string function = "std::vector<std::pair<Entity&, Part<&Mesh::draw>>>::sort_";
    for (int count = 0; StutterSummary & stutter : summary.frames.at(0).stutters) {
        stutter.gist = fmt::format("in {}{}", function, ++count);
        stutter.sentence = fmt::format("60 ms: game ran for 56 ms, mostly {}", stutter.gist);
        stutter.activity.stack = stutter.wait_stack = std::vector(100, function);
    }
    summary.frames.resize(4, summary.frames.at(0));
    for (int stack = 0; stack < 20'000; ++stack) {
        details.stacks[fmt::format("game\nmain\n{0}{1}\n{0}{2}\n{0}{3}", function, stack % 50,
                                   stack % 4000, stack)] = 1 + stack % 7;
    }
    ASSERT_TRUE(details.view);
    fill_lanes_with_noise(*details.view);  // NOLINT(bugprone-unchecked-optional-access)

    const std::string page = html_report(summary, details);
    EXPECT_LT(page.size(), 5'000'000U);
    for (const char* words : {"849,601 frames", "45 min", "it lists the worst", "not listed here",
                              "boxes are left out", "48 more engines"}) {
        EXPECT_TRUE(page.contains(words)) << words;
    }
    EXPECT_FALSE(page.contains("Only the last"));
}

TEST_F(WebPage, HatchesTheTimeThatAGapHid) {
    switch_at(0, 0, kGame);
    switch_at(250, kGame, 0);
    tell(GapBegan{at(250), kNoCpu, ChannelKind::sched, GapReason::paused});
    tell(GapEnded{at(500), kNoCpu, ChannelKind::sched});
    switch_at(500, 0, kGame);
    switch_at(1000, kGame, 0);
    now = at(1000);
    finish_run();
    const std::string page = html_report(summary, details);
    EXPECT_EQ(occurrences_of(R"(class="gap" style="left:25.0%;right:50.0%")", page), 2U)
        << "in the lanes of the game and of its CPU";
    EXPECT_FALSE(page.contains("Frame times"));
}

TEST_F(WebPage, DoesNotDrawADomainOfUnknownTimeAsIdle) {
    switch_at(0, 0, kGame);
    tell(GapBegan{at(250), kNoCpu, ChannelKind::sched, GapReason::paused});
    tell(GapEnded{at(500), kNoCpu, ChannelKind::sched});
    switch_at(500, 0, kGame);  // It was never seen to leave.
    now = at(1000);
    finish_run();
    ASSERT_FALSE(summary.domains.at(0).time.run);
    const std::string page = html_report(summary, details);
    EXPECT_TRUE(page.contains("<b>game</b><span>unknown</span>"));
    EXPECT_TRUE(page.contains(R"(class="gap" style="left:0.0%;right:0.0%")"));
}

TEST_F(WebPage, DrawsFramesWithNoDataOnCpus) {
    play(50, 10ms);
    frames(25, {15ms});
    frames(5, {25ms});
    finish_run();

    // The scale ends at 30 ms, and y runs downwards. A column is just over 2 wide.
    const std::string page = html_report(summary, details);
    EXPECT_TRUE(page.contains(R"(d="M0 1000V667H498V500H874V167H1000V1000")"));
    for (const char* words : {R"(bottom:100.0%">30 ms<)", "ms: 50 frames", "ms: 25 frames",
                              "ms: 5 frames", "does not say what each CPU did", "has no samples"}) {
        EXPECT_TRUE(page.contains(words)) << words;
    }
    EXPECT_TRUE(html_report(summary, {}).contains("Percentiles")) << "with no model";
    EXPECT_TRUE(html_report({}, {}).contains("Findings"));
}

class WebPageBesideTheHud : public Story {
protected:
    WebPageBesideTheHud() : Story(TimelineOptions{.history = kPresentHistory}) {}
};

TEST_F(WebPageBesideTheHud, SaysThatItDrawsOnlyTheRecentPast) {
    introduce(7, "server");
    switch_at(0, 0, 7);
    const Summary summary = end_at(600'000);
    const std::string page = html_report(summary, page_details(summary, timeline.model()));
    EXPECT_TRUE(page.contains("Only the last 128 s"));
}

}  // namespace
}  // namespace ringside
