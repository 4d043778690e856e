#include "base/time.h"

#include <array>
#include <ctime>
#include <optional>

#include "base/text.h"

namespace ringside {
namespace {

struct Unit {
    std::string_view name;
    Duration length;
};

constexpr std::array kUnits{
    Unit{"", 1s},  Unit{"ns", 1ns}, Unit{"us", 1us}, Unit{"µs", 1us},   Unit{"ms", 1ms},
    Unit{"s", 1s}, Unit{"sec", 1s}, Unit{"m", 1min}, Unit{"min", 1min}, Unit{"h", 1h},
};

Duration read_clock(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec};
}

// Floating point would lose the last digits of a timestamp such as 630660.288800428.
std::optional<Duration> scale_decimal(std::string_view digits, Duration unit) {
    const auto [whole_digits, fraction_digits] = split_once(digits, '.');
    const auto whole = whole_digits.empty() ? 0 : parse_number<std::int64_t>(whole_digits);
    if (!whole || *whole >= kNever.time_since_epoch() / unit || fraction_digits.contains('.') ||
        (whole_digits.empty() && fraction_digits.empty())) {
        return std::nullopt;
    }
    std::int64_t numerator = 0;
    std::int64_t denominator = 1;
    for (const char digit : fraction_digits.substr(0, 15)) {
        numerator = numerator * 10 + (digit - '0');
        denominator *= 10;
    }
    return *whole * unit + Duration{share_of(unit.count(), numerator, denominator)};
}

}  // namespace

Timestamp monotonic_now() {
    return Timestamp{read_clock(CLOCK_MONOTONIC)};
}

Duration own_cpu_time() {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

Duration thread_cpu_time() {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

Result<Duration> parse_duration(std::string_view text) {
    std::string plain = lower_case(trim(text));
    // Before three digits, a comma could as well mean thousands.
    if (const std::size_t comma = plain.find(',');
        comma != std::string::npos &&
        std::min(plain.find_first_not_of("0123456789", comma + 1), plain.size()) != comma + 4) {
        plain[comma] = '.';
    }
    const auto digits = std::string_view{plain}.substr(0, plain.find_first_not_of("0123456789."));
    const auto* unit =
        std::ranges::find(kUnits, trim(std::string_view{plain}.substr(digits.size())), &Unit::name);
    if (unit != kUnits.end()) {
        if (const auto duration = scale_decimal(digits, unit->length)) {
            return *duration;
        }
    }
    return fail("'{}' is not a length of time; write it like 5s, 1.5m or 250ms", text);
}

std::string format_timestamp(Timestamp time) {
    return fmt::format("{}.{:09}", time.time_since_epoch() / 1s,
                       (time.time_since_epoch() % 1s).count());
}

std::string format_duration(Duration duration) {
    if (duration == 0ns) {
        return "0";
    }
    for (const Unit unit : {Unit{"s", 1s}, Unit{"ms", 1ms}, Unit{"us", 1us}}) {
        const double value = seconds_of(duration) / seconds_of(unit.length);
        if (value >= 0.9995) {
            const int decimals = (value < 9.995 ? 1 : 0) + (value < 99.95 ? 1 : 0);
            return fmt::format("{:.{}f} {}", value, decimals, unit.name);
        }
    }
    return fmt::format("{} ns", duration.count());
}

}  // namespace ringside
