#include "sources/sensors/cpu_places.h"

#include <algorithm>
#include <map>

#include "base/cpu_list.h"
#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

std::string folder_of_cpu(const std::string& root, CpuId cpu) {
    return fmt::format("{}/sys/devices/system/cpu/cpu{}", root, number(cpu));
}

std::vector<CpuId> cpus_listed_in(const std::string& path) {
    return parse_cpu_list(read_line(path)).value_or(std::vector<CpuId>{});
}

// Those that have under four fifths of the highest value. A favoured core of the same kind is only
// a few percent faster than the rest.
std::vector<CpuId> cpus_low_in(const std::string& root, std::span<const CpuId> cpus,
                               const char* file) {
    std::map<CpuId, long> values;
    long highest = 0;
    for (const CpuId cpu : cpus) {
        values[cpu] = read_number(folder_of_cpu(root, cpu) + file).value_or(0);
        highest = std::max(highest, values[cpu]);
    }
    std::vector<CpuId> low;
    for (const auto& [cpu, value] : values) {
        if (value > 0 && 5 * value < 4 * highest) {
            low.push_back(cpu);
        }
    }
    return low;
}

// Intel's have a PMU of their own, Arm's a lower capacity, and AMD's compact ones a lower top
// clock.
std::vector<CpuId> efficiency_cores(const std::string& root, std::span<const CpuId> cpus) {
    std::vector<CpuId> found = cpus_listed_in(root + "/sys/devices/cpu_atom/cpus");
    std::ranges::copy(cpus_listed_in(root + "/sys/devices/cpu_lowpower/cpus"),
                      std::back_inserter(found));
    for (const char* file : {"/cpu_capacity", "/cpufreq/cpuinfo_max_freq"}) {
        found = found.empty() ? cpus_low_in(root, cpus, file) : found;
    }
    return found;
}

}  // namespace

std::vector<CpuPlaced> read_cpu_places(const std::string& root, std::span<const CpuId> cpus) {
    const std::vector<CpuId> efficient = efficiency_cores(root, cpus);
    std::vector<CpuPlaced> places;
    for (const CpuId cpu : cpus) {
        const std::string folder = folder_of_cpu(root, cpu);
        CpuPlaced& place = places.emplace_back(CpuPlaced{cpu});
        for (const std::string& node : entries_of(folder, "node")) {
            place.node = parse_number<int>(node.substr(4)).value_or(0);
        }
        for (const std::string& level : entries_of(folder + "/cache", "index")) {
            const auto sharers =
                cpus_listed_in(fmt::format("{}/cache/{}/shared_cpu_list", folder, level));
            place.cache = sharers.empty() ? place.cache : sharers.front();
        }
        if (!efficient.empty()) {
            place.kind = std::ranges::count(efficient, cpu) != 0 ? CoreKind::efficiency
                                                                 : CoreKind::performance;
        }
    }
    return places;
}

}  // namespace ringside
