// The part of one GPU's own load that none of its engines explains, such as ROCm's work.
//
// The load is a rough sample, and the engines' time is exact. So what the engines have over in one
// reading is set against the next ones, and a small excess is taken for noise.
#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "timeline/store/usage.h"

namespace ringside {

class UntrackedLoad {
public:
    static constexpr std::string_view kEngine = "untracked";

    struct Explained {
        Duration busy{};           // Of all the engines so far, with the jobs that are executing.
        Timestamp until = kNever;  // Polled engines have told of nothing later.
    };

    // Gives nothing until there has been an excess, and from then on all the time that is measured.
    std::vector<Spread> add(Interval interval, double percent, Explained explained) {
        const bool follows = !waiting_.interval.empty() && waiting_.interval.end == interval.start;
        waiting_ = {{follows ? waiting_.interval.start : interval.start, interval.end},
                    (follows ? waiting_.amount : 0ns) + busy_time(interval, percent)};
        const bool engines_are_behind = explained.until < interval.end - interval.length() / 2;
        if (engines_are_behind && waiting_.interval.length() < kPatience) {
            return {};
        }
        settle(std::exchange(waiting_, {}), explained.busy);
        return has_shown_ ? std::exchange(settled_, {}) : std::vector<Spread>{};
    }

private:
    static constexpr Duration kPatience = 5s;
    static constexpr Duration kMostCredit = 1s;
    static constexpr int kNoiseDivisor = 20;
    static constexpr std::size_t kMostStretches = 64;

    static Duration busy_time(Interval interval, double percent) {
        const double share = percent > 0 ? std::min(percent / 100, 1.0) : 0;
        return std::chrono::round<Duration>(interval.length() * share);
    }

    void settle(Spread load, Duration explained) {
        const Duration length = load.interval.length();
        const Duration gained = std::clamp(explained - explained_, 0ns, length);
        explained_ = explained;
        const Duration excess = load.amount - gained - credit_;
        credit_ = std::clamp(-excess, 0ns, kMostCredit);
        if (excess > length / kNoiseDivisor) {
            has_shown_ = true;
            settled_.push_back({load.interval, excess});
        } else if (!settled_.empty() && settled_.back().interval.end == load.interval.start) {
            settled_.back().interval.end = load.interval.end;
        } else {
            settled_.push_back({load.interval, 0ns});
        }
        if (settled_.size() > kMostStretches) {
            settled_.erase(settled_.begin());
        }
    }

    Spread waiting_{};
    std::vector<Spread> settled_;
    Duration explained_{};
    Duration credit_{};
    bool has_shown_ = false;
};

}  // namespace ringside
