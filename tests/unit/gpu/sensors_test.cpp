// GPUs' names and sensors from real machines' files, Intel's PMUs, and GPUs that must be left
// alone.
#include <gmock/gmock.h>
#include <sys/inotify.h>

#include <thread>

#include "base/pacer.h"
#include "gpu/poll/gpu_metrics.h"
#include "tests/support/polled_machine.h"

namespace ringside {
namespace {

struct Tree {
    std::string folder;
    std::string name;
    std::map<Sensor, double> sensors;
};

class SysfsTree : public PolledMachine, public testing::WithParamInterface<Tree> {};

TEST_P(SysfsTree, GivesTheNameAndTheValuesInItsFiles) {
    NEEDS_CORPUS();
    ASSERT_EQ(root.run(fmt::format("mkdir -p sys/class/drm && tar -xf $CORPUS/sysfs.tar.xz -C "
                                   "sys/class/drm --strip-components 2 sysfs/{}",
                                   GetParam().folder))
                  .status,
              0);
    start();
    const GpuSummary gpu = finish(250).gpus.at(0);
    EXPECT_THAT(gpu.identity.name, testing::HasSubstr(GetParam().name));
    for (const auto& [sensor, value] : GetParam().sensors) {
        EXPECT_NEAR(gpu.sensors[sensor].value_or(-1), value, 1e-6) << kSensors[sensor].key;
    }
    EXPECT_EQ(gpu.throttles.value_or(std::vector<Throttle>{}).size(), 0U);
}

// Debian 12's lists do not name the newest cards.
INSTANTIATE_TEST_SUITE_P(
    Corpus, SysfsTree,
    testing::Values(
        Tree{"rx580",
             "Radeon RX 580",
             {{Sensor::memory_used, 512 << 20},
              {Sensor::memory_total, 4294967296},
              {Sensor::load, 11},
              {Sensor::temperature, 44},
              {Sensor::power, 41.045},
              {Sensor::power_limit, 155},
              {Sensor::shared_memory_used, 92377088},
              {Sensor::fan, 595},
              {Sensor::memory_clock, 1750},
              {Sensor::clock, 798.08}}},
        Tree{"rx7600s",
             "7600",
             {{Sensor::load, 0},
              {Sensor::temperature, 53},
              {Sensor::hotspot_temperature, 54},
              {Sensor::power, 1}}},
        Tree{"rx9070",
             "",
             {{Sensor::load, 25},
              {Sensor::temperature, 48},
              {Sensor::power, 49},
              {Sensor::clock, 900}}},
        Tree{"phoenix",
             "Phoenix",
             {{Sensor::memory_used, 1272893440},
              {Sensor::shared_memory_total, 31433977856},
              {Sensor::temperature, 25},
              {Sensor::power, 3.103},
              {Sensor::clock, 800}}},
        Tree{"vangogh",
             "AMD Custom GPU",
             {{Sensor::temperature, 56}, {Sensor::power, 3.218}, {Sensor::clock, 200}}},
        Tree{"a380-i915",
             "Intel Arc A380",
             {{Sensor::temperature, 55},
              {Sensor::power_limit, 55},
              {Sensor::clock, 600},
              {Sensor::requested_clock, 600}}},
        Tree{"b580",
             "",
             {{Sensor::temperature, 54}, {Sensor::clock, 0}, {Sensor::requested_clock, 400}}},
        Tree{"tigerlake", "Iris Xe", {{Sensor::clock, 0}, {Sensor::requested_clock, 1100}}}),
    [](const auto& tree) { return tree.param.folder.substr(0, tree.param.folder.find('-')); });

TEST(GpuMetrics, EachVersionIsReadInItsOwnUnits) {
    NEEDS_CORPUS();
    using Values = std::array<std::optional<double>, 4>;
    for (const auto& [file, expected] :
         std::map<std::string, Values>{{"lact-rx6900xt", {3, 56, 36, 500}},
                                       {"lact-rx7600s", {0, 53, 1, 1200}},
                                       {"lact-rx7800xt", {24, 24, 32, 2011}},
                                       {"lact-rx9070", {25, 48, 49, 900}},
                                       {"mangohud-dgpu", {64, 36, 33, 2165}},
                                       {"lact-phoenix", {{{}, 25, 3.401, {}}}},
                                       {"mangohud-apu", {{{}, 81.75, 18.844, 1040}}},
                                       {"lact-strixpoint", {3, 38.12, 9.839, 849}}}) {
        std::string blob = read_file(corpus_path("gpu-metrics/" + file + ".bin")).value();
        const GpuMetrics sensors = parse_gpu_metrics(bytes_of(blob)).value();
        for (std::size_t position = 0; const Sensor sensor : {Sensor::load, Sensor::temperature,
                                                              Sensor::power, Sensor::clock}) {
            EXPECT_NEAR(sensors.values[sensor].value_or(-1), expected.at(position++).value_or(-1),
                        1e-9)
                << file;
        }
        EXPECT_FALSE(parse_gpu_metrics(bytes_of(blob).first(40))) << "cut short";
        blob[2] = 9;
        EXPECT_FALSE(parse_gpu_metrics(bytes_of(blob))) << "an unknown version";
    }
}

using Sensors = PolledMachine;

TEST_F(Sensors, OfASleepingGpuAreNotOpened) {
    add_card("amdgpu");
    write(std::string{kDevice} + "power/runtime_status", "suspended");
    write(std::string{kDevice} + "gpu_busy_percent", "5");
    const UniqueFd watcher{inotify_init1(IN_NONBLOCK)};
    inotify_add_watch(watcher.get(), root.path(std::string{kDevice} + "gpu_busy_percent").c_str(),
                      IN_OPEN);
    start();
    poll(500);
    std::array<char, 256> events{};
    EXPECT_LT(::read(watcher.get(), events.data(), events.size()), 0);
    EXPECT_EQ(summarise(timeline.model()).gpus.at(0).state, PowerState::asleep);
    EXPECT_EQ(summarise(timeline.model()).gpus.at(0).sensors[Sensor::load], std::nullopt);

    write(std::string{kDevice} + "power/runtime_status", "active");
    const GpuSummary gpu = finish(750).gpus.at(0);
    EXPECT_GT(::read(watcher.get(), events.data(), events.size()), 0);
    EXPECT_EQ(gpu.asleep, 500ms);
    EXPECT_EQ(gpu.sensors[Sensor::load], 5);
}

TEST_F(Sensors, OfAnIdleGpuRestForLongerThanItTakesToFallAsleep) {
    add_card("amdgpu");
    write(std::string{kDevice} + "power/runtime_status", "active");
    write(std::string{kDevice} + "power/autosuspend_delay_ms", "5000");
    write(std::string{kDevice} + "gpu_busy_percent", "0");
    start();
    for (std::int64_t time = 250; time <= 7000; time += 250) {
        poll(time);
    }
    EXPECT_EQ(timeline.model().gpus.all().at(0).sensors.at(Sensor::load).total.covered, 1s);
}

TEST_F(Sensors, OneThatIsMissingOrUnreadableIsNullWithItsReason) {
    add_card("amdgpu");
    write(std::string{kDevice} + "gpu_busy_percent", "5");
    write(std::string{kDevice} + "hwmon/hwmon2/temp1_input/in-the-way", "");
    write(std::string{kDevice} + "hwmon/hwmon2/freq1_input", "");
    start();
    write(std::string{kDevice} + "hwmon/hwmon2/freq1_input", "800000000");
    const Summary summary = finish(250);
    const GpuSummary& gpu = summary.gpus.at(0);
    EXPECT_EQ(gpu.sensors[Sensor::temperature], std::nullopt);
    EXPECT_THAT(gpu.why_unknown[Sensor::temperature],
                testing::EndsWith("temp1_input: Is a directory"));
    EXPECT_EQ(gpu.sensors[Sensor::fan], std::nullopt);
    EXPECT_EQ(gpu.why_unknown[Sensor::fan], "the driver has not reported it");
    EXPECT_EQ(gpu.sensors[Sensor::clock], 800);
    EXPECT_THAT(explain_sources(summary.health.sources),
                testing::AllOf(testing::Contains(testing::HasSubstr("temp1_input")),
                               Not(testing::Contains(testing::HasSubstr("freq1_input")))));
}

TEST_F(Sensors, AGpuOfAVirtualMachineIsPassedThrough) {
    write("sys/bus/pci/devices/0000:01:00.0/class", "0x030000");
    write("sys/bus/pci/devices/0000:01:00.0/uevent", "DRIVER=vfio-pci\nPCI_ID=10DE:2204");
    start();
    const GpuSummary gpu = finish(250).gpus.at(0);
    EXPECT_EQ(gpu.state, PowerState::passed_through);
    EXPECT_EQ(gpu.identity.name, "NVIDIA GeForce RTX 3090");
}

TEST(Pacer, MakesASlowCallLessOften) {
    Pacer pacer{50};
    pacer.run_if_due(at(0), 10ms, [] { std::this_thread::sleep_for(5ms); });
    EXPECT_GE(pacer.due(), at(250));
}

class IntelPmu : public PolledMachine {
protected:
    void add_pmu(const std::string& name, int type,
                 const std::map<std::string, std::string>& files) {
        const std::string folder = "sys/bus/event_source/devices/" + name + "/";
        write(folder + "type", std::to_string(type));
        for (const auto& [file, text] : files) {
            write(folder + file, text);
        }
    }

