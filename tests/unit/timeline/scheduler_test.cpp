#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "query/summary/interval_cutter.h"
#include "query/view/column_reader.h"
#include "tests/support/story.h"

namespace ringside {
namespace {

constexpr CpuId kCpu{0};

using Scheduling = Story;

TEST_F(Scheduling, AWaitRunsFromTheWakeupOrThePreemption) {
    switch_at(10, 0, 1);
    tell(Wakeup{at(15), Tid{2}, kCpu});
    switch_at(20, 1, 2, Departure::runnable);
    switch_at(50, 2, 1);
    const Summary summary = end_at(60);
    EXPECT_EQ(time_of_thread(summary, 1).run, 20ms);
    EXPECT_EQ(time_of_thread(summary, 1).wait, 30ms);
    EXPECT_EQ(time_of_thread(summary, 2).run, 30ms);
    EXPECT_EQ(time_of_thread(summary, 2).wait, 5ms);
    EXPECT_EQ(summary.cpus[0].modes[Mode::idle], 10ms);
}

TEST_F(Scheduling, AWakeupJustBeforeTheSwitchOutStartsAWait) {
    switch_at(0, 0, 1);
    tell(Wakeup{at(9), Tid{1}, kCpu});
    switch_at(10, 1, 2);
    switch_at(30, 2, 1);
    EXPECT_EQ(time_of_thread(end_at(40), 1).wait, 20ms);
}

TEST_F(Scheduling, ButNotIfALaterWakeupMayHaveGoneUnseen) {
    switch_at(0, 0, 1);
    tell(Wakeup{at(9), Tid{1}, kCpu});
    switch_at(10, 1, 2);
    tell(GapBegan{at(12), CpuId{1}, ChannelKind::sched});
    tell(GapEnded{at(28), CpuId{1}, ChannelKind::sched});
    switch_at(30, 2, 1);
    EXPECT_EQ(time_of_thread(end_at(40), 1).wait, 0ms);
}

TEST_F(Scheduling, AThreadThatHasExitedWaitsNoMore) {
    switch_at(10, 1, 2, Departure::runnable);
    tell(ThreadExit{at(20), task(1)});
    EXPECT_EQ(time_of_thread(end_at(1000), 1).wait, 0ms);
}

TEST_F(Scheduling, InterruptsAreExactAndSamplesSplitTheRest) {
    switch_at(0, 0, 1);
    tell(Interrupt{at(10), kCpu, task(1), InterruptEdge::softirq_entry});
    tell(Interrupt{at(12), kCpu, task(1), InterruptEdge::irq_entry});
    tell(Sample{at(13), kCpu, task(1), Mode::kernel});  // Of the softirq, not of the task.
    tell(Interrupt{at(15), kCpu, task(1), InterruptEdge::irq_exit});
    tell(Interrupt{at(20), kCpu, task(1), InterruptEdge::softirq_exit});
    for (const Mode mode : {Mode::user, Mode::user, Mode::kernel}) {
        tell(Sample{at(50), kCpu, task(1), mode});
    }
    const Summary summary = end_at(100);
    const ModeTimes& modes = summary.cpus[0].modes;
    EXPECT_EQ(modes[Mode::irq], 3ms);
    EXPECT_EQ(modes[Mode::softirq], 7ms);
    EXPECT_EQ(modes[Mode::user], 60ms);
    EXPECT_EQ(modes[Mode::kernel], 30ms);
    EXPECT_EQ(time_of_thread(summary, 1).run, 100ms);
}

TEST_F(Scheduling, TheWayOutOfIdleBelongsToTheThreadThatAnInterruptWoke) {
    timeline.push(Coverage{.idle_exits = true});
    const auto run_after_interrupt = [this](int id, Duration woken, Duration switched) {
        const Timestamp start = at(std::int64_t{10} * id);
        const Wakeup wakeup{start + woken, Tid{id}, kCpu};
        tell(Interrupt{start, kCpu, task(0), InterruptEdge::irq_entry});
        if (woken < 5us) {
            tell(wakeup);
        }
        tell(Interrupt{start + 5us, kCpu, task(0), InterruptEdge::irq_exit});
        if (woken >= 5us) {
            tell(wakeup);
        }
        tell(Switch{start + switched, kCpu, task(0), Departure::runnable, Tid{id}});
        tell(Switch{start + switched + 20us, kCpu, task(id), Departure::asleep, kIdleTid});
    };
    run_after_interrupt(1, 2us, 20us);
    run_after_interrupt(2, 9us, 20us);  // The interrupt was for something else.
    run_after_interrupt(3, 2us, 3ms);   // It was held back, as by a quota.
    const Summary summary = end_at(40);
    EXPECT_EQ(time_of_thread(summary, 1).run, 35us);
    EXPECT_EQ(time_of_thread(summary, 1).wait, 3us);
    EXPECT_EQ(time_of_thread(summary, 2).run, 20us);
    EXPECT_EQ(time_of_thread(summary, 2).wait, 11us);
    EXPECT_EQ(time_of_thread(summary, 3).run, 20us);
    EXPECT_EQ(time_of_thread(summary, 3).wait, 2998us);
    EXPECT_EQ(summary.cpus[0].modes[Mode::idle], 40ms - 15us - 75us);
}

TEST_F(Scheduling, TimeWithNoSampleIsUnsplitAndASilentCpuIsUnknown) {
    timeline.push(CpuListed{CpuId{3}});
    switch_at(40, 1, 0);
    const Summary summary = end_at(100);
    EXPECT_EQ(summary.cpus[0].modes[Mode::unsplit], 40ms);
    EXPECT_EQ(summary.cpus[1].cpu, CpuId{3});
    EXPECT_EQ(summary.cpus[1].modes[Mode::unknown], 100ms);
}

TEST_F(Scheduling, AMissingSwitchCostsOnlyTheTimeSinceTheLastEvent) {
    switch_at(0, 0, 1);
    tell(Sample{at(10), kCpu, task(1), Mode::user});
    tell(Sample{at(12), kCpu, task(2), Mode::user});
    switch_at(30, 2, 0);
    const Summary summary = end_at(30);
    EXPECT_EQ(time_of_thread(summary, 1).run, 10ms);
    EXPECT_EQ(time_of_thread(summary, 2).run, 18ms);
    EXPECT_EQ(summary.cpus[0].modes[Mode::unknown], 2ms);
    EXPECT_EQ(summary.health.counters[Counter::missed_switches], 1);
}

TEST_F(Scheduling, AThreadNeverRunsOnTwoCpus) {
    timeline.push(CpuListed{CpuId{1}});
    switch_at(0, 0, 1);
    switch_at(10, 0, 1, Departure::asleep, 1);
    EXPECT_EQ(time_of_thread(end_at(30), 1).run, 20ms);
}

TEST_F(Scheduling, AGapIsUnknownEvenWhileOtherChannelsGoOn) {
    switch_at(0, 0, 1);
    switch_at(10, 1, 2, Departure::runnable);
    tell(GapBegan{at(10), kCpu, ChannelKind::sched});
    tell(Sample{at(30), kCpu, task(2), Mode::user});
    tell(GapEnded{at(50), kCpu, ChannelKind::sched, 7});
    switch_at(60, 2, 1);
    const Summary summary = end_at(70);
    EXPECT_EQ(summary.cpus[0].modes[Mode::unknown], 40ms);
    EXPECT_EQ(time_of_thread(summary, 2).run, 10ms);
    EXPECT_EQ(time_of_thread(summary, 1).wait, 0ms) << "it may have run during the gap";
    EXPECT_EQ(summary.health.counters[Counter::lost], 7);
    ASSERT_EQ(summary.health.gaps.size(), 1U);
    EXPECT_EQ(summary.health.gaps[0].interval.length(), 40ms);
}

TEST_F(Scheduling, AWakeupForAnUnwatchedCpuStartsNoWait) {
    switch_at(0, 0, 1);
    tell(Wakeup{at(5), Tid{2}, CpuId{1}});
    tell(Wakeup{at(5), Tid{3}, CpuId{1}});
    switch_at(50, 1, 2);
    const Summary summary = end_at(100);
    EXPECT_EQ(time_of_thread(summary, 2).wait, 0ms);
    EXPECT_EQ(summary.threads.size(), 2U);
}

TEST_F(Scheduling, ACpuThatWentOfflineIsUnknown) {
    introduce(20, "cpuhp/0");
    switch_at(10, 0, 20);
    EXPECT_EQ(end_at(100).cpus[0].modes[Mode::unknown], 90ms);
}

TEST_F(Scheduling, SwitchOutsAloneGiveNoRunTime) {
    for (int turn = 1; turn < 10; ++turn) {
        switch_at(10 * turn, 1, 0);
    }
    EXPECT_EQ(time_of_thread(end_at(100), 1).run, std::nullopt);
}

TEST_F(Scheduling, AWindowInsideAGapHasNoTimes) {
    tell(GapBegan{at(0), kCpu, ChannelKind::sched, GapReason::paused});
    introduce(1, "game");
    tell(Sample{at(5), kCpu, task(1), Mode::user});
    const Summary summary = end_at(10);
    EXPECT_EQ(time_of_thread(summary, 1).run, std::nullopt);
    EXPECT_EQ(summary.domains.at(0).time.run, std::nullopt);
}

// A thread that spins in user mode, seen through its own records with a sample every 10 ms.
class OwnRecords : public Story {
protected:
    OwnRecords() {
        timeline.push(Coverage{.user_only_period = 10ms});
        tell(OwnSwitch{at(0), kCpu, task(1), std::nullopt});
    }

