// NVML, through a library that stands in for it.
#include <gmock/gmock.h>

#include "tests/support/polled_machine.h"

namespace ringside {
namespace {

class FakeNvml : public PolledMachine {
protected:
    FakeNvml() { library.find<void(unsigned)>("fake_nvml_reset")(0); }

    void plug_in() {
        write("sys/bus/pci/devices/0000:2b:00.0/class", "0x030200");
        write("sys/bus/pci/devices/0000:2b:00.0/uevent", "DRIVER=nvidia");
    }
    void make_fail(const char* function, int status) {
        library.find<void(const char*, int)>("fake_nvml_fail")(function, status);
    }
    int sessions() { return library.find<int()>("fake_nvml_sessions")(); }
    int allocations() { return library.find<int()>("fake_nvml_allocations")(); }
    void raise_xid(unsigned xid) { library.find<void(unsigned)>("fake_nvml_raise")(xid); }
    void split() { library.find<void(unsigned)>("fake_nvml_reset")(1); }
    std::string trouble() {
        return list_names(explain_sources(timeline.model().health.sources()), std::identity{});
    }

    Summary run() {
        start(path);
        poll(1000);
        return finish(2000);
    }

    std::string path = build_folder() + "/tests/libfake-nvml.so";
    SharedLibrary library = SharedLibrary::load(path).value();
};

TEST_F(FakeNvml, GivesLoadProcessesAndSensors) {
    plug_in();
    const Summary summary = run();
    const GpuSummary& gpu = summary.gpus.at(0);
    EXPECT_EQ(gpu.identity.name, "NVIDIA Test 9000");
    EXPECT_EQ(gpu.sensors[Sensor::power], 215.5);
    EXPECT_EQ(gpu.sensors[Sensor::temperature], 71);
    EXPECT_EQ(gpu.sensors[Sensor::clock], 1980);
    EXPECT_EQ(gpu.sensors[Sensor::memory_used], 3LL << 30);
    EXPECT_EQ(gpu.throttles, std::vector{Throttle::power});
    ASSERT_EQ(gpu.processes.value().size(), 2U) << "the others' memory is not known";
    EXPECT_EQ(gpu.processes.value()[0].bytes, 2LL << 30);

    const EngineSummary graphics = engine(summary, "graphics");
    EXPECT_NEAR(seconds_of(graphics.work.busy.value()) / seconds_of(graphics.polled.value()), 0.4,
                1e-6);
    EXPECT_EQ(graphics.clients.at(0).who.pid, Pid{77});
    EXPECT_NEAR(seconds_of(graphics.clients.at(0).work.busy.value()), 0.6, 1e-5);
    EXPECT_EQ(engine(summary, "encoder").work.busy, 0ns);
    EXPECT_EQ(trouble(), "");
}

TEST_F(FakeNvml, FindsAGpuThatSysfsDoesNotShow) {
    EXPECT_EQ(run().gpus.at(0).identity.device, "0000:2b:00.0");
}

TEST_F(FakeNvml, WithoutBufferedSamplesTakesThePresentLoad) {
    plug_in();
    make_fail("nvmlDeviceGetSamples", 3);
    const Summary summary = run();
    EXPECT_EQ(engine(summary, "graphics").work.busy, 800ms);
    EXPECT_EQ(summary.engines.size(), 1U);
}

TEST_F(FakeNvml, UnderMigBeforeHopperLoadIsUnavailableAndNotZero) {
    plug_in();
    split();
    make_fail("nvmlGpmMigSampleGet", 3);
    const Summary summary = run();
    EXPECT_TRUE(summary.engines.empty());
    EXPECT_EQ(summary.gpus.at(0).sensors[Sensor::temperature], 71);
    EXPECT_THAT(trouble(), testing::HasSubstr("MIG"));
}

TEST_F(FakeNvml, EachMigInstanceIsAGpuWithItsMemoryProcessesAndLoad) {
    plug_in();
    split();
    const Summary summary = run();
    ASSERT_EQ(summary.gpus.size(), 3U);
    const GpuSummary& small = summary.gpus.at(0);
    EXPECT_EQ(small.identity.device, "0000:2b:00.0/mig13");
    EXPECT_EQ(small.identity.name, "NVIDIA Test 9000 MIG 1g.1gb");
    EXPECT_EQ(small.sensors[Sensor::memory_total], 1 << 30);
    EXPECT_EQ(small.sensors[Sensor::memory_used], 256 << 20);
    EXPECT_EQ(small.processes.value().at(0).who.pid, Pid{513});
    EXPECT_EQ(small.processes.value().at(0).bytes, 128 << 20);
    ASSERT_EQ(summary.engines.size(), 2U);
    EXPECT_EQ(summary.engines[0].device, "0000:2b:00.0/mig1");
    EXPECT_EQ(summary.engines[0].work.busy, 100ms);
    EXPECT_EQ(summary.engines[1].work.busy, 1300ms);
    poller.reset();
    EXPECT_EQ(allocations(), 0);
}

TEST_F(FakeNvml, GivesThePowerLimitTrafficAndEccErrors) {
    plug_in();
    const auto sensors = run().gpus.at(0).sensors;
    EXPECT_EQ(sensors[Sensor::power_limit], 320);
    EXPECT_EQ(sensors[Sensor::pcie_sent], 2 << 20);
    EXPECT_EQ(sensors[Sensor::pcie_received], 12LL << 30);
    EXPECT_EQ(sensors[Sensor::nvlink_sent], 3LL << 30);
    EXPECT_EQ(sensors[Sensor::nvlink_received], 1 << 30);
    EXPECT_EQ(sensors[Sensor::corrected_errors], 12);
    EXPECT_EQ(sensors[Sensor::uncorrected_errors], 1);
    EXPECT_EQ(sensors[Sensor::xid_errors], 0);
    EXPECT_EQ(sensors[Sensor::last_xid], std::nullopt);
}

TEST_F(FakeNvml, WhatACardLacksOrRefusesIsNullWithItsReason) {
    plug_in();
    for (const char* call : {"field", "nvmlDeviceGetTotalEccErrors", "nvmlDeviceRegisterEvents"}) {
        make_fail(call, 3);
    }
    make_fail("nvmlDeviceGetPcieThroughput", 4);
    const GpuSummary gpu = run().gpus.at(0);
    for (const Sensor sensor :
         {Sensor::nvlink_sent, Sensor::corrected_errors, Sensor::xid_errors}) {
        EXPECT_EQ(gpu.sensors[sensor], std::nullopt);
        EXPECT_EQ(gpu.why_unknown[sensor], "the driver has not reported it");
    }
    EXPECT_EQ(gpu.sensors[Sensor::pcie_sent], std::nullopt);
    EXPECT_THAT(gpu.why_unknown[Sensor::pcie_sent], testing::HasSubstr("no permission"));
    EXPECT_EQ(gpu.why_unknown[Sensor::power], "");
    EXPECT_EQ(allocations(), 0);
}

TEST_F(FakeNvml, TheXidErrorThatTakesTheGpuAwayIsStillTold) {
    plug_in();
    start(path);
    raise_xid(31);
    poll(1000);
    make_fail("*", 15);
    raise_xid(79);
    poll_when_due(2000, [](std::int64_t /*time*/) {});
    const GpuSummary gpu = finish(3000).gpus.at(0);
    EXPECT_EQ(sessions(), 0);
    EXPECT_EQ(gpu.sensors[Sensor::xid_errors], 2);
    EXPECT_EQ(gpu.sensors[Sensor::last_xid], 79);
}

class NvmlSeries : public FakeNvml, public testing::WithParamInterface<const char*> {};

TEST_P(NvmlSeries, HasItsProcessesReadWhateverTheSizeOfAnEntry) {
    plug_in();
    path = fmt::format("{}/tests/libfake-nvml{}.so", build_folder(), GetParam());
    const std::vector<MemoryUser> users = run().gpus.at(0).processes.value();
    ASSERT_EQ(users.size(), 2U);
    EXPECT_EQ(users[1].who.pid, Pid{376});
    EXPECT_EQ(users[1].bytes, 5 << 20);
}

INSTANTIATE_TEST_SUITE_P(Drivers, NvmlSeries, testing::Values("-450", "-535", ""));

TEST_F(FakeNvml, IsNotStartedForASleepingGpu) {
    plug_in();
    write("sys/bus/pci/devices/0000:2b:00.0/power/runtime_status", "suspended");
    EXPECT_EQ(run().gpus.at(0).state, PowerState::asleep);
    EXPECT_EQ(sessions(), 0);
}

TEST_F(FakeNvml, AMissingLibraryIsNamed) {
    plug_in();
    start("libabsent.so");
    EXPECT_THAT(trouble(), testing::HasSubstr("libabsent.so is missing"));
}

class NvmlError : public FakeNvml, public testing::WithParamInterface<int> {};

TEST_P(NvmlError, AtTheStartGivesAReasonAndNoFigure) {
    plug_in();
    make_fail("nvmlInit_v2", GetParam());
    const Summary summary = run();
    EXPECT_TRUE(summary.engines.empty());
    EXPECT_EQ(summary.gpus.at(0).sensors, (EnumArray<Sensor, std::optional<double>>{}));
    EXPECT_THAT(trouble(), testing::HasSubstr(explain(NvmlStatus{GetParam()})));
    EXPECT_EQ(sessions(), 0);
}

TEST_P(NvmlError, InMidRunEndsTheReadingsAndMakesNoneUp) {
    plug_in();
    start(path);
    poll(1000);
    make_fail("*", GetParam());
    poll(2000);
    poll(3000);
    const Summary summary = finish(4000);
    EXPECT_LE(engine(summary, "graphics").polled.value(), 1s);
    EXPECT_EQ(summary.gpus.at(0).sensors[Sensor::temperature], 71);
    EXPECT_NE(trouble(), "");
    poller.reset();
    EXPECT_EQ(sessions(), 0);
}

// Every value of nvmlReturn_t.
INSTANTIATE_TEST_SUITE_P(Documented, NvmlError, testing::Range(1, 31));
INSTANTIATE_TEST_SUITE_P(Unknown, NvmlError, testing::Values(999));

}  // namespace
}  // namespace ringside
