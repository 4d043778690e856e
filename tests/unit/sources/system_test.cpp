// The machine's sensors, memory and pressure, from trees that are laid out as the drivers do it.
#include <sys/syscall.h>

#include "sources/sensors/cpu_places.h"
#include "sources/sensors/system_watch.h"
#include "sources/stacks/sleep_habits.h"
#include "sources/stacks/system_call.h"
#include "sources/waits/memory_watch.h"
#include "tests/support/polled_machine.h"

namespace ringside {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

class MachineSensors : public PolledMachine {
protected:
    static constexpr const char* kCpus = "sys/devices/system/cpu/";

    void write_all_in(const std::string& folder, const std::map<std::string, std::string>& files) {
        for (const auto& [name, text] : files) {
            write(fmt::format("{}/{}", folder, name), text);
        }
    }
    void write_for_cpu(int cpu, const std::string& file, const std::string& text) {
        write(fmt::format("{}cpu{}/{}", kCpus, cpu, file), text);
    }

    // Of two seconds, with `change` made just after the start.
    SystemSummary watch(const std::function<void()>& change = [] {}) {
        SystemWatch system{root.path(""), {CpuId{0}, CpuId{1}}, counters};
        take(system.start(at(0)));
        change();
        timeline.advance(at(2000));
        take(system.poll(at(2000), true));
        return end_at(2000).system;
    }

    std::vector<CoreKind> kinds_of_four_cpus() {
        const std::array cpus{CpuId{0}, CpuId{1}, CpuId{2}, CpuId{3}};
        std::vector<CoreKind> kinds;
        for (const CpuPlaced& place : read_cpu_places(root.path(""), cpus)) {
            kinds.push_back(place.kind);
        }
        return kinds;
    }