    void sample(std::int64_t from, std::int64_t to) {
        for (std::int64_t time = from + 10; time <= to; time += 10) {
            tell(Sample{at(time), kCpu, task(1), Mode::user});
        }
    }

    ModeTimes leave_at(std::int64_t time) {
        tell(OwnSwitch{at(time), kCpu, task(1), Departure::asleep});
        return time_of_thread(end_at(time), 1).modes.value();
    }
};

TEST_F(OwnRecords, ASampleThatDoesNotComeWasOfTheKernel) {
    sample(0, 30);
    EXPECT_EQ(leave_at(100)[Mode::kernel], 70ms);
}

TEST_F(OwnRecords, UnlessSamplesWerePaused) {
    sample(0, 30);
    tell(GapBegan{at(30), kCpu, ChannelKind::samples, GapReason::paused});
    EXPECT_EQ(leave_at(100)[Mode::user], 100ms);
}

TEST_F(OwnRecords, NothingIsChargedWhileSwitchesArePaused) {
    sample(0, 30);
    tell(GapBegan{at(30), kCpu, ChannelKind::sched, GapReason::paused});
    sample(30, 80);
    tell(GapEnded{at(80), kCpu, ChannelKind::sched});
    sample(80, 100);
    EXPECT_EQ(leave_at(100)[Mode::user], 40ms);
}

class LimitedScheduling : public Story {
protected:
    LimitedScheduling() : Story({at(20), at(50)}) {}
};

TEST_F(LimitedScheduling, DurationsAreCutToTheWindow) {
    switch_at(5, 0, 1);
    switch_at(30, 1, 2, Departure::runnable);
    switch_at(90, 2, 1);
    const Summary summary = end_at(100);
    EXPECT_EQ(summary.window.length(), 30ms);
    EXPECT_EQ(time_of_thread(summary, 1).run, 10ms);
    EXPECT_EQ(time_of_thread(summary, 1).wait, 20ms);
    EXPECT_EQ(time_of_thread(summary, 2).run, 20ms);
}

// Plays a random but lawful schedule, and keeps its own account of it.
class Schedule {
public:
    static constexpr int kThreads = 6;
    static constexpr int kCpus = 2;

