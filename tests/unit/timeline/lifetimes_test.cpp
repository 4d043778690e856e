// What is folded and freed when the model's tables fill, and what stays.
#include <nlohmann/json.hpp>

#include <numeric>

#include "query/summary/interval_cutter.h"
#include "report/data/condition.h"
#include "report/report.h"
#include "tests/support/churn_story.h"

namespace ringside {
namespace {

using testing::HasSubstr;

class Lifetimes : public ChurnStory {};

TEST_F(Lifetimes, IntervalsAddUpAndNoneIsGivenWhatWasFoldedInIt) {
    IntervalCutter cutter{Detail::all};
    Books books;
    for (int interval = 0; interval < 30; ++interval) {
        run_rounds(500, 10ms);
        pass(1s);
        books.add(cutter.next(timeline.model()).value().summary());
        expect_true(books);
    }
    for (const Limit limit :
         {Limit::exited_threads, Limit::ended_domains, Limit::closed_windows, Limit::old_stacks}) {
        EXPECT_GT(timeline.model().limits[limit], 0) << kLimits[limit].key;
    }
}

TEST_F(Lifetimes, TheBusiestOfAllAndTheBusiestOfLateKeepTheirNames) {
    run_program("long-ago", 1h);
    run_program("negligible", 1ms);
    for (int program = 0; program < 3000; ++program) {
        run_program(fmt::format("earlier-{}", program), 10s);
    }
    pass(1h);
    run_program("lately", 1s);
    run_rounds(5000, 10ms);

    const Summary summary = end_at(now);
    EXPECT_EQ(run_of_domain(summary, "process:long-ago"), 1h);
    EXPECT_EQ(run_of_domain(summary, "process:lately"), 1s);
    EXPECT_EQ(run_of_domain(summary, "process:negligible"), 0ns);
}

TEST_F(Lifetimes, TheLaneOfOtherShowsWhatWasFoldedIntoIt) {
    for (int program = 0; program < 10'000; ++program) {
        run_program(fmt::format("tool-{}", program), 1ms);
    }
    const DomainLane lane = view().domains.at(0);
    ASSERT_EQ(lane.name, "other");
    const double drawn = std::reduce(lane.run.begin(), lane.run.end()) * 0.05;
    EXPECT_NEAR(drawn, seconds_of(run_of_domain(end_at(now), "other")), 0.001);
}

TEST_F(Lifetimes, ARowIsNotHandedToTheDomainThatTakesItsSlot) {
    run_program("first", 1ms);
    pass(100ms);
    ASSERT_EQ(view().domains.at(0).name, "first");
    for (int program = 0; program < 5000; ++program) {
        run_program(fmt::format("tool-{}", program), 2ms);
    }
    pass(20s);
    EXPECT_THAT(view().domains, testing::IsEmpty());
}

TEST_F(Lifetimes, ACgroupThatIsInUseIsKnownByItsIdHoweverManyFollowIt) {
    const std::string path = "/machine.slice/machine-web.scope";
    timeline.push(CgroupFound{7, path});
    tell(CgroupJoined{now, Tid{kDatabase}, 0, path});
    for (int container = 0; container < 40'000; ++container) {
        const int id = start("job");
        put_in_container(id, "job");
        switch_to(id);
        run_for(1ms);
        exit_to(0);
    }
    const int born_there = start("worker");
    tell(CgroupSampled{now, Pid{born_there}, 7});
    switch_to(born_there);
    run_for(1s);
    EXPECT_EQ(run_of_domain(end_at(now), "container:web"), 1s);
}

TEST_F(Lifetimes, AFunctionKeepsItsSamplesWhenItsRareCallersAreFolded) {
    const CodeId code{CodeKind::file, "/database"};
    timeline.push(CodeMapped{Pid{kDatabase}, 0x1000, 0x1000000, 0, code});
    timeline.push(Symbol{code, 0, 0x1000, "hot"});
    switch_to(kDatabase);
    constexpr std::uint64_t kCallers = 150'000;
    for (std::uint64_t caller = 0; caller < kCallers; ++caller) {
        const std::array<std::uint64_t, 2> chain{0x1800, 0x3000 + 8 * caller};
        run_for(1ms);
        tell(Sample{now, CpuId{0}, task(kDatabase), Mode::user, true, 0x1800,
                    std::as_bytes(std::span{chain})});
    }
    const Summary summary = end_at(now);
    EXPECT_GT(summary.health.limits[Limit::old_stacks], 0);
    EXPECT_EQ(summary.health.limits[Limit::stacks], 0);
    const HotFunction hottest = domain_called(summary, "database").functions().value().at(0);
    EXPECT_EQ(hottest.name, "hot");
    EXPECT_EQ(hottest.samples, kCallers);
}

TEST_F(Lifetimes, FailIfCannotPassOnWindowsThatAreNoLongerListed) {
    const Condition condition = Condition::parse("max_ms>100").value();
    run_rounds(500, 10ms);
    EXPECT_TRUE(condition.check(summarise(timeline.model())).has_value());
    run_rounds(1000, 10ms);
    EXPECT_THAT(condition.check(end_at(now)).error().message, HasSubstr("not known"));
}

TEST_F(Lifetimes, MetricsCountNoModeTwiceAcrossAFold) {
    for (int period = 0; period < 8; ++period) {
        run_rounds(1000, 10ms);
        scrape();
    }
    EXPECT_NEAR(scraped_run, seconds_of(truth.run), 1e-6);
    EXPECT_NEAR(scraped_modes, seconds_of(truth.run), 1e-6);
}

TEST_F(Lifetimes, MetricsCountNothingTwiceWhenADomainIsIgnoredForAWhile) {
    switch_to(kDatabase);
    for (const bool is_ignored : {false, true, false}) {
        timeline.set_attention(is_ignored ? AttentionList{{"database", Attention::ignored}}
                                          : AttentionList{});
        run_for(10s);
        scrape();
    }
    EXPECT_EQ(scraped.at(R"(domain_cpu_seconds_total{domain="process:database"})"), 20);
    EXPECT_EQ(scraped.at(R"(domain_cpu_seconds_total{domain="other"})"), 10);
}

TEST_F(Lifetimes, WithoutForksAReusedPidIsANewProgram) {
    tell(ThreadSeen{now, task(50), Pid{1}, false, "old"});
    tell(ThreadExit{now, task(50)});
    pass(1h);
    tell(ThreadSeen{now, task(50), Pid{1}, false, "new"});
    tell(ThreadReading{now, now - 1s, task(50), 700ms});
    EXPECT_EQ(run_of_domain(end_at(now), "process:new"), 700ms);
}

TEST_F(Lifetimes, XenGuestsThatHaveEndedMakeRoom) {
    for (std::int32_t guest = 1; guest <= 20'000; ++guest) {
        timeline.push(XenDomainNamed{guest, fmt::format("guest-{}", guest)});
        pass(1s);
        timeline.push(XenVcpuReading{{now - 1s, now}, {guest, 0}, guest * 1us});
        timeline.push(XenCpuReading{{now - 1s, now}, CpuId{0}, 1s - guest * 1us});
        timeline.push(XenDomainEnded{guest});
    }
    const Summary summary = end_at(now);
    EXPECT_EQ(run_of_domain(summary, "vm:guest-20000"), 20ms);
    EXPECT_EQ(summary.health.limits[Limit::xen_vcpus], 0);
    EXPECT_LE(summary.domains.size(), kLimits[Limit::ended_domains].size);
}

TEST_F(Lifetimes, TheWorkloadsIdleWindowsMakeRoomOnceTheirProgramsHaveExited) {
    timeline.push(WorkloadRoot{Pid{kShell}, "shell"});
    for (int program = 0; program < 1500; ++program) {
        switch_to(start("viewer"));
        present();
        const int viewer = running;
        switch_to(0);
        pass(20s);
        pass(20s);
        switch_to(viewer);
        exit_to(0);
        pass(1s);
    }
    EXPECT_GT(end_at(now).health.limits[Limit::closed_windows], 0);
}

TEST_F(Lifetimes, AProgramThatFoundNoRoomIsNamedOnceThereIsSome) {
    std::vector<int> daemons;
    while (daemons.size() < kLimits[Limit::domains].size) {
        daemons.push_back(start(fmt::format("daemon-{}", daemons.size())));
        pass(1ms);
    }
    const int late = start("late");
    pass(20s);
    for (const int id : daemons) {
        tell(ThreadExit{now, task(id)});
    }
    pass(20s);
    switch_to(late);
    run_for(1s);
    EXPECT_EQ(run_of_domain(end_at(now), "process:late"), 1s);
}

TEST_F(Lifetimes, ALimitThatIsStillReachedIsShownEverywhere) {
    const auto room = static_cast<int>(kLimits[Limit::domains].size);
    int last = 0;
    for (int program = 0; program < room; ++program) {
        last = start(fmt::format("daemon-{}", program));
        pass(1ms);
    }
    switch_to(last);
    run_for(1s);
    constexpr int kTooMany = 3;  // The database, the shell and other were there first.
    const std::string sentence = fmt::format("{} times a new domain had no room", kTooMany);

    EXPECT_EQ(view().health.limits[Limit::domains], kTooMany);
    EXPECT_EQ(scrape().at(R"(limit_reached_total{limit="domains"})"), kTooMany);
    const Summary summary = end_at(now);
    EXPECT_EQ(run_of_domain(summary, "other"), 1s);
    EXPECT_THAT(text_report(summary), HasSubstr(sentence));
    const auto limits = nlohmann::json::parse(json_report(summary, true))["health"]["limits"];
    ASSERT_EQ(limits.size(), 1U);
    EXPECT_EQ(limits[0]["name"], "domains");
    EXPECT_EQ(limits[0]["count"], kTooMany);
}

}  // namespace
}  // namespace ringside
