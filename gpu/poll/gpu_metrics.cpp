#include "gpu/poll/gpu_metrics.h"

#include <algorithm>
#include <array>
#include <limits>

namespace ringside {
namespace {

// Offsets in the kernel's gpu_metrics_vN_M structures. Zero is a field that is left alone.
struct MetricsLayout {
    std::uint8_t format;
    std::uint8_t first_revision;
    std::uint8_t last_revision;
    std::size_t activity;
    std::size_t temperature;
    std::size_t hotspot;
    std::size_t power;
    std::size_t clock;
    std::size_t throttlers = 0;  // Those whose bits mean the same on every chip.
    double activity_scale = 1;
    std::size_t residencies = 0;  // The first of kResidencies, 32 bits each.
};

// The activity of 2.0 to 2.3 is in percent on some chips and in hundredths on others.
constexpr std::array kMetricsLayouts{
    MetricsLayout{1, 0, 0, 28, 16, 18, 34, 54},
    MetricsLayout{1, 1, 2, 16, 4, 6, 22, 54},
    MetricsLayout{1, 3, 3, 16, 4, 6, 22, 54, 112},
    MetricsLayout{1, 4, 4, 12, 4, 4, 10, 240},
    MetricsLayout{1, 5, 5, 12, 4, 4, 10, 312},
    MetricsLayout{1, 6, 6, 12, 4, 4, 10, 264, 0, 1, 36},
    MetricsLayout{1, 7, 8, 12, 4, 4, 10, 296, 0, 1, 44},
    MetricsLayout{2, 0, 0, 0, 16, 0, 44, 80},
    MetricsLayout{2, 1, 1, 0, 4, 0, 40, 76},
    MetricsLayout{2, 2, 3, 0, 4, 0, 40, 76, 120},
    MetricsLayout{2, 4, 4, 28, 4, 0, 40, 76, 120, 0.01},
    MetricsLayout{3, 0, 0, 42, 4, 0, 112, 174},
};

// PROCHOT, the power limit, and the temperatures of the socket, the regulator and the memory.
constexpr std::array kResidencies{Throttle::hardware, Throttle::power, Throttle::thermal,
                                  Throttle::thermal, Throttle::thermal};

// Version 1.9 is a list of attributes. These are values of amdgpu_metrics_attr_id.
constexpr std::array<std::pair<std::uint64_t, Sensor>, 6> kMetricsAttributes{{
    {0, Sensor::temperature},
    {0, Sensor::hotspot_temperature},
    {3, Sensor::power},
    {4, Sensor::load},
    {33, Sensor::clock},
    {37, Sensor::memory_clock},
}};
constexpr std::uint64_t kFirstResidencyAttribute = 10;

// A field of all ones is one that the chip does not fill in.
template <class Value>
std::optional<Value> metric_at(Bytes metrics, std::size_t offset) {
    if (offset == 0 || offset + sizeof(Value) > metrics.size()) {
        return std::nullopt;
    }
    const auto value = load<Value>(metrics, offset);
    return value == std::numeric_limits<Value>::max() ? std::nullopt : std::optional{value};
}

Throttles throttles_of(std::uint64_t bits, std::optional<double> hotspot) {
    // RDNA 3 keeps the hotspot's bit set at any temperature. No chip's limit is below this one.
    constexpr std::uint64_t kHotspotBit = std::uint64_t{1} << 36U;
    constexpr double kLowestHotspotLimit = 80;
    if (hotspot && *hotspot < kLowestHotspotLimit) {
        bits &= ~kHotspotBit;
    }
    Throttles throttles;
    throttles[Throttle::power] = (bits & 0xFFFFU) != 0;
    throttles[Throttle::current] = (bits >> 16U & 0xFFFFU) != 0;
    throttles[Throttle::thermal] = (bits >> 32U & 0xFFFFFFU) != 0;
    throttles[Throttle::other] = bits >> 56U != 0;
    return throttles;
}

void add_residency(GpuMetrics& metrics, std::size_t position, std::optional<std::uint64_t> count) {
    if (count) {
        ThrottleCounts counts = metrics.throttle_counts.value_or(ThrottleCounts{});
        counts[kResidencies.at(position)] += *count;
        metrics.throttle_counts = counts;
    }
}

GpuMetrics read_structure(Bytes bytes, const MetricsLayout& layout) {
    const auto word = [bytes](std::size_t offset) {
        return metric_at<std::uint16_t>(bytes, offset);
    };
    // Format 1 is that of graphics cards, in degrees and watts. APUs have hundredths and
    // milliwatts.
    const bool is_apu = layout.format != 1;
    GpuMetrics metrics;
    metrics.offer(Sensor::load, word(layout.activity), layout.activity_scale);
    metrics.offer(Sensor::temperature, word(layout.temperature), is_apu ? 0.01 : 1);
    metrics.offer(Sensor::hotspot_temperature, word(layout.hotspot));
    metrics.offer(Sensor::clock, word(layout.clock));
    if (layout.format == 3) {
        metrics.offer(Sensor::power, metric_at<std::uint32_t>(bytes, layout.power), 0.001);
    } else {
        metrics.offer(Sensor::power, word(layout.power), is_apu ? 0.001 : 1);
    }
    if (const auto bits = metric_at<std::uint64_t>(bytes, layout.throttlers)) {
        metrics.throttles = throttles_of(*bits, metrics.values[Sensor::hotspot_temperature]);
    }
    for (std::size_t position = 0; layout.residencies != 0 && position < kResidencies.size();
         ++position) {
        add_residency(metrics, position,
                      metric_at<std::uint32_t>(bytes, layout.residencies + 4 * position));
    }
    return metrics;
}

std::optional<std::uint64_t> attribute_at(Bytes bytes, std::size_t offset, std::size_t width) {
    switch (width) {
        case 1:
            return metric_at<std::uint8_t>(bytes, offset);
        case 2:
            return metric_at<std::uint16_t>(bytes, offset);
        case 4:
            return metric_at<std::uint32_t>(bytes, offset);
        default:
            return metric_at<std::uint64_t>(bytes, offset);
    }
}

// After the header and their number, each attribute has 64 bits that give its id, its type and
// how many values follow, with no padding. Of several values, the first is taken.
GpuMetrics read_attributes(Bytes bytes) {
    constexpr std::uint64_t kTypes = 8;  // Unsigned and signed by turns, from 8 bits to 64.
    GpuMetrics metrics;
    for (std::size_t offset = 8; const auto code = metric_at<std::uint64_t>(bytes, offset);) {
        const std::uint64_t count = *code & 0x3FFU;
        const std::uint64_t id = *code >> 10U & 0x3FFU;
        const std::uint64_t type = *code >> 20U & 0xFU;
        if (type >= kTypes || count == 0) {
            break;
        }
        const std::size_t width = std::size_t{1} << type / 2;
        const auto value = attribute_at(bytes, offset + sizeof *code, width);
        for (const auto& [known, sensor] : kMetricsAttributes) {
            metrics.offer(sensor, id == known ? value : std::nullopt);
        }
        if (id >= kFirstResidencyAttribute && id < kFirstResidencyAttribute + kResidencies.size()) {
            add_residency(metrics, id - kFirstResidencyAttribute, value);
        }
        offset += sizeof *code + width * count;
    }
    return metrics;
}

}  // namespace

std::optional<GpuMetrics> parse_gpu_metrics(Bytes file) {
    ByteReader header{file};
    const auto size = header.read<std::uint16_t>();
    const auto format = header.read<std::uint8_t>();
    const auto revision = header.read<std::uint8_t>();
    if (size > file.size()) {
        return std::nullopt;
    }
    if (format == 1 && revision == 9) {
        return read_attributes(file.first(size));
    }
    const auto* layout = std::ranges::find_if(kMetricsLayouts, [=](const MetricsLayout& known) {
        return known.format == format && revision >= known.first_revision &&
               revision <= known.last_revision;
    });
    if (layout == kMetricsLayouts.end()) {
        return std::nullopt;
    }
    return read_structure(file.first(size), *layout);
}

}  // namespace ringside
