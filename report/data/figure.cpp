#include "report/data/figure.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/text.h"

namespace ringside {
namespace {

using FigureValue = std::optional<double>;
using FigureTime = std::optional<Duration>;

FigureValue in_units(FigureTime time, Duration unit) {
    return time
               ? FigureValue{static_cast<double>(time->count()) / static_cast<double>(unit.count())}
               : std::nullopt;
}

template <class Number>
FigureValue as_figure(std::optional<Number> number) {
    return number ? FigureValue{static_cast<double>(*number)} : std::nullopt;
}

// "off_cpu_ms.io" is the time "off_cpu.io", in milliseconds.
struct TimeName {
    std::string stem;
    Duration unit;
};

std::optional<TimeName> time_name_in(std::string_view name) {
    const auto [head, part] = split_once(name, '.');
    const std::size_t cut = head.rfind('_');
    if (cut == std::string_view::npos || !is_listed(head.substr(cut + 1), "ns us ms s")) {
        return std::nullopt;
    }
    return TimeName{fmt::format("{}{}{}", head.substr(0, cut), part.empty() ? "" : ".", part),
                    parse_duration(fmt::format("1{}", head.substr(cut + 1))).value_or(1ns)};
}

// The value of the enum whose name follows the prefix.
template <class Enum>
std::optional<Enum> part_after(std::string_view prefix, std::string_view name,
                               const EnumArray<Enum, std::string_view>& names) {
    for (const Enum value : kEvery<Enum>) {
        if (name.starts_with(prefix) && name.substr(prefix.size()) == names[value]) {
            return value;
        }
    }
    return std::nullopt;
}

// ---- Of frames

using OfStream = std::function<FigureValue(const StreamSummary&)>;

constexpr std::array kFrameTimes{
    std::pair{"p50", &FrameFigures::p50},   std::pair{"median", &FrameFigures::p50},
    std::pair{"p95", &FrameFigures::p95},   std::pair{"p99", &FrameFigures::p99},
    std::pair{"p999", &FrameFigures::p999}, std::pair{"max", &FrameFigures::longest},
    std::pair{"gpu", &FrameFigures::gpu}};

struct FrameNumber {
    std::string_view name;
    FigureValue (*of)(const StreamSummary&);
};

constexpr std::array kFrameNumbers{
    FrameNumber{"avg_fps", [](const StreamSummary& frames) { return frames.figures.average_fps; }},
    FrameNumber{"low_1_fps", [](const StreamSummary& frames) { return frames.figures.low_fps(); }},
    FrameNumber{"low_01_fps",
                [](const StreamSummary& frames) { return frames.figures.low_01_fps(); }},
    FrameNumber{"count", [](const StreamSummary& frames) { return FigureValue{frames.count}; }},
    FrameNumber{"stutters",
                [](const StreamSummary& frames) { return FigureValue{frames.stutter_count}; }},
    FrameNumber{"slowdowns",
                [](const StreamSummary& frames) { return FigureValue{frames.slowdowns.size()}; }},
};

OfStream frame_time_reader(const TimeName& time) {
    const Duration unit = time.unit;
    for (const auto& [stem, member] : kFrameTimes) {
        if (time.stem == stem) {
            return [unit, length = member](const StreamSummary& frames) {
                return in_units(frames.figures.*length, unit);
            };
        }
    }
    if (time.stem == "lost") {
        return [unit](const StreamSummary& frames) { return in_units(frames.all_lost(), unit); };
    }
    if (const auto cause = part_after("lost.", time.stem, kCauseNames)) {
        return [unit, cause = *cause](const StreamSummary& frames) {
            return in_units(frames.lost[cause], unit);
        };
    }
    return {};
}

OfStream frame_number_reader(std::string_view name) {
    constexpr std::string_view kOver = "frames_over_";
    if (const auto* number = std::ranges::find(kFrameNumbers, name, &FrameNumber::name);
        number != kFrameNumbers.end()) {
        return number->of;
    }
    // A bare number would be seconds, which nobody means here.
    if (!name.starts_with(kOver) || !name.ends_with('s')) {
        return {};
    }
    const auto length = parse_duration(name.substr(kOver.size()));
    if (!length) {
        return {};
    }
    return [length = *length](const StreamSummary& frames) {
        return FigureValue{frames.frames_over(length)};
    };
}

std::optional<NamedFigure> figure_of_frames(std::string_view name) {
    const std::optional<TimeName> time = time_name_in(name);
    const OfStream reader = time ? frame_time_reader(*time) : frame_number_reader(name);
    if (!reader) {
        return std::nullopt;
    }
    const bool is_of_gpu = time && time->stem == "gpu";
    const auto read = [reader, is_of_gpu](const Summary& /*summary*/, const StreamSummary* frames) {
        if (frames == nullptr) {
            return FigureReading{};
        }
        return FigureReading{reader(*frames),
                             frames->has_gaps || (is_of_gpu && frames->figures.has_gpu_gaps)};
    };
    return NamedFigure{std::string{name}, read, time ? FigureTime{time->unit} : std::nullopt};
}

// ---- Of a domain

using OfDomain = std::function<FigureValue(const DomainSummary&)>;

constexpr std::array kDomainTimes{
    std::pair{"cpu", &TimeSummary::run}, std::pair{"wait", &TimeSummary::wait},
    std::pair{"gpu_wait", &TimeSummary::gpu_wait}, std::pair{"throttled", &TimeSummary::throttled}};

OfDomain domain_time_reader(const TimeName& time) {
    const Duration unit = time.unit;
    for (const auto& [stem, member] : kDomainTimes) {
        if (time.stem == stem) {
            return [unit, total = member](const DomainSummary& domain) {
                return in_units(domain.time.*total, unit);
            };
        }
    }
    if (const auto reason = part_after("off_cpu.", time.stem, kOffCpuReasonNames)) {
        return [unit, reason = *reason](const DomainSummary& domain) {
            return domain.off_cpu ? in_units(domain.off_cpu->times[reason], unit) : std::nullopt;
        };
    }
    return {};
}

FigureValue counter_of(const DomainSummary& domain, std::string_view name) {
    const std::vector<CounterValue> counters =
        domain.counters.value_or(std::vector<CounterValue>{});
    for (const CounterValue& counter : counters) {
        if (lower_case(counter.name) == name) {
            return as_figure(counter.value);
        }
    }
    for (const DerivedValue& derived : derive(counters)) {
        if (lower_case(derived.name) == name) {
            return derived.value;
        }
    }
    return std::nullopt;
}

OfDomain domain_number_reader(std::string_view name) {
    if (name == "cpu_percent") {
        return [](const DomainSummary& domain) {
            const TimeSummary& time = domain.time;
            return time.known >= 100ns ? in_units(time.run, time.known / 100) : std::nullopt;
        };
    }
    if (name == "peak_memory_bytes") {
        return [](const DomainSummary& domain) {
            return domain.off_cpu ? as_figure(domain.off_cpu->peak_memory_bytes) : std::nullopt;
        };
    }
    auto [kind, counter] = split_once(name, '.');
    if (!is_listed(kind, "counters derived") || counter.empty()) {
        return {};
    }
    counter.remove_suffix(counter.ends_with(".value") ? 6 : 0);
    return [counter = std::string{counter}](const DomainSummary& domain) {
        return counter_of(domain, counter);
    };
}

// By its id, or else the busiest of that name.
const DomainSummary* domain_called(const Summary& summary, const std::string& name) {
    for (const auto member : {&DomainSummary::id, &DomainSummary::name}) {
        for (const DomainSummary& domain : summary.domains) {
            if (lower_case(domain.*member) == name) {
                return &domain;
            }
        }
    }
    return nullptr;
}

std::optional<NamedFigure> figure_of_domain(std::string_view called, std::string_view key) {
    const std::optional<TimeName> time = time_name_in(key);
    const OfDomain reader = time ? domain_time_reader(*time) : domain_number_reader(key);
    if (!reader) {
        return std::nullopt;
    }
    const std::string name{called.empty() ? "workload" : called};
    const bool is_counter = key.starts_with("counters.") || key.starts_with("derived.");
    const auto read = [=](const Summary& summary, const StreamSummary* /*frames*/) {
        const DomainSummary* domain = domain_called(summary, name);
        if (domain == nullptr) {
            return FigureReading{};
        }
        const Duration window = summary.window.length();
        return FigureReading{reader(*domain),
                             !is_counter && window - domain->time.known > window / 100};
    };
    return NamedFigure{fmt::format("{}.{}", name, key), read,
                       time ? FigureTime{time->unit} : std::nullopt,
                       fmt::format("see whether `domains` in the report has {}, with that figure{}",
                                   name, is_counter ? "; -e turns a counter on" : "")};
}

// A domain's name can have dots too, so the figure begins after the first that leaves a known one.
std::optional<NamedFigure> figure_of_any_domain(std::string_view name) {
    std::optional<NamedFigure> figure = figure_of_domain("", name);
    for (std::size_t dot = name.find('.'); !figure && dot != std::string_view::npos;
         dot = name.find('.', dot + 1)) {
        figure = figure_of_domain(name.substr(0, dot), name.substr(dot + 1));
    }
    return figure;
}

// ---- Of the whole report

// Other tools' files may tell of a loss and not of its size. Each is at least one record.
FigureReading read_lost_records(const Summary& summary, const StreamSummary* /*frames*/) {
    const std::int64_t losses = std::ranges::count_if(summary.health.gaps, [](const Gap& gap) {
        return gap.reason == GapReason::lost && !gap.channel;
    });
    return {FigureValue{std::max(summary.health.counters[Counter::lost], losses)}};
}

}  // namespace

Result<NamedFigure> figure_named(std::string_view name) {
    if (name == "lost") {
        return NamedFigure{"lost", read_lost_records};
    }
    if (auto figure = figure_of_frames(name)) {
        return std::move(*figure);
    }
    if (auto figure = figure_of_any_domain(name)) {
        return std::move(*figure);
    }
    if (name.starts_with("lost_") && name.contains('.')) {
        return fail("there is no figure '{}'; write it like lost_ms.io, with one of the causes {}",
                    name, list_names(kCauseNames.values, std::identity{}));
    }
    return fail(
        "there is no figure '{}'; the figures are p50_ms, p95_ms, p99_ms, p999_ms, max_ms, gpu_ms, "
        "{}, frames_over_50ms, lost_ms, lost_ms.CAUSE, lost; and, of the workload or after "
        "'DOMAIN.', cpu_ms, cpu_percent, wait_ms, gpu_wait_ms, throttled_ms, off_cpu_ms.REASON, "
        "peak_memory_bytes, counters.NAME, derived.NAME",
        name, list_names(kFrameNumbers, [](const FrameNumber& known) { return known.name; }));
}

}  // namespace ringside
