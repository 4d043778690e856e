#include "sources/sensors/gauges.h"

#include <algorithm>
#include <memory>
#include <set>

#include "base/system/kept_file.h"
#include "perf/records/pmu.h"

namespace ringside {
namespace {

using Paths = std::vector<std::string>;
using SensorFiles = std::shared_ptr<std::vector<KeptFile>>;

// The paths of a folder's entries.
Paths paths_in(const std::string& folder, std::string_view prefix) {
    Paths paths = entries_of(folder, prefix);
    for (std::string& path : paths) {
        path.insert(0, folder + "/");
    }
    return paths;
}

// Null if none can be read.
SensorFiles open_sensor_files(const Paths& paths) {
    auto files = std::make_shared<std::vector<KeptFile>>();
    for (const std::string& path : paths) {
        if (KeptFile file{path}; file.number()) {
            files->push_back(std::move(file));
        }
    }
    return files->empty() ? nullptr : files;
}

std::optional<std::int64_t> highest_in(const SensorFiles& files) {
    std::optional<std::int64_t> highest;
    for (KeptFile& file : *files) {
        highest = std::max(highest, file.number());
    }
    return highest;
}

std::optional<std::int64_t> sum_in(const SensorFiles& files) {
    std::int64_t sum = 0;
    for (KeptFile& file : *files) {
        const std::optional<std::int64_t> value = file.number();
        if (!value) {
            return std::nullopt;
        }
        sum += *value;
    }
    return sum;
}

Gauge gauge_of(std::optional<std::int64_t> (*read)(const SensorFiles&), const SensorFiles& files,
               double scale) {
    return [=](Duration /*passed*/) {
        const std::optional<std::int64_t> value = read(files);
        return value ? std::optional{static_cast<double>(*value) * scale} : std::nullopt;
    };
}

// The inputs of a hwmon device, such as temp1_input, whose labels start with `label`.
Paths inputs_labelled(const std::string& device, std::string_view kind, std::string_view label) {
    Paths inputs;
    for (const std::string& path : paths_in(device, kind)) {
        if (path.ends_with("_label") && read_line(path).starts_with(label)) {
            inputs.push_back(path.substr(0, path.rfind('_')) + "_input");
        }
    }
    return inputs;
}

// Some of AMD's CPUs add an offset to Tctl, and then have the true one as Tdie.
Paths cpu_temperatures_of(const std::string& device) {
    const std::string name = read_line(device + "/name");
    if (name == "coretemp") {
        const Paths packages = inputs_labelled(device, "temp", "Package id");
        return packages.empty() ? inputs_labelled(device, "temp", "Core") : packages;
    }
    if (!is_listed(name, "k10temp zenpower")) {
        return {};
    }
    const Paths dies = inputs_labelled(device, "temp", "Tdie");
    return dies.empty() ? Paths{device + "/temp1_input"} : dies;
}

// Arm's device trees name their zones freely: cpu-thermal, cpu0-thermal, bigcore0-thermal.
Paths cpu_thermal_zones(const std::string& root) {
    Paths zones;
    for (const std::string& zone : paths_in(root + "/sys/class/thermal", "thermal_zone")) {
        const std::string type = lower_case(read_line(zone + "/type"));
        if (type.starts_with("cpu") || type.contains("core") || type == "x86_pkg_temp") {
            zones.push_back(zone + "/temp");
        }
    }
    return zones;
}

// A counter of microjoules, which starts again from zero at `range`.
struct EnergyZone {
    KeptFile file;
    std::int64_t range;
    std::optional<std::int64_t> before{};