    PipedCounters counters;
};

TEST_F(MachineSensors, AnIntelLaptopHasThemAll) {
    write(std::string{kCpus} + "cpufreq/policy0/scaling_cur_freq", "400000");
    write(std::string{kCpus} + "cpufreq/policy1/scaling_cur_freq", "4187301");
    write_for_cpu(0, "cpufreq/scaling_governor", "powersave");
    write_for_cpu(0, "cpufreq/energy_performance_preference", "balance_power");
    write("sys/firmware/acpi/platform_profile", "low-power");
    write_all_in("sys/class/hwmon/hwmon1", {{"name", "nvme"}, {"temp1_input", "99850"}});
    write_all_in("sys/class/hwmon/hwmon4", {{"name", "coretemp"},
                                            {"temp1_label", "Package id 0"},
                                            {"temp1_input", "87000"},
                                            {"temp2_label", "Core 0"},
                                            {"temp2_input", "80000"}});
    const std::string package = "sys/class/powercap/intel-rapl:0";
    for (const std::string& zone : {package, std::string{"sys/class/powercap/intel-rapl-mmio:0"}}) {
        write_all_in(zone, {{"name", "package-0"},
                            {"energy_uj", "262133328850"},
                            {"max_energy_range_uj", "262143328850"}});
    }
    write_all_in(package + ":0", {{"name", "core"}, {"energy_uj", "5"}});
    write_for_cpu(0, "thermal_throttle/package_throttle_count", "7");
    write_all_in("sys/class/power_supply/BAT0",
                 {{"type", "Battery"}, {"status", "Discharging"}, {"power_now", "23450000"}});
    write_all_in("sys/class/power_supply/hidpp_battery_0",
                 {{"type", "Battery"}, {"scope", "Device"}, {"status", "Discharging"}});
    write("proc/meminfo",
          "MemTotal:       16000000 kB\nMemFree:         1000000 kB\nMemAvailable:   10000000 kB\n"
          "SwapCached:            0 kB\nSwapTotal:       2000000 kB\nSwapFree:        1500000 kB");

    const SystemSummary system = watch([&] {
        write(package + "/energy_uj", "46000000");  // It has wrapped, after 10 J.
        write_for_cpu(0, "thermal_throttle/package_throttle_count", "9");
    });
    EXPECT_THAT(system.sensors[SystemSensor::cpu_clock], Optional(DoubleNear(4187.3, 0.01)));
    EXPECT_EQ(system.sensors[SystemSensor::cpu_temperature], 87);
    EXPECT_THAT(system.sensors[SystemSensor::cpu_power], Optional(DoubleNear(28, 1e-6)));
    EXPECT_EQ(system.sensors[SystemSensor::cpu_throttled], 100);
    EXPECT_THAT(system.sensors[SystemSensor::battery], Optional(DoubleNear(23.45, 1e-6)));
    EXPECT_EQ(system.sensors[SystemSensor::memory_used], 6'000'000.0 * 1024);
    EXPECT_EQ(system.sensors[SystemSensor::swap_used], 500'000.0 * 1024);
    EXPECT_THAT(system.settings.values, ElementsAre("powersave", "low-power"));
}

TEST_F(MachineSensors, AmdsOffsetIsLeftOutAndItsThrottlingIsUnknown) {
    write_all_in("sys/class/hwmon/hwmon2", {{"name", "k10temp"},
                                            {"temp1_label", "Tctl"},
                                            {"temp1_input", "81250"},
                                            {"temp2_label", "Tdie"},
                                            {"temp2_input", "54250"}});
    write_all_in("sys/class/thermal/cooling_device0", {{"type", "Processor"}, {"cur_state", "0"}});
    write_all_in("sys/class/power_supply/BAT1", {{"type", "Battery"},
                                                 {"status", "Discharging"},
                                                 {"current_now", "-2000000"},
                                                 {"voltage_now", "7700000"}});
    const SystemSummary system = watch();
    EXPECT_EQ(system.sensors[SystemSensor::cpu_temperature], 54.25);
    EXPECT_THAT(system.sensors[SystemSensor::battery], Optional(DoubleNear(15.4, 1e-6)));
    EXPECT_EQ(system.sensors[SystemSensor::cpu_throttled], std::nullopt);
    EXPECT_THAT(system.missing[SystemSensor::cpu_throttled], HasSubstr("does not tell"));
}

TEST_F(MachineSensors, AnArmBoardHasZonesAndCoolingDevices) {
    write_all_in("sys/class/thermal/thermal_zone0", {{"type", "gpu-thermal"}, {"temp", "70000"}});
    write_all_in("sys/class/thermal/thermal_zone1",
                 {{"type", "bigcore0-thermal"}, {"temp", "61000"}});
    write_all_in("sys/class/thermal/cooling_device1",
                 {{"type", "cpufreq-cpu4"}, {"cur_state", "2"}});
    write_all_in(
        "sys/class/hwmon/hwmon0",
        {{"name", "apm_xgene"}, {"power1_label", "CPU power"}, {"power1_input", "41500000"}});
    const SystemSummary system = watch();
    EXPECT_EQ(system.sensors[SystemSensor::cpu_temperature], 61);
    EXPECT_EQ(system.sensors[SystemSensor::cpu_throttled], 100);
    EXPECT_THAT(system.sensors[SystemSensor::cpu_power], Optional(DoubleNear(41.5, 1e-6)));
}

TEST_F(MachineSensors, WhereTheZonesCannotBeReadEachPackagesCounterIs) {
    write("sys/class/powercap/intel-rapl:0/name", "package-0");
    write_all_in("sys/bus/event_source/devices/power",
                 {{"type", "12"},
                  {"cpumask", "0,1"},
                  {"format/event", "config:0-7"},
                  {"events/energy-pkg", "event=0x02"},
                  {"events/energy-pkg.scale", "2.3283064365386962890625e-10"}});
    counters.steps[{12, 2}] = std::int64_t{50} << 32;
    EXPECT_THAT(watch().sensors[SystemSensor::cpu_power], Optional(DoubleNear(50, 1e-6)));
}

TEST_F(MachineSensors, EachThatIsMissingOrFailsHasItsReason) {
    write("sys/class/powercap/intel-rapl:0/name", "package-0");
    write(std::string{kCpus} + "cpufreq/policy0/scaling_cur_freq", "400000");
    const SystemSummary system =
        watch([&] { write(std::string{kCpus} + "cpufreq/policy0/scaling_cur_freq", "<unknown>"); });
    for (const SystemSensor sensor : kEvery<SystemSensor>) {
        EXPECT_EQ(system.sensors[sensor], std::nullopt) << kSystemSensors[sensor].key;
        EXPECT_NE(system.missing[sensor], "") << kSystemSensors[sensor].key;
    }
    EXPECT_THAT(system.missing[SystemSensor::cpu_power], HasSubstr("use sudo"));
    EXPECT_THAT(system.missing[SystemSensor::cpu_clock], HasSubstr("no reading"));
}

TEST_F(MachineSensors, KindsOfCoreAreToldApartButAFavouredCoreIsNoKind) {
    using enum CoreKind;
    const auto set_all = [this](const char* file, const std::array<const char*, 4>& values) {
        for (int cpu = 0; const char* value : values) {
            write_for_cpu(cpu++, file, value);
        }
    };
    set_all("cpufreq/cpuinfo_max_freq", {"5800000", "5500000", "5500000", "5400000"});
    EXPECT_THAT(kinds_of_four_cpus(), testing::Each(uniform));
    set_all("cpufreq/cpuinfo_max_freq", {"5100000", "3300000", "5100000", "3300000"});
    EXPECT_THAT(kinds_of_four_cpus(),
                ElementsAre(performance, efficiency, performance, efficiency));
    set_all("cpu_capacity", {"414", "414", "1024", "1024"});
    EXPECT_THAT(kinds_of_four_cpus(),
                ElementsAre(efficiency, efficiency, performance, performance));
    write("sys/devices/cpu_atom/cpus", "3");
    EXPECT_THAT(kinds_of_four_cpus(),
                ElementsAre(performance, performance, performance, efficiency));
}

// As on a two-die Ryzen, a core's second thread comes after all the first ones.
TEST_F(MachineSensors, TheHeatMapKeepsTheCpusOfOneCacheTogether) {
    std::vector<CpuId> cpus;
    for (int cpu = 0; cpu < 32; ++cpu) {
        write_for_cpu(cpu, "cache/index0/shared_cpu_list", std::to_string(cpu));
        write_for_cpu(cpu, "cache/index3/shared_cpu_list",
                      cpu % 16 < 8 ? "0-7,16-23" : "8-15,24-31");
        write_for_cpu(cpu, "node0/cpulist", "0-31");
        timeline.push(CpuListed{cpus.emplace_back(CpuId{cpu})});
    }
    for (const CpuPlaced& place : read_cpu_places(root.path(""), cpus)) {
        timeline.push(place);
    }
    end_at(1000);
    const View view = ViewBuilder{ViewRange::whole}.build(timeline.model());
    ASSERT_EQ(view.heat.size(), 32U);
    EXPECT_EQ(view.heat[8].label, "cpu 16");
    EXPECT_EQ(view.heat[16].label, "cpu 8");
}

class MachineMemory : public MachineSensors {
protected:
    static constexpr const char* kPod = "sys/fs/cgroup/lxc.payload.web";

    MachineMemory() {
        write("proc/self/mountinfo", "30 22 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw");
        introduce(100, "redis");
        timeline.push(CgroupSeen{at(0), Pid{100}, Hierarchy::unified, "/lxc.payload.web/db"});
        switch_at(0, 0, 100);
        write("proc/100/cgroup", "0::/lxc.payload.web/db");
        write("proc/100/statm", "9000 2560 300 10 0 2000 0");
    }

    void set_pressure(int microseconds) {
        const std::string text =
            fmt::format("some avg10=1.00 avg60=0.50 avg300=0.10 total={}\nfull avg10=0.00 total=1",
                        microseconds);
        write(std::string{kPod} + "/io.pressure", text);
        write("proc/pressure/cpu", text);
    }
};

TEST_F(MachineMemory, TheNearestLimitIsTheOneWithLeastRoom) {
    write_all_in(kPod,
                 {{"memory.max", "1000000"}, {"memory.high", "max"}, {"memory.current", "990000"}});
    write_all_in(std::string{kPod} + "/db",
                 {{"memory.max", "max"}, {"memory.high", "500000"}, {"memory.current", "100000"}});
    take(MemoryWatch{root.path("")}.start(at(0)));
    const MemoryLimit limit = timeline.model().memory.limit_of(Pid{100}).value();
    EXPECT_EQ(std::tie(limit.cgroup, limit.bytes), std::tuple("/lxc.payload.web", 1000000));
}

TEST_F(MachineMemory, ALimitThatIsFarOffIsNotGivenAsTheOneThatWasReached) {
    write_all_in(kPod, {{"memory.max", "1000000"}, {"memory.current", "90000"}});
    take(MemoryWatch{root.path("")}.start(at(0)));
    const MemoryLimit limit = timeline.model().memory.limit_of(Pid{100}).value();
    EXPECT_EQ(std::tie(limit.cgroup, limit.bytes), std::tuple("/lxc.payload.web", std::nullopt));
}

TEST_F(MachineMemory, AContainerHasItsMemoryAndThePressureOfItsWholeCgroup) {
    MemoryWatch memory{root.path("")};
    set_pressure(7'000'000);
    take(memory.start(at(0)));
    set_pressure(7'500'000);
    timeline.advance(at(2000));
    take(memory.poll(at(2000), true));
    const Summary summary = end_at(2000);
    const OffCpuSummary web = summary.domains.at(0).off_cpu.value();
    EXPECT_EQ(web.memory_bytes, 2560 * sysconf(_SC_PAGESIZE));
    EXPECT_EQ(web.pressure[Resource::io].value().share(), 0.25);
    EXPECT_FALSE(web.pressure[Resource::cpu]);
    EXPECT_EQ(summary.system.pressure[Resource::cpu].value().share(), 0.25);
}

TEST(SystemCalls, ADescriptorTellsAFileFromASocket) {
    const Sandbox thread;
    thread.write("fd/0", "");
    std::filesystem::create_symlink("socket:[123]", thread.path("fd/3"));
    std::filesystem::create_symlink("/data/dump.rdb (deleted)", thread.path("fd/4"));
    const auto wait_for = [&](long number, int descriptor, bool is_32_bit = false) {
        const auto call = parse_system_call(
            fmt::format("{} {:#x} 0x7ffc 0x1 0x0 0x0 0x0 0x7ffc10 0x7f20\n", number, descriptor));
        const Wait wait = wait_in(call.value(), is_32_bit, thread.path(""));
        return std::pair{wait.kind, wait.file};
    };
    using Found = std::pair<WaitKind, std::string>;
    EXPECT_EQ(wait_for(SYS_read, 3), Found(WaitKind::socket, ""));
    EXPECT_EQ(wait_for(SYS_fdatasync, 4), Found(WaitKind::fsync, "/data/dump.rdb"));
    EXPECT_EQ(wait_for(SYS_futex, 4), Found(WaitKind::lock, ""));
    EXPECT_EQ(wait_for(3, 4, true), Found(WaitKind::read, "/data/dump.rdb"));
    EXPECT_EQ(wait_for(SYS_pselect6, 4), Found(WaitKind::poll, ""));
    EXPECT_EQ(wait_for(SYS_pselect6, 0), Found(WaitKind::timer, ""));
    thread.write("wchan", "hrtimer_nanosleep");
    thread.write("stat", "7 (a) D b) S 1 7");
    EXPECT_EQ(wait_for(SYS_nanosleep, 0), Found(WaitKind::timer, ""));
    thread.write("stat", "7 (game) D 1 7");
    EXPECT_EQ(wait_for(SYS_nanosleep, 0), Found(WaitKind::frozen, ""));
    EXPECT_EQ(parse_system_call("running\n"), std::nullopt);
    EXPECT_EQ(parse_system_call("-1 0x7ffc10 0x7f20\n").value().stack_pointer, 0x7ffc10U);
}

TEST(SleepHabits, APacingSleepIsLeftAloneUntilItIsLongerThanUsual) {
    SleepHabits habits;
    const SleepSite pacing{Tid{1}, 0x100, 0x200};
    for (std::int64_t frame = 0; frame < 20; ++frame) {
        habits.note(pacing, at(16 * frame), at(16 * frame + 16));
    }
    EXPECT_FALSE(habits.is_unusual(pacing, at(320), at(335)));
    EXPECT_TRUE(habits.is_unusual(pacing, at(320), at(350)));
    EXPECT_TRUE(habits.is_unusual({Tid{1}, 0x80, 0x200}, at(320), at(325)));
}

}  // namespace
}  // namespace ringside
