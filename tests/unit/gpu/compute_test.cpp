// APUs, ROCm and NPUs. The files are laid out as amdgpu, amdkfd, amdxdna and ivpu make them.
#include <gmock/gmock.h>

#include "report/report.h"
#include "tests/support/polled_machine.h"

namespace ringside {
namespace {

constexpr std::int64_t kGibibyte = std::int64_t{1} << 30;

class Radeon : public PolledMachine {
protected:
    Radeon() {
        add_card("amdgpu", "0000:c5:00.0");
        set("mem_info_vram_total", 16 * kGibibyte);
        set("mem_info_gtt_total", 48 * kGibibyte);
        add_node(0, 0, 0);
        add_node(1, 52156, 0xC500);
        add_node(2, 777, 0x0300);
    }

    void set(const char* file, std::int64_t value) {
        write(std::string{kDevice} + file, std::to_string(value));
    }

    void add_node(int number, int id, int location) {
        const std::string node = fmt::format("sys/class/kfd/kfd/topology/nodes/{}/", number);
        write(node + "gpu_id", std::to_string(id));
        write(node + "properties",
              fmt::format("simd_count 32\nlocation_id {}\ndomain 0\ndrm_render_minor {}", location,
                          id == 0 ? 0 : 127 + number));
    }

    void allocate(int pid, int id, std::int64_t bytes) {
        write(fmt::format("sys/class/kfd/kfd/proc/{}/vram_{}", pid, id), std::to_string(bytes));
    }

    void become_apu() {
        set("mem_info_vram_total", 512 << 20);
        write(std::string{kDevice} + "hwmon/hwmon4/in1_label", "vddnb");
    }

    void hold(std::int64_t vram_kib, std::int64_t gtt_kib, std::int64_t busy_ms = 0) {
        hold_card(50, 3,
                  fmt::format("drm-driver:\tamdgpu\ndrm-client-id:\t9\ndrm-memory-vram:\t{} KiB\n"
                              "drm-memory-gtt: \t{} KiB\ndrm-memory-cpu: \t64 KiB\n"
                              "drm-engine-gfx:\t{} ns",
                              vram_kib, gtt_kib, busy_ms * 1'000'000));
    }

    std::vector<MemoryUser> users() {
        start();
        return finish(1000).gpus.at(0).processes.value();
    }
};

TEST_F(Radeon, AnApuShowsSharedMemoryBesideItsCarveOut) {
    become_apu();
    set("mem_info_vram_used", 300 << 20);
    set("mem_info_gtt_used", 21 * kGibibyte);
    hold(4096, 20 << 20);
    start();
    const Summary summary = finish(1000);
    const GpuSummary& gpu = summary.gpus.at(0);
    EXPECT_EQ(gpu.sensors[Sensor::memory_used], 300 << 20);
    EXPECT_EQ(gpu.sensors[Sensor::shared_memory_used], 21 * kGibibyte);
    EXPECT_EQ(gpu.sensors[Sensor::shared_memory_total], 48 * kGibibyte);
    EXPECT_EQ(gpu.processes.value().at(0).bytes, 4 << 20);
    EXPECT_EQ(gpu.processes.value().at(0).shared_bytes, 20 * kGibibyte);
    EXPECT_THAT(text_report(summary), testing::ContainsRegex("and 20.* GiB shared"));
}

TEST_F(Radeon, KfdGivesTheMemoryOfProcessesThatFdinfoHides) {
    allocate(60, 52156, 9 * kGibibyte);
    allocate(60, 777, kGibibyte);
    allocate(61, 52156, 0);
    const std::vector<MemoryUser> found = users();
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].who.pid, Pid{60});
    EXPECT_EQ(found[0].bytes, 9 * kGibibyte);
    EXPECT_EQ(found[0].shared_bytes, std::nullopt);
}