    std::optional<std::int64_t> advance() {
        const std::optional<std::int64_t> now = file.number();
        const std::optional<std::int64_t> last = std::exchange(before, now);
        if (!now || !last) {
            return std::nullopt;
        }
        return *now - *last + (*now < *last ? range : 0);
    }
};

// Each counter's `advance` gives its growth, and one of that is `joules`.
Gauge power_from(const auto& counters, double joules) {
    return [=](Duration passed) -> std::optional<double> {
        std::int64_t sum = 0;
        bool is_whole = passed > 0ns;
        for (auto& counter : *counters) {
            const std::optional<std::int64_t> growth = counter.advance();
            sum += growth.value_or(0);
            is_whole = is_whole && growth;
        }
        return is_whole ? std::optional{static_cast<double>(sum) * joules / seconds_of(passed)}
                        : std::nullopt;
    };
}

// AMD's CPUs have these under Intel's name too. The zones of intel-rapl-mmio are the same again.
Result<Gauge> find_package_zones(const std::string& root) {
    const auto zones = std::make_shared<std::vector<EnergyZone>>();
    for (const std::string& zone : paths_in(root + "/sys/class/powercap", "intel-rapl:")) {
        if (!read_line(zone + "/name").starts_with("package-")) {
            continue;
        }
        KeptFile file{zone + "/energy_uj"};
        if (!file.number()) {
            return fail("only root may read the CPU's energy; use sudo or --elevate");
        }
        zones->push_back({std::move(file), read_number(zone + "/max_energy_range_uj").value_or(0)});
    }
    if (zones->empty()) {
        return fail("this machine does not measure its CPU's power");
    }
    return power_from(zones, 1e-6);
}

Result<Gauge> find_package_counters(const std::string& root, Rights& rights) {
    const std::optional<Pmu> pmu = Pmu::find(root, "power");
    if (!pmu || pmu->cpus().empty()) {
        return fail("there is no such PMU");
    }
    const auto counters = std::make_shared<std::vector<PmuCounter>>();
    for (const CpuId cpu : pmu->cpus()) {
        counters->push_back(TRY(PmuCounter::open(*pmu, "energy-pkg", rights, cpu)));
    }
    return power_from(counters, pmu->scale_of("energy-pkg"));
}

// One of each package's CPUs stands for it.
Paths throttle_counters(const std::string& root) {
    Paths counters;
    std::set<std::string> packages;
    for (const std::string& cpu : paths_in(root + "/sys/devices/system/cpu", "cpu")) {
        const std::string prefix = cpu + "/thermal_throttle/package_throttle_";
        if (exists(prefix + "count") &&
            packages.insert(read_line(cpu + "/topology/physical_package_id")).second) {
            counters.push_back(prefix + "count");
            counters.push_back(prefix + "total_time_ms");
        }
    }
    return counters;
}

// In microwatts. Some drivers give a drain as negative.
std::optional<double> drain_of(const std::string& battery) {
    if (read_line(battery + "/status") != "Discharging") {
        return exists(battery + "/status") ? std::optional{0.0} : std::nullopt;
    }
    if (const auto power = read_number(battery + "/power_now")) {
        return std::abs(static_cast<double>(*power));
    }
    const auto current = read_number(battery + "/current_now");
    const auto voltage = read_number(battery + "/voltage_now");
    if (!current || !voltage) {
        return std::nullopt;
    }
    return std::abs(static_cast<double>(*current) * static_cast<double>(*voltage)) * 1e-6;
}

}  // namespace

Result<Gauge> find_cpu_clock(const std::string& root) {
    Paths clocks = paths_in(root + "/sys/devices/system/cpu/cpufreq", "policy");
    for (std::string& policy : clocks) {
        policy += "/scaling_cur_freq";
    }
    if (const SensorFiles files = open_sensor_files(clocks)) {
        return gauge_of(highest_in, files, 1e-3);
    }
    return fail("no cpufreq driver is loaded, as in most virtual machines");
}

Result<Gauge> find_cpu_temperature(const std::string& root) {
    Paths inputs;
    for (const std::string& device : paths_in(root + "/sys/class/hwmon", "hwmon")) {
        std::ranges::move(cpu_temperatures_of(device), std::back_inserter(inputs));
    }
    if (const SensorFiles files =
            open_sensor_files(inputs.empty() ? cpu_thermal_zones(root) : inputs)) {
        return gauge_of(highest_in, files, 1e-3);
    }
    return fail("no sensor of the CPU can be read; on a PC, load coretemp or k10temp");
}

Result<Gauge> find_cpu_power(const std::string& root, Rights& rights) {
    Result<Gauge> zones = find_package_zones(root);
    if (zones) {
        return zones;
    }
    if (Result<Gauge> counters = find_package_counters(root, rights)) {
        return counters;
    }
    Paths inputs;  // Arm's servers have these.
    for (const std::string& device : paths_in(root + "/sys/class/hwmon", "hwmon")) {
        std::ranges::move(inputs_labelled(device, "power", "CPU power"),
                          std::back_inserter(inputs));
    }
    const SensorFiles files = open_sensor_files(inputs);
    return files ? gauge_of(sum_in, files, 1e-6) : zones;
}

Result<Gauge> find_cpu_throttling(const std::string& root) {
    if (const SensorFiles counters = open_sensor_files(throttle_counters(root))) {
        return [counters, before = std::optional<std::int64_t>{}](Duration /*passed*/) mutable {
            const std::optional<std::int64_t> now = sum_in(counters);
            const std::optional<std::int64_t> last = std::exchange(before, now);
            return now && last ? std::optional{*now > *last ? 100.0 : 0.0} : std::nullopt;
        };
    }
    // ACPI's "Processor" devices are left out: they stay at zero while the hardware throttles.
    Paths states;
    for (const std::string& device : paths_in(root + "/sys/class/thermal", "cooling_device")) {
        if (read_line(device + "/type").contains("cpufreq")) {
            states.push_back(device + "/cur_state");
        }
    }
    if (const SensorFiles files = open_sensor_files(states)) {
        return [files](Duration /*passed*/) {
            const std::optional<std::int64_t> state = highest_in(files);
            return state ? std::optional{*state > 0 ? 100.0 : 0.0} : std::nullopt;
        };
    }
    return fail("this CPU does not tell when it is throttled; watch its clock");
}

// Those of the scope "Device" are in mice and gamepads.
Result<Gauge> find_battery(const std::string& root) {
    Paths batteries = paths_in(root + "/sys/class/power_supply", "");
    std::erase_if(batteries, [](const std::string& supply) {
        return read_line(supply + "/type") != "Battery" || read_line(supply + "/scope") == "Device";
    });
    if (batteries.empty()) {
        return fail("there is no battery");
    }
    return [batteries](Duration /*passed*/) -> std::optional<double> {
        double sum = 0;
        for (const std::string& battery : batteries) {
            const std::optional<double> drain = drain_of(battery);
            if (!drain) {
                return std::nullopt;
            }
            sum += *drain * 1e-6;
        }
        return sum;
    };
}

}  // namespace ringside
