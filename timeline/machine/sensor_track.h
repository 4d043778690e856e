// One sensor's readings over time: its mean, its latest value and its history.
#pragma once

#include <algorithm>

#include "timeline/store/history.h"

namespace ringside {

// Sums from which a mean over time follows. The difference of two is the stretch between them.
struct WeightedSum {
    double sum = 0;  // Of value times seconds.
    Duration covered{};
};

// The value that adds a nanosecond to a history for each nanosecond that it lasts. It is large, so
// that hours of the highest value still fit.
[[nodiscard]] constexpr double history_unit(bool is_large) {
    return is_large ? 1 << 30 : 1 << 10;
}

struct SensorTrack {
    WeightedSum total{};
    double latest = 0;
    Timestamp read{};
    History history{};  // Of value times time, in history_unit().
    History covered{};

    void add(Interval interval, double value, double unit) {
        constexpr double kLargest = 1e17;
        latest = value;
        read = interval.end;
        total.sum += value * seconds_of(interval.length());
        total.covered += interval.length();
        const double amount = value / unit * static_cast<double>(interval.length().count());
        history.add({interval,
                     Duration{static_cast<std::int64_t>(std::clamp(amount, -kLargest, kLargest))}});
        covered.add(Spread::solid(interval));
    }
};

}  // namespace ringside