    void play(Timeline& timeline) {
        timeline.push(Coverage{.switches = true, .waits = true});
        timeline.push(WindowOpened{now_});
        for (int id = 1; id <= kThreads; ++id) {
            timeline.push(ThreadSeen{now_, task(id), kNoPid, false, id % 2 == 0 ? "even" : "odd"});
        }
        for (int cpu = 0; cpu < kCpus; ++cpu) {
            timeline.push(CpuListed{CpuId{cpu}});
            timeline.push(Switch{now_, CpuId{cpu}, task(0), Departure::asleep, kIdleTid});
        }
        for (int step = *rc::gen::inRange(1, 300); step > 0; --step) {
            pass(std::chrono::microseconds{*rc::gen::resize(100, rc::gen::inRange(1, 20000))});
            timeline.advance(now_);
            act(timeline, pick(1, kThreads + 1), pick(0, kCpus));
        }
    }

    std::map<int, Duration> run;
    std::map<int, Duration> wait;

private:
    static int pick(int low, int high) {
        return *rc::gen::resize(100, rc::gen::inRange(low, high));
    }

    void pass(Duration time) {
        now_ += time;
        for (const int id : running_) {
            run[id] += time;
        }
        for (const auto& [id, is_waiting] : waiting_) {
            wait[id] += is_waiting ? time : 0ns;
        }
    }

    void act(Timeline& timeline, int id, int cpu) {
        const bool is_running = std::ranges::count(running_, id) != 0;
        if (!is_running && !waiting_[id]) {
            waiting_[id] = true;
            timeline.push(Wakeup{now_, Tid{id}, CpuId{cpu}});
            return;
        }
        const int next = is_running ? 0 : id;
        const int previous = std::exchange(running_.at(static_cast<std::size_t>(cpu)), next);
        waiting_[next] = false;
        waiting_[previous] = previous != 0 && pick(0, 2) == 0;
        timeline.push(Switch{now_, CpuId{cpu}, task(previous),
                             waiting_[previous] ? Departure::runnable : Departure::asleep,
                             Tid{next}});
    }

