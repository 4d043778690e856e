#include "gpu/poll/fdinfo.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ringside {
namespace {

constexpr std::size_t kKeyLimit = 256;
// Large enough for years of nanoseconds, and small enough for sums of them.
constexpr std::int64_t kLargestCount = std::int64_t{1} << 60;
constexpr std::int64_t kLargestSize = std::int64_t{1} << 46;

struct Unit {
    std::string_view name;
    std::int64_t factor;
};

constexpr std::array kUnits{Unit{"", 1},          Unit{"ns", 1},       Unit{"Hz", 1},
                            Unit{"KHz", 1000},    Unit{"kHz", 1000},   Unit{"MHz", 1000000},
                            Unit{"KiB", 1 << 10}, Unit{"kB", 1 << 10}, Unit{"MiB", 1 << 20},
                            Unit{"GiB", 1 << 30}};

std::optional<std::int64_t> parse_quantity(std::string_view text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    const auto value = parse_number<std::int64_t>(digits);
    const auto* unit = std::ranges::find(kUnits, trim(text.substr(digits.size())), &Unit::name);
    if (!value || unit == kUnits.end() || *value > kLargestCount / unit->factor) {
        return std::nullopt;
    }
    return *value * unit->factor;
}

struct Region {
    std::optional<std::int64_t> resident;
    std::optional<std::int64_t> total;
};

using Regions = std::map<std::string, Region>;

// Where one prefix starts with another, the longer comes first.
void take_quantity(std::string_view key, std::int64_t value, Fdinfo& info, Regions& regions) {
    std::string name;
    const auto is = [&](std::string_view prefix) {
        name = key.substr(std::min(prefix.size(), key.size()));
        return key.starts_with(prefix) && !name.empty();
    };
    if (is("drm-engine-capacity-")) {
        info.engines[name].capacity = std::clamp<std::int64_t>(value, 1, kKeyLimit);
    } else if (is("drm-engine-")) {
        info.engines[name].nanoseconds = value;
    } else if (is("drm-cycles-")) {
        info.engines[name].cycles = value;
    } else if (is("drm-total-cycles-")) {
        info.engines[name].total_cycles = value;
    } else if (is("drm-maxfreq-")) {
        info.engines[name].highest_hertz = value;
    } else if (is("drm-resident-") || is("drm-memory-")) {
        regions[name].resident = std::min(value, kLargestSize);
    } else if (is("drm-total-")) {
        regions[name].total = std::min(value, kLargestSize);
    }
}

bool is_own_region(std::string_view name) {
    return name.starts_with("vram") || name.starts_with("local");
}

bool is_shared_region(std::string_view name) {
    return name == "gtt" || name.starts_with("system");
}

void sum_memory(const Regions& regions, Fdinfo& info) {
    const bool has_own = std::ranges::any_of(
        regions, [](const auto& region) { return is_own_region(region.first); });
    for (const auto& [name, region] : regions) {
        const std::int64_t bytes = region.resident.value_or(region.total.value_or(0));
        if (!has_own || is_own_region(name)) {
            info.memory_bytes = info.memory_bytes.value_or(0) + bytes;
        } else if (is_shared_region(name)) {
            info.shared_bytes = info.shared_bytes.value_or(0) + bytes;
        }
    }
}

}  // namespace

std::optional<Fdinfo> parse_fdinfo(std::string_view text) {
    Fdinfo info;
    Regions regions;
    for (const std::string_view line : split(text, '\n')) {
        const std::string_view key = trim(split_once(line, ':').first);
        const std::string_view value = trim(split_once(line, ':').second);
        if (key == "drm-driver") {
            info.driver = value;
        } else if (key == "drm-pdev") {
            info.device = value;
        } else if (key == "drm-client-id") {
            info.client = parse_number<std::uint64_t>(value);
        } else if (const auto quantity = parse_quantity(value);
                   quantity && info.engines.size() + regions.size() < kKeyLimit) {
            take_quantity(key, *quantity, info, regions);
        }
    }
    // One that cannot give a time would be taken for idle.
    std::erase_if(info.engines, [](const auto& entry) {
        const FdinfoEngine& engine = entry.second;
        return !engine.nanoseconds &&
               !(engine.cycles && (engine.total_cycles || engine.highest_hertz > 0));
    });
    sum_memory(regions, info);
    return info.driver.empty() ? std::nullopt : std::optional{std::move(info)};
}

}  // namespace ringside
