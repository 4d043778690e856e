// Moments and lengths of time, in nanoseconds. Live, the clock is CLOCK_MONOTONIC; in a file, it
// is whichever clock the file was recorded with.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

namespace ringside {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;
using Timestamp = std::chrono::time_point<std::chrono::steady_clock, Duration>;

// Every timestamp lies between these two, so that sums and differences cannot overflow. As
// the start of an interval, the first means "since always"; as its end, the second "still open".
inline constexpr Timestamp kTimeZero{};
inline constexpr Timestamp kNever{Duration{std::int64_t{1} << 62}};

[[nodiscard]] constexpr Timestamp timestamp_from(std::uint64_t nanoseconds) {
    const auto limit = static_cast<std::uint64_t>(kNever.time_since_epoch().count());
    return Timestamp{Duration{static_cast<std::int64_t>(std::min(nanoseconds, limit))}};
}

[[nodiscard]] constexpr std::int64_t nanoseconds_of(Timestamp time) {
    return time.time_since_epoch().count();
}

[[nodiscard]] constexpr double seconds_of(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

// From `start`, up to but not including `end`.
struct Interval {
    Timestamp start;
    Timestamp end;

    [[nodiscard]] constexpr bool empty() const { return end <= start; }
    [[nodiscard]] constexpr Duration length() const { return empty() ? 0ns : end - start; }
    [[nodiscard]] constexpr Interval within(Interval other) const {
        return {std::max(start, other.start), std::min(end, other.end)};
    }
};

// amount * part / whole, rounded towards zero, with no overflow on the way.
[[nodiscard]] constexpr std::int64_t share_of(std::int64_t amount, std::int64_t part,
                                              std::int64_t whole) {
    __extension__ using Wide = __int128;
    return static_cast<std::int64_t>(static_cast<Wide>(amount) * part / whole);
}

[[nodiscard]] Timestamp monotonic_now();

[[nodiscard]] constexpr Timestamp next_multiple_of(Duration period, Timestamp after) {
    return after + period - after.time_since_epoch() % period;
}

// CPU time of all of this process's threads, and of the calling one.
[[nodiscard]] Duration own_cpu_time();
[[nodiscard]] Duration thread_cpu_time();

// Reads "5s", "1.5m", "250ms" and the like, exactly. A bare number is seconds.
[[nodiscard]] Result<Duration> parse_duration(std::string_view text);

// Three significant digits and a unit: "1.25 s", "310 ms".
[[nodiscard]] std::string format_duration(Duration duration);

// Seconds with nine decimals, as --from and --to take them.
[[nodiscard]] std::string format_timestamp(Timestamp time);

}  // namespace ringside
