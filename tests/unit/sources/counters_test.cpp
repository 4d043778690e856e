// Counters' names, the hardware that this machine may lack, and resctrl on a tree of files.
#include <gmock/gmock.h>

#include "base/system/own_rights.h"
#include "query/summary/snapshot.h"
#include "sources/counters/counter_watch.h"
#include "sources/counters/cpu_counter.h"
#include "sources/counters/workload_counter.h"
#include "tests/support/sandbox.h"
#include "tests/support/story.h"

namespace ringside {
namespace {

using testing::HasSubstr;

TEST(CounterNames, OfLibvirtAndPerfMeanTheSame) {
    for (const auto& [names, type, config] :
         std::vector<std::tuple<std::vector<std::string>, unsigned, std::uint64_t>>{
             {{"cpu_cycles", "cycles", "cpu-cycles"}, PERF_TYPE_HARDWARE, 0},
             {{"ref_cpu_cycles", "ref-cycles"}, PERF_TYPE_HARDWARE, 9},
             {{"page_faults_maj", "major-faults"}, PERF_TYPE_SOFTWARE, 6},
             {{"cache_l1d", "L1-dcache-loads", "cache_l1dra"}, PERF_TYPE_HW_CACHE, 0},
             {{"cache_ll_write_miss", "LLC-store-misses"}, PERF_TYPE_HW_CACHE, 0x10102},
             {{"r01c2"}, PERF_TYPE_RAW, 0x1C2}}) {
        for (const std::string& name : names) {
            const perf_event_attr attributes = find_counter(name).value().attributes;
            EXPECT_EQ(attributes.type, type) << name;
            EXPECT_EQ(attributes.config, config) << name;
        }
    }
}

// The codes are those of Intel's and AMD's manuals.
TEST(CounterNames, OfLibpfmAreEncodedForTheModel) {
    Sandbox sandbox;
    const auto encode = [&](const char* model, const char* name) {
        return sandbox.run(fmt::format("LIBPFM_FORCE_PMU={} ringside events {}", model, name));
    };
    EXPECT_THAT(encode("skl", "MEM_LOAD_RETIRED:L3_MISS").out, HasSubstr("type=4,config=0x20d1,"));
    EXPECT_THAT(encode("amd64_fam19h_zen3", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED").out,
                HasSubstr("type=4,config=0xc3,"));
    EXPECT_THAT(encode("skl", "skl::MEM_LOAD_RETIRD").err,
                HasSubstr("did you mean skl::MEM_LOAD_RETIRED"));
}

void describe_hybrid_cpu(const Sandbox& root) {
    for (const auto& [pmu, type, cpus] :
         {std::tuple{"cpu_core", "4", "0-3"}, {"cpu_atom", "10", "4-7"}}) {
        root.write(fmt::format("sys/bus/event_source/devices/{}/type", pmu), type);
        root.write(fmt::format("sys/bus/event_source/devices/{}/cpus", pmu), cpus);
    }
}

TEST(CounterNames, OnAHybridCpuEachCoreGetsItsOwnPmu) {
    const Sandbox root;
    describe_hybrid_cpu(root);
    const CounterSpec counter = find_counter("instructions").value();
    EXPECT_EQ(attributes_on(CpuId{1}, counter, root.path("")).config, 0x400000001U);
    EXPECT_EQ(attributes_on(CpuId{5}, counter, root.path("")).config, 0xA00000001U);
}

// A CPU on which threads take turns while the kernel rotates the counter's group. It writes the
// samples that the kernel would, in steps of 10 us, and keeps each thread's true count.
class RotatingCpu {
public:
    struct Turn {
        int thread;
        Duration length;
        std::int64_t events_per_step;
    };

    Duration on_pmu = 7ms;
    Duration off_pmu = 3ms;
    Duration read_period = kLongestReadPeriod;
    bool is_tracked = true;
    bool tracking_comes_first = false;
    bool loses_records = false;
    CountSplitter splitter{true};
    std::map<int, std::int64_t> truth;
    GroupReading group{.members = 3};

    void run(const std::vector<Turn>& turns, Duration length) {
        for (const Duration end = group.enabled + length; group.enabled < end;) {
            for (const Turn& turn : turns) {
                for (Duration ran{}; ran < turn.length; ran += kStep) {
                    step(turn);
                }
                switch_from(turn.thread);
            }
        }
    }

    void run_without_switch(const Turn& turn) {
        for (Duration ran{}; ran < turn.length; ran += kStep) {
            step(turn);
        }
    }

    void report_loss() {
        loses_records = false;
        ByteBuffer record;
        append(record, perf_event_header{PERF_RECORD_LOST, 0, 0});
        splitter.take(Record{record});
    }

private:
    static constexpr Duration kStep = 10us;

    void step(const Turn& turn) {
        is_on_ = group.enabled % (on_pmu + off_pmu) < on_pmu;
        truth[turn.thread] += turn.events_per_step;
        group.enabled += kStep;
        tracking_.running = tracking_.enabled = group.enabled;
        if (is_on_) {
            group.running += kStep;
            value_ += turn.events_per_step;
        }
        if (turn.thread != 0 && is_on_ && group.running % read_period < kStep) {
            write_sample(turn.thread, group);
        }
        if (turn.thread != 0 && is_tracked && group.enabled % 50ms == 0ns) {
            write_sample(turn.thread, tracking_);
        }
    }

    void switch_from(int thread) {
        std::array groups{std::pair{&group, is_on_}, std::pair{&tracking_, is_tracked}};
        if (tracking_comes_first) {
            std::ranges::reverse(groups);
        }
        for (const auto& [reading, sees_it] : groups) {
            if (sees_it) {
                ++reading->switches;
                write_sample(thread, *reading);
            }
        }
    }

    void write_sample(int thread, const GroupReading& reading) {
        ByteBuffer record;
        append(record, perf_event_header{PERF_RECORD_SAMPLE, 0, 0});
        append(record, task(thread));
        append(record, at(0) + group.enabled);
        append(record, reading);
        if (&reading == &group) {
            append(record, value_);
        }
        if (!loses_records) {
            splitter.take(Record{record});
        }
    }

    GroupReading tracking_{.members = 2};
    std::int64_t value_ = 0;
    bool is_on_ = true;
};

class SharedPmu : public testing::Test {
protected:
    void expect_true_counts(double tolerance) {
        const CountsByThread counts = cpu.splitter.take_counts();
        cpu.truth.erase(0);
        ASSERT_EQ(counts.size(), cpu.truth.size());
        for (const auto& [thread, truth] : cpu.truth) {
            const ThreadCount count = counts.at({Pid{thread}, Tid{thread}});
            const double scale = seconds_of(count.enabled) / seconds_of(count.counted);
            EXPECT_NEAR(static_cast<double>(count.value) * scale / static_cast<double>(truth), 1,
                        tolerance)
                << "thread " << thread;
        }
    }

    RotatingCpu cpu;
};

TEST_F(SharedPmu, AThreadThatNeverSwitchesKeepsReadingsThatSpanAPause) {
    cpu.run_without_switch({7, 1s, 30});
    expect_true_counts(0.01);
}

TEST_F(SharedPmu, AQuietThreadGetsNoneOfABusyNeighboursEvents) {
    for (const bool tracking_comes_first : {false, true}) {
        cpu = {};
        cpu.tracking_comes_first = tracking_comes_first;
        cpu.run({{7, 4130us, 1000}, {8, 270us, 1}, {0, 1190us, 50}}, 1s);
        expect_true_counts(1e-9);
    }
}

TEST_F(SharedPmu, ACounterThatIsNeverRotatedIsNotScaled) {
    cpu.off_pmu = 0ms;
    cpu.tracking_comes_first = true;
    cpu.run({{7, 33ms, 3}, {8, 270us, 1}}, 1s);
    cpu.run_without_switch({7, 77ms, 3});
    for (const auto& [thread, count] : cpu.splitter.take_counts()) {
        EXPECT_EQ(count.counted, count.enabled);
    }
}

TEST_F(SharedPmu, AThreadHasTimeAndNoCountIfTheGroupNeverGetsOn) {
    cpu.on_pmu = 0ms;
    cpu.run_without_switch({7, 200ms, 30});
    EXPECT_EQ(sum_of(cpu.splitter.take_counts()), (ThreadCount{.enabled = 200ms}));
}

TEST_F(SharedPmu, TheTimeOfLostRecordsIsMadeUpFor) {
    const std::vector<RotatingCpu::Turn> turns{{7, 2130us, 1000}, {8, 270us, 1}, {0, 1190us, 0}};
    cpu.run(turns, 300ms);
    cpu.loses_records = true;
    cpu.run(turns, 400ms);
    cpu.report_loss();
    cpu.run(turns, 300ms);
    expect_true_counts(0.01);
}

TEST_F(SharedPmu, SharingThatBeginsWithTrackingOffMixesNoCounts) {
    const std::vector<RotatingCpu::Turn> turns{{7, 2130us, 1000}, {8, 1270us, 1}};
    cpu.is_tracked = false;
    cpu.splitter.end_tracking();
    cpu.run(turns, 100ms);
    cpu.is_tracked = true;
    cpu.run(turns, 900ms);
    expect_true_counts(0.02);
}

TEST_F(SharedPmu, ReadingsComeFasterWhileEachOneSpansAMissedSwitch) {
    cpu.on_pmu = 4ms;
    cpu.off_pmu = 12ms;
    const auto next_interval = [this](const std::vector<RotatingCpu::Turn>& turns) {
        const GroupReading before = cpu.group;
        cpu.run(turns, 96ms);
        const ThreadCount threads = sum_of(cpu.splitter.take_counts());
        cpu.read_period =
            next_read_period(cpu.read_period, threads, cpu.group.enabled - before.enabled,
                             cpu.group.running - before.running);
        return seconds_of(threads.counted) / seconds_of(threads.enabled);
    };
    const std::vector<RotatingCpu::Turn> rivals{{7, 5370us, 1}, {8, 5370us, 1}};
    const double at_first = next_interval(rivals);
    for (int interval = 0; interval < 5; ++interval) {
        next_interval(rivals);
    }
    const double at_last = next_interval(rivals);
    EXPECT_GT(at_last, 2 * at_first);
    EXPECT_GT(at_last, 0.1) << "it is on the PMU for a quarter of the time";
    for (int interval = 0; interval < 5; ++interval) {
        next_interval({{7, 100us, 1}, {0, 20ms, 0}});
    }
    EXPECT_EQ(cpu.read_period, kLongestReadPeriod) << "an idle CPU is left in peace";
}

// A hybrid CPU. Each of its PMUs answers with one reading: value, time enabled, time running.
class HybridCpu : public testing::Test, public Rights {
public:
    Result<UniqueFd> open_event(const perf_event_attr& attributes, Tid /*thread*/,
                                CpuId /*cpu*/) override {
        // An event that names no PMU goes to the big cores.
        const auto reading = readings.find(std::max<std::uint64_t>(attributes.config >> 32U, kBig));
        std::array<int, 2> ends{};
        if (reading == readings.end() || pipe(ends.data()) != 0) {
            return fail_system(ENOENT, "perf_event_open");
        }
        const UniqueFd writer{ends[1]};
        EXPECT_EQ(write(writer.get(), reading->second.data(), sizeof reading->second), 24);
        return UniqueFd{ends[0]};
    }
    Result<std::string> read_format(std::string_view /*system*/,
                                    std::string_view /*name*/) override {
        return "";
    }

protected:
    static constexpr std::uint64_t kBig = 4;
    static constexpr std::uint64_t kLittle = 10;

    ThreadCount count(const std::string& name) {
        const Sandbox root;
        describe_hybrid_cpu(root);
        const std::array workload{task(10)};
        Notes notes;
        open_workload_counter(find_counter(name).value(), workload, *this, root.path(""))
            .value()
            ->tell({}, notes);
        const auto& reading = std::get<CounterReading>(notes.at(1));
        return {reading.value, reading.enabled, reading.counted};
    }

    std::map<std::uint64_t, std::array<std::int64_t, 3>> readings;
};

TEST_F(HybridCpu, WithoutRightsTheKindsOfCoreAreAddedUp) {
    readings = {{kBig, {9000, 100'000, 30'000}}, {kLittle, {700, 100'000, 70'000}}};
    EXPECT_EQ(count("instructions"), (ThreadCount{9700, 100us, 100us}));
    readings[kLittle] = {350, 100'000, 35'000};
    EXPECT_EQ(count("instructions"), (ThreadCount{9350, 100us, 65us})) << "sharing still shows";
}

TEST_F(HybridCpu, TimeOnAKindThatLacksTheEventIsNotFilledIn) {
    readings = {{kBig, {9000, 100'000, 30'000}}};
    EXPECT_EQ(count("cache_l1d"), (ThreadCount{9000, 30us, 30us}));
    EXPECT_EQ(count("r01c2"), (ThreadCount{9000, 30us, 30us}));
    readings = {{kBig, {0, 100'000, 0}}};
    const ThreadCount never = count("cache_l1d");
    EXPECT_TRUE(never.enabled > 0ns && never.counted == 0ns);
}

// Three domains, and one counter that each has had for a different part of its time.
class DomainCounters : public Story {
protected:
    DomainCounters() {
        timeline.push(CounterChosen{"cycles"});
        introduce(10, "busy");
        introduce(20, "sleepy");
        introduce(30, "starved");
        switch_at(0, 0, 30);
        switch_at(10, 30, 20);
        switch_at(20, 20, 10);
    }

    void tell_readings(Interval interval, const std::map<int, ThreadCount>& counts) {
        CounterCoverage coverage{interval, "cycles", "cpu_cycles", "events"};
        for (const auto& [thread, count] : counts) {
            coverage.enabled += count.enabled;
            coverage.counted += count.counted;
        }
        timeline.push(coverage);
        for (const auto& [thread, count] : counts) {
            timeline.push(CounterReading{interval, "cycles", task(thread), count.value,
                                         count.enabled, count.counted});
        }
    }

    static CounterValue cycles_of(const Summary& summary, const std::string& name) {
        return std::ranges::find(summary.domains, name, &DomainSummary::name)->counters->at(0);
    }
};

TEST_F(DomainCounters, AreScaledByTheirOwnTimeAndNullIfNeverCounted) {
    tell_readings({at(0), at(100)},
                  {{10, {2000, 80ms, 20ms}}, {20, {900, 10ms, 9ms}}, {30, {0, 10ms, 0ms}}});
    const Summary summary = end_at(100);
    EXPECT_EQ(cycles_of(summary, "busy").value, 8000);
    EXPECT_EQ(cycles_of(summary, "busy").running_fraction, 0.25);
    EXPECT_EQ(cycles_of(summary, "sleepy").value, 1000);
    EXPECT_EQ(cycles_of(summary, "starved").value, std::nullopt);
    EXPECT_EQ(cycles_of(summary, "starved").running_fraction, 0);
}

TEST_F(DomainCounters, AnIntervalIsScaledByItsOwnTimes) {
    tell_readings({at(0), at(100)}, {{10, {8000, 80ms, 80ms}}, {20, {900, 10ms, 10ms}}});
    timeline.advance(at(100));
    const Snapshot earlier = Snapshot::take(timeline.model(), at(100), Detail::all);
    switch_at(190, 10, 20);
    tell_readings({at(100), at(200)}, {{10, {500, 90ms, 9ms}}, {20, {0, 10ms, 0ms}}});
    end_at(200);
    const Summary second = summarise(Snapshot::take(timeline.model()).since(earlier));
    EXPECT_EQ(cycles_of(second, "busy").value, 5000);
    EXPECT_EQ(cycles_of(second, "sleepy").value, std::nullopt);
}

TEST_F(DomainCounters, LanesShowEachDomainsOwnRate) {
    // They count 100 and 50 events a millisecond.
    tell_readings({at(0), at(500)}, {{10, {10'000, 400ms, 100ms}}, {20, {4500, 100ms, 90ms}}});
    tell_readings({at(500), at(1000)}, {{10, {20'000, 400ms, 200ms}}, {20, {0, 100ms, 0ms}}});
    tell_readings({at(1000), at(1500)}, {{10, {10'000, 400ms, 100ms}}, {30, {0, 100ms, 0ms}}});
    end_at(1500);
    const View view = ViewBuilder{ViewRange::whole}.build(timeline.model());
    const CounterLane& lane = view.counters.at(0);
    const auto column_at = [&](int time) {
        return static_cast<std::size_t>((at(time) - view.grid.start) / view.grid.step);
    };
    const auto rate_of = [&](const std::string& name, int time) {
        const ColourSlot slot = std::ranges::find(view.domains, name, &DomainLane::name)->slot;
        return std::ranges::find(lane.layers, slot, &std::pair<ColourSlot, Series>::first)
            ->second.at(column_at(time));
    };
    for (const int time : {250, 750}) {
        EXPECT_NEAR(rate_of("busy", time), 80'000, 1600) << time;
        EXPECT_NEAR(rate_of("sleepy", time), 10'000, 500) << time;
        EXPECT_EQ(lane.uncounted.at(column_at(time)), 0) << time;
    }
    EXPECT_EQ(lane.uncounted.at(column_at(1250)), 1) << "the starved domain is missing there";
}

using Counters = Story;

TEST_F(Counters, OfOldRecordingsAreScaledByTheMachinesTimes) {
    introduce(10, "game");
    switch_at(0, 0, 10);
    const Interval all{at(0), at(100)};
    for (const auto& [name, counted, value] : {std::tuple{"cpu_cycles", 25ms, 1000},
                                               {"instructions", 50ms, 3000},
                                               {"cache_misses", 0ms, 0}}) {
        timeline.push(CounterChosen{name});
        timeline.push(CounterCoverage{all, name, name, "events", 100ms, counted});
        timeline.push(CounterReading{all, name, task(10), value});
    }
    const auto counters = end_at(100).domains.at(0).counters.value();
    EXPECT_EQ(counters.at(0).value, 4000);
    EXPECT_EQ(counters.at(0).running_fraction, 0.25);
    EXPECT_EQ(counters.at(2).value, std::nullopt);
    EXPECT_DOUBLE_EQ(derive(counters).at(0).value, 1.5);
}

TEST_F(Counters, OfResctrlComeFromAGroupThatIsRemovedAfterwards) {
    Sandbox root;
    root.write("info/L3_MON/mon_features", "llc_occupancy\nmbm_total_bytes\n");
    root.write("mon_groups/libvirt/tasks", "20\n");
    root.run("mkdir mon_groups/ringside-4194303-1");
    introduce(10, "game");
    introduce(20, "guest");
    const std::string group = fmt::format("mon_groups/ringside-{}-1/", getpid());
    std::map<std::string, std::int64_t> values;
    {
        OwnRights rights;
        CounterWatch watch{
            CounterChoices::parse("cmt, mbmt, mbml").value(), {{}, {}, root.path("")}, rights};
        watch.set_inspector([this](const auto& read) { read(timeline.model()); });
        EXPECT_EQ(std::ranges::count_if(watch.start(at(0)),
                                        [](const Note& note) {
                                            const auto* source = std::get_if<SourceStatus>(&note);
                                            return source != nullptr &&
                                                   source->state == Availability::unavailable;
                                        }),
                  1);
        std::ignore = watch.poll(at(0), false);
        EXPECT_EQ(root.run("cat mon_groups/ringside*/tasks").out, "10\n")
            << "20 stays with libvirt";
        for (const char* total : {"1000", "1500", "Unavailable"}) {
            for (const std::string cache : {"mon_data/mon_L3_00/", "mon_data/mon_L3_01/"}) {
                root.write(group + cache + "llc_occupancy", "4096");
                root.write(group + cache + "mbm_total_bytes", total);
            }
            for (const Note& note : watch.poll(at(1), true)) {
                if (const auto* reading = std::get_if<CounterReading>(&note)) {
                    values[reading->counter] = reading->value;
                }
            }
        }
        root.run("rm -r mon_groups/ringside*/*");  // The kernel would let the folder go with them.
    }
    EXPECT_EQ(values, (std::map<std::string, std::int64_t>{{"cmt", 8192}, {"mbmt", 1000}}));
    EXPECT_EQ(root.run("ls mon_groups").out, "libvirt\n");
}

}  // namespace
}  // namespace ringside