    void add_i915() {
        add_card("i915", "0000:00:02.0");
        add_pmu("i915", 20,
                {{"events/vcs0-busy", "config=0x2000"},
                 {"events/vcs0-wait", "config=0x2001"},
                 {"events/vcs0-sema", "config=0x2002"},
                 {"events/actual-frequency", "config=0x100000"},
                 {"events/requested-frequency", "config=0x100001"},
                 {"events/interrupts", "config=0x100002"},
                 {"events/rc6-residency", "config=0x100003"}});
        add_pmu("power", 21,
                {{"events/energy-gpu", "event=0x04"},
                 {"events/energy-gpu.scale", "2.3283064365386962890625e-10"},
                 {"format/event", "config:0-7"}});
        rights.steps = {{{20, 0x2000}, 600'000'000},   {{20, 0x2001}, 10'000'000},
                        {{20, 0x2002}, 20'000'000},    {{20, 0x100000}, 900},
                        {{20, 0x100001}, 1100},        {{20, 0x100002}, 60},
                        {{20, 0x100003}, 250'000'000}, {{21, 4}, std::int64_t{3} << 32}};
    }
};

TEST_F(IntelPmu, OfI915GivesTheEnginesTimeAndFdinfoSaysWhoseItIs) {
    add_i915();
    hold_card(50, 3, "drm-driver: i915\ndrm-client-id: 1\ndrm-engine-video: 0 ns");
    start();
    hold_card(50, 3, "drm-driver: i915\ndrm-client-id: 1\ndrm-engine-video: 400000000 ns");
    const Summary summary = finish(1000);
    ASSERT_EQ(summary.engines.size(), 1U);
    const EngineSummary video = engine(summary, "vcs0");
    EXPECT_EQ(std::tie(video.work.busy, video.event_wait, video.semaphore_wait),
              std::tuple(600ms, 10ms, 20ms));
    EXPECT_EQ(video.clients.at(0).work.busy, 400ms);
    EXPECT_EQ(video.clients.at(1).who.pid, std::nullopt);
    for (const auto& [sensor, value] : {std::pair{Sensor::clock, 900},
                                        {Sensor::requested_clock, 1100},
                                        {Sensor::interrupts, 60},
                                        {Sensor::idle_residency, 25},
                                        {Sensor::power, 3}}) {
        EXPECT_NEAR(summary.gpus.at(0).sensors[sensor].value_or(-1), value, 1e-6)
            << kSensors[sensor].key;
    }
}

TEST_F(IntelPmu, WithoutRightsLeavesItToFdinfoAndSaysWhy) {
    add_i915();
    rights.refusal = EACCES;
    hold_card(50, 3, "drm-driver: i915\ndrm-client-id: 1\ndrm-engine-video: 0 ns");
    start();
    hold_card(50, 3, "drm-driver: i915\ndrm-client-id: 1\ndrm-engine-video: 400000000 ns");
    const Summary summary = finish(1000);
    EXPECT_EQ(engine(summary, "video").work.busy, 400ms);
    EXPECT_THAT(explain_sources(summary.health.sources),
                testing::Contains(testing::HasSubstr("perf_event_paranoid")));
}

class XePmu : public IntelPmu {
protected:
    XePmu() {
        add_card("xe", "0000:00:02.0");
        add_pmu("xe_0000_00_02.0", 22,
                {{"events/engine-active-ticks", "event=0x02"},
                 {"events/engine-total-ticks", "event=0x03"},
                 {"events/gt-actual-frequency", "event=0x04"},
                 {"format/event", "config:0-11"},
                 {"format/engine_instance", "config:12-19"},
                 {"format/engine_class", "config:20-27"},
                 {"format/gt", "config:60-63"}});
        add_pmu("power", 21, {{"events/energy-gpu", "event=0x04"}, {"format/event", "config:0-7"}});
        constexpr std::uint64_t kVideo = 1ULL << 60U | 2U << 20U;
        rights.steps = {
            {{22, kVideo + 2}, 30},       {{22, kVideo + 3}, 100}, {{22, kVideo + 0x2002}, 50},
            {{22, kVideo + 0x2003}, 100}, {{22, 4}, 2400},         {{21, 4}, 3}};
    }
};

TEST_F(XePmu, IsLeftClosedBecauseItKeepsTheGpuAwake) {
    write(std::string{kDevice} + "tile0/gt0/freq0/act_freq", "550");
    start();
    const Summary summary = finish(500);
    EXPECT_EQ(rights.asked_types, std::set<std::uint32_t>{21});
    EXPECT_EQ(summary.gpus.at(0).sensors[Sensor::clock], 550);
    EXPECT_EQ(summary.gpus.at(0).sensors[Sensor::power], 6);
}

TEST_F(XePmu, WithoutFdinfoGivesTicksOverTicksForEachClass) {
    sources[GpuSource::fdinfo] = false;
    start();
    const Summary summary = finish(500);
    EXPECT_EQ(engine(summary, "vcs").work.busy, 400ms);
    EXPECT_EQ(engine(summary, "vcs").capacity, 2);
    EXPECT_EQ(summary.gpus.at(0).sensors[Sensor::clock], 2400);
    EXPECT_THAT(explain_sources(summary.health.sources),
                testing::Contains(testing::HasSubstr("keep the GPU from idling")));
}

}  // namespace
}  // namespace ringside
