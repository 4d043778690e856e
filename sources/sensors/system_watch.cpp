#include "sources/sensors/system_watch.h"

#include <map>

#include "base/system/files.h"
#include "base/text.h"
#include "sources/sensors/cpu_places.h"

namespace ringside {
namespace {

constexpr Duration kSystemPeriod = 500ms;
constexpr Duration kSlowSystemPeriod = 1s;
constexpr Duration kSettingsPeriod = 2s;

}  // namespace

void SystemWatch::read_gauge(Polled& polled, Timestamp now, Notes& notes) {
    const Interval interval{std::exchange(polled.read, now), now};
    if (const std::optional<double> value = polled.gauge(interval.length())) {
        notes.emplace_back(SystemReading{interval, polled.sensor, *value});
    } else {
        notes.emplace_back(SensorMissing{polled.sensor, "its driver gave no reading"});
    }
}

// Caches count as free, as in `free`'s "available".
void SystemWatch::read_memory(Timestamp now, Notes& notes) {
    const Interval interval{std::exchange(memory_read_, now), now};
    const std::string text = meminfo_.text();
    std::map<std::string_view, double> bytes;
    for (const std::string_view line : split(text, '\n')) {
        const auto [key, rest] = split_once(line, ':');
        if (key.starts_with("Mem") || key.starts_with("Swap")) {
            bytes[key] = 1024 * parse_decimal(split_once(trim(rest), ' ').first).value_or(0);
        }
    }
    const auto tell = [&](SystemSensor sensor, std::string_view whole, std::string_view unused) {
        if (bytes.contains(whole) && (unused.empty() || bytes.contains(unused))) {
            notes.emplace_back(SystemReading{interval, sensor, bytes[whole] - bytes[unused]});
        } else {
            notes.emplace_back(SensorMissing{sensor, "/proc/meminfo does not have it"});
        }
    };
    tell(SystemSensor::memory_total, "MemTotal", "");
    tell(SystemSensor::memory_used, "MemTotal", "MemAvailable");
    tell(SystemSensor::swap_used, "SwapTotal", "SwapFree");
}

void SystemWatch::read_settings(Notes& notes) {
    const std::string policy =
        fmt::format("{}/sys/devices/system/cpu/cpu{}/cpufreq/", root_, number(cpus_.front()));
    EnumArray<Setting, std::string> settings;
    settings[Setting::governor] = read_line(policy + "scaling_governor");
    // Where the firmware has no profile, the desktops' switch sets the CPU's preference alone.
    for (const std::string& path : {policy + "energy_performance_preference",
                                    root_ + "/sys/firmware/acpi/platform_profile"}) {
        if (std::string profile = read_line(path); !profile.empty()) {
            settings[Setting::power_profile] = std::move(profile);
        }
    }
    for (const Setting setting : kEvery<Setting>) {
        if (settings[setting] != settings_[setting]) {
            notes.emplace_back(SettingFound{setting, settings[setting]});
        }
    }
    settings_ = settings;
}

Notes SystemWatch::start(Timestamp now) {
    Notes notes;
    const auto watch = [&](SystemSensor sensor, Result<Gauge> gauge, Duration period) {
        if (gauge) {
            gauges_.push_back({sensor, std::move(*gauge), period, now});
            gauges_.back().gauge(0ns);  // A counter's first reading is the base of the next.
        } else {
            notes.emplace_back(SensorMissing{sensor, gauge.error().message});
        }
    };
    watch(SystemSensor::cpu_clock, find_cpu_clock(root_), kSystemPeriod);
    watch(SystemSensor::cpu_temperature, find_cpu_temperature(root_), kSlowSystemPeriod);
    watch(SystemSensor::cpu_power, find_cpu_power(root_, rights_), kSlowSystemPeriod);
    watch(SystemSensor::cpu_throttled, find_cpu_throttling(root_), kSystemPeriod);
    watch(SystemSensor::battery, find_battery(root_), kSlowSystemPeriod);
    std::ranges::copy(read_cpu_places(root_, cpus_), std::back_inserter(notes));
    read_settings(notes);
    memory_read_ = now;
    due_ = now + kSystemPeriod;
    return notes;
}

Notes SystemWatch::poll(Timestamp now, bool is_last) {
    Notes notes;
    for (Polled& polled : gauges_) {
        // Energy counters move in steps of a millisecond, too coarse for a last short stretch.
        if (is_last && now - polled.read > kSystemPeriod / 10) {
            polled.pacer.make_due();
        }
        polled.pacer.run_if_due(now, polled.period, [&] { read_gauge(polled, now, notes); });
    }
    if (is_last) {
        memory_pacer_.make_due();
    }
    memory_pacer_.run_if_due(now, kSlowSystemPeriod, [&] { read_memory(now, notes); });
    settings_pacer_.run_if_due(now, kSettingsPeriod, [&] { read_settings(notes); });
    due_ = now + kSystemPeriod;
    return notes;
}

}  // namespace ringside