TEST_F(Radeon, KfdsMemoryIsFoundOnAGpuThatAProcessHadLongLeftAlone) {
    allocate(60, 52156, 0);
    start();
    poll_when_due(60'000, [](std::int64_t /*time*/) {});
    allocate(60, 52156, kGibibyte);
    poll_when_due(69'000, [](std::int64_t /*time*/) {});
    EXPECT_EQ(end_at(69'000).gpus.at(0).processes.value().at(0).bytes, kGibibyte);
}

TEST_F(Radeon, WhatKfdAndFdinfoBothCountIsCountedOnce) {
    allocate(50, 52156, 8 * kGibibyte);
    hold(9 << 20, 2048);
    EXPECT_EQ(users().at(0).bytes, 9 * kGibibyte);
}

TEST_F(Radeon, KfdsMemoryOnAnApuIsShared) {
    become_apu();
    allocate(50, 52156, 20 * kGibibyte);
    hold(4096, 2048);
    const MemoryUser user = users().at(0);
    EXPECT_EQ(user.bytes, 4 << 20);
    EXPECT_EQ(user.shared_bytes, 20 * kGibibyte);
}

TEST_F(Radeon, ThePartitionsOfOneGpuAddUpButAVirtualFunctionIsApart) {
    add_node(3, 11, 0xC501);
    add_node(4, 12, 0xC502);
    write("sys/bus/pci/devices/0000:c5:00.2/drm/card5/dev", "226:5");
    for (const int id : {52156, 11, 12}) {
        allocate(60, id, kGibibyte);
    }
    EXPECT_EQ(users().at(0).bytes, 2 * kGibibyte);
}

TEST_F(Radeon, TheSpareNodesOfAnInstinctAreNoGpus) {
    write("sys/devices/platform/amdgpu_xcp_0/uevent", "MODALIAS=platform:amdgpu_xcp_0");
    write("sys/class/drm/renderD129/dev", "226:129");
    std::filesystem::create_directory_symlink(root.path("sys/devices/platform/amdgpu_xcp_0"),
                                              root.path("sys/class/drm/renderD129/device"));
    EXPECT_EQ(find_gpus(root.path("")).size(), 1U);
}

TEST_F(Radeon, LoadBeyondTheEnginesTimeHasNoOwner) {
    set("gpu_busy_percent", 90);
    hold(0, 0);
    start();
    poll_when_due(2000, [this](std::int64_t time) { hold(0, 0, time * 3 / 10); });
    const Summary summary = end_at(2000);
    EXPECT_EQ(engine(summary, "gfx").work.busy, 600ms);
    const EngineSummary rest = engine(summary, "untracked");
    EXPECT_EQ(rest.work.busy, 1200ms);
    EXPECT_EQ(rest.polled, 2s);
    EXPECT_EQ(rest.clients.at(0).who.pid, std::nullopt);
}

TEST_F(Radeon, WithRocmOnItIsReadEvenWhileIdle) {
    write(std::string{kDevice} + "power/runtime_status", "active");
    set("gpu_busy_percent", 0);
    allocate(60, 52156, kGibibyte);
    start();
    poll_when_due(3000, [](std::int64_t /*time*/) {});
    set("gpu_busy_percent", 100);
    poll_when_due(4000, [](std::int64_t /*time*/) {});
    EXPECT_EQ(engine(end_at(4000), "untracked").work.busy, 1s);
}

TEST_F(Radeon, ABusyClientsFdinfoIsReadFourTimesASecondAtMost) {
    hold(0, 0);
    start();
    int readings = 0;
    for (std::int64_t time = 10; time <= 1000; time += 10) {
        hold(0, 0, time);
        for (const Note& note : poller.value().poll(at(time))) {
            readings += std::holds_alternative<ClientReading>(note) ? 1 : 0;
        }
    }
    EXPECT_THAT(readings, testing::AllOf(testing::Ge(1), testing::Le(4)));
}

class Npu : public PolledMachine {
protected:
    void set(const char* file, const std::string& text) {
        write(std::string{"sys/class/accel/accel0/device/"} + file, text);
    }
};

TEST_F(Npu, OfAmdIsShownLikeAGpu) {
    set("uevent", "DRIVER=amdxdna\nPCI_SLOT_NAME=0000:c6:00.1");
    const auto hold = [this](std::int64_t busy) {
        hold_card(50, 7,
                  fmt::format("drm-driver:\tamdxdna_accel_driver\ndrm-client-id:\t9\n"
                              "drm-engine-npu-amdxdna:\t{} ns\ndrm-total-memory:\t8192 KiB",
                              busy),
                  "/dev/accel/accel0");
    };
    hold(1000);
    start();
    hold(500'001'000);
    const Summary summary = finish(1000);
    EXPECT_EQ(summary.gpus.at(0).identity.driver, "amdxdna");
    EXPECT_EQ(summary.gpus.at(0).processes.value().at(0).bytes, 8 << 20);
    EXPECT_EQ(engine(summary, "npu-amdxdna").work.busy, 500ms);
    EXPECT_EQ(engine(summary, "npu-amdxdna").device, "0000:c6:00.1");
}

TEST_F(Npu, OfIntelCountsTheJobsThatItRanBetweenTwoNaps) {
    set("uevent", "DRIVER=intel_vpu\nPCI_SLOT_NAME=0000:00:0b.0");
    set("power/runtime_status", "suspended");
    set("npu_busy_time_us", "7000000");
    set("npu_memory_utilization", "68714496");
    start();
    set("npu_busy_time_us", "7350000");
    const Summary summary = finish(1000);
    EXPECT_EQ(engine(summary, "untracked").work.busy, 350ms);
    EXPECT_EQ(summary.gpus.at(0).sensors[Sensor::memory_used], 68714496);
    EXPECT_EQ(summary.gpus.at(0).asleep, std::nullopt);
}

TEST_F(Npu, OfAnUnknownDriverTakesNoRingsFromTheGpu) {
    set("uevent", "DRIVER=qaic\nPCI_SLOT_NAME=0000:21:00.0");
    EXPECT_FALSE(find_gpus(root.path("")).at(0).identity.may_own_rings);
}

class TracedLoad : public Story {
protected:
    TracedLoad() { timeline.push(GpuFound{"gpu"}); }

    void start_job(std::int64_t time) { tell(JobHandedOver{at(time), {1}, {"gpu", "gfx"}}); }
    void end_job(std::int64_t time) { tell(JobDone{at(time), {1}}); }
    void read_load(std::int64_t time, double percent) {
        timeline.advance(at(time));
        timeline.push(SensorReading{{at(time - 250), at(time)}, "gpu", Sensor::load, percent});
    }
};

TEST_F(TracedLoad, IsExplainedByAJobThatHasNotEndedYet) {
    start_job(0);
    for (const std::int64_t time : {250, 500, 750}) {
        read_load(time, 100);
    }
    end_job(875);
    read_load(1000, 50);
    EXPECT_EQ(end_at(1000).engines.size(), 1U);
}

TEST_F(TracedLoad, ThatScattersAroundTheJobsTimeAddsNothing) {
    for (std::int64_t time = 0; time < 5000; time += 250) {
        start_job(time);
        end_job(time + 125);
        read_load(time + 250, time % 500 == 0 ? 10 : 93);
    }
    EXPECT_EQ(end_at(5000).engines.size(), 1U);
}

TEST_F(TracedLoad, ThatComesLateIsAShareOfAllTheTimeThatWasMeasured) {
    for (std::int64_t time = 250; time <= 2000; time += 250) {
        read_load(time, time > 1500 ? 100 : 0);
    }
    timeline.advance(at(3000));
    timeline.push(PowerReading{{at(2000), at(3000)}, "gpu", PowerState::asleep});
    const EngineSummary rest = end_at(3000).engines.at(0);
    EXPECT_EQ(rest.work.busy, 500ms);
    EXPECT_EQ(rest.polled, 3s);
}

}  // namespace
}  // namespace ringside
