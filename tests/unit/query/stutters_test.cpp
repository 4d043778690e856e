// The list of stutters, one of them in detail, and the rows of a brief HUD.
#include "query/stutters/stutter_detail.h"
#include "report/report.h"
#include "tests/support/explain_story.h"
#include "widgets/panels/brief_rows.h"

namespace ringside {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class Stutters : public Explaining {
protected:
    // A hog takes 30 ms, and later the game waits 80 ms for its worker, which loses 20 of them.
    Stutters() {
        present();
        normal_frames(40);
        be_preempted(kGameCpu, kHog, 30ms);
        normal_frames(40);
        hand_over(kGameCpu, kWorker, CpuId{2});
        wait(30ms);
        be_preempted(CpuId{2}, kHog, 20ms);
        wait(30ms);
        hand_over(CpuId{2}, kGame, kGameCpu);
        normal_frames(60);
    }

    StutterList list() { return list_stutters(timeline.model(), {kTimeZero, kNever}); }
};

TEST_F(Stutters, AreListedWorstFirstWithTheTimeThatEachCauseLost) {
    const StutterList found = list();
    ASSERT_EQ(found.worst.size(), 2U);
    EXPECT_EQ(found.worst[0].length + ", " + found.worst[0].gist, "90 ms, waiting for worker");
    EXPECT_EQ(found.worst[1].length + ", " + found.worst[1].gist, "40 ms, hog had the CPU");
    EXPECT_THAT(found.lost, ElementsAre(Pair(Cause::blocked, 60ms), Pair(Cause::preempted, 30ms)));
}

TEST_F(Stutters, OneInDetailHasANormalFrameAndItsPathThroughTheThreads) {
    const StutterDetail detail = detail_of(timeline.model(), list().worst.at(0).key).value();
    EXPECT_EQ(std::tie(detail.usual[Cause::cpu_bound], detail.usual[Cause::sleep]),
              std::tuple(4ms, 6ms));
    ASSERT_EQ(detail.path.size(), 2U);
    EXPECT_EQ(std::tie(detail.path[0].name, detail.path[1].name), std::tuple("worker", "game"));
    const auto& spans = detail.path[0].spans;
    ASSERT_EQ(spans.size(), 3U);
    EXPECT_EQ(std::tie(spans[0].cause, spans[1].cause),
              std::tuple(Cause::blocked, Cause::preempted));
    EXPECT_NEAR(seconds_of(spans[1].interval.start - detail.summary.interval.start), 0.030, 0.001);
    EXPECT_NEAR(seconds_of(spans[1].interval.length()), 0.020, 0.001);
    EXPECT_THAT(text_of(detail), HasSubstr("A normal one: own code 4.00 ms, sleeping 6.00 ms\n"));
}

TEST_F(Stutters, LeadTheTextReport) {
    const std::string text = text_report(summarise(timeline.model()));
    EXPECT_THAT(text.substr(0, text.find("FRAMES")),
                HasSubstr("  2 stutters cost 90 ms, and 60 ms of that was: waiting for worker.\n"
                          "  The worst stutter, 90 ms: game waited for worker"));
}

View view_with_loads(const std::vector<std::pair<std::string, float>>& loads) {
    View view;
    for (const auto& [name, load] : loads) {
        view.domains.push_back({name, name == "game", {}, Series(4, load), {}, {}, {}});
        view.domains.back().key = name;
    }
    return view;
}

TEST(BriefRows, HoldStillUntilOneIsIdleOrAFarBusierOneNeedsItsPlace) {
    std::vector<std::string> rows;
    const auto review = [&rows](const std::vector<std::pair<std::string, float>>& loads) {
        review_brief_rows(rows, view_with_loads(loads));
        return rows;
    };
    EXPECT_THAT(review({{"a", 0.5F}, {"b", 0.2F}, {"game", 0}, {"c", 0.1F}, {"d", 0.02F}}),
                ElementsAre("game", "a", "b", "c"));
    EXPECT_THAT(review({{"c", 0.9F}, {"a", 0.5F}, {"d", 0.3F}, {"b", 0.2F}, {"game", 0}}),
                ElementsAre("game", "a", "b", "c"));
    EXPECT_THAT(review({{"c", 0.9F}, {"a", 0.5F}, {"d", 0.3F}, {"b", 0.1F}, {"game", 0}}),
                ElementsAre("game", "a", "d", "c"));
    EXPECT_THAT(review({{"c", 0.02F}, {"a", 0.005F}, {"d", 0.3F}, {"game", 0}}),
                ElementsAre("game", "d", "c"));
}

}  // namespace
}  // namespace ringside