    Timestamp now_ = at(0);
    std::array<int, kCpus> running_{};
    std::map<int, bool> waiting_;
};

RC_GTEST_PROP(AnySchedule, TotalsMatchWhateverHistoryIsKept, ()) {
    Timeline timeline{{*rc::gen::element(HistoryShape{}, kPresentHistory, kWholeHistory)}};
    Schedule schedule;
    schedule.play(timeline);
    const Summary summary = summarise(timeline.model());
    Duration all_run{};
    for (const ThreadSummary& thread : summary.threads) {
        RC_ASSERT(thread.time.run->count() == schedule.run[number(*thread.who.tid)].count());
        RC_ASSERT(thread.time.wait->count() == schedule.wait[number(*thread.who.tid)].count());
        all_run += *thread.time.run;
    }
    RC_ASSERT(all_run + schedule.run[0] == summary.window.length() * Schedule::kCpus);
    RC_ASSERT(run_of_domain(summary, "process:even") + run_of_domain(summary, "process:odd") ==
              all_run);
    for (const CpuSummary& cpu : summary.cpus) {
        RC_ASSERT(cpu.modes[Mode::unsplit] + cpu.modes[Mode::idle] == summary.window.length());
    }
}

RC_GTEST_PROP(AnySchedule, ColumnsAddUpToTheTotalsAfterLateMembership, ()) {
    Timeline timeline{{kWholeHistory}};
    Schedule schedule;
    schedule.play(timeline);
    const Interval window = timeline.model().window.elapsed();
    timeline.push(CgroupJoined{window.start + window.length() * *rc::gen::inRange(0, 10) / 10,
                               Tid{2}, 0, "/lxc/box"});
    const Snapshot snapshot = Snapshot::take(timeline.model(), window.end, Detail::totals);
    const ColumnReader reader{timeline.model(), Grid::covering(window, 240, kWholeHistory), 1s};
    for (const DomainIndex domain : snapshot.domains.indices()) {
        RC_ASSERT(total_of(reader.domain_time(domain, Charge::task)).count() ==
                  snapshot.domains[domain].usage.run_time().count());
        RC_ASSERT(total_of(reader.domain_time(domain, Charge::wait)).count() ==
                  snapshot.domains[domain].usage[Charge::wait].count());
    }
}

RC_GTEST_PROP(AnySchedule, StretchesAddUpToTheWhole, ()) {
    Timeline timeline{{}};
    IntervalCutter cutter{Detail::all};
    Duration sum{};
    const auto add_stretch = [&] {
        if (const auto snapshots = cutter.next(timeline.model())) {
            const Summary stretch = snapshots->summary();
            RC_ASSERT(stretch.window.length() <= 30ms);
            sum += run_of_domain(stretch, "process:odd");
        }
    };
    const Subscription timer = timeline.every(30ms, add_stretch);
    Schedule{}.play(timeline);
    add_stretch();
    RC_ASSERT(sum.count() == run_of_domain(summarise(timeline.model()), "process:odd").count());
}

TEST(TimelineObservers, EachIsCalledInTimeOrderUntilItsSubscriptionEnds) {
    Timeline timeline{{}};
    std::vector<std::pair<char, Timestamp>> calls;
    const auto note = [&](char name) { calls.emplace_back(name, timeline.model().window.now()); };
    const Subscription slow = timeline.every(30ms, [&] { note('s'); });
    Subscription fast = timeline.every(20ms, [&] { note('f'); });
    timeline.push(WindowOpened{at(0)});
    timeline.advance(at(50));
    fast.reset();
    timeline.advance(at(85));
    const decltype(calls) expected{{'f', at(20)}, {'s', at(30)}, {'f', at(40)}, {'s', at(60)}};
    EXPECT_EQ(calls, expected);
}

TEST(DoubleCharging, IsCutFromTheModesAndCounted) {
    Timeline timeline{{}};
    timeline.push(Coverage{.polled = true});
    timeline.push(CpuListed{CpuId{0}});
    timeline.push(WindowOpened{at(0)});
    timeline.advance(at(100));
    timeline.push(CpuReading{.time = at(100), .start = at(0), .cpu = CpuId{0}, .user = 10});
    timeline.push(CpuReading{.time = at(100), .start = at(70), .cpu = CpuId{0}, .idle = 3});
    timeline.push(WindowClosed{at(100)});
    const CpuSummary cpu = summarise(timeline.model()).cpus.at(0);
    EXPECT_EQ(cpu.trimmed, 30ms);
    EXPECT_EQ(cpu.modes[Mode::user] + cpu.modes[Mode::idle], 100ms);
}

}  // namespace
}  // namespace ringside
