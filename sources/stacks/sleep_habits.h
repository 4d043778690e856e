// Learns where each thread usually sleeps and for how long, so that only other sleeps are looked
// at.
#pragma once

#include <map>
#include <tuple>

#include "base/ids.h"
#include "base/time.h"

namespace ringside {

// Two sleeps with the same registers were nearly always reached by the same calls.
struct SleepSite {
    Tid tid;
    std::uint64_t stack_pointer;
    std::uint64_t program_counter;

    auto operator<=>(const SleepSite&) const = default;
};

class SleepHabits {
public:
    // The thread left its CPU at `site`, and was next seen to leave it at `until`.
    void note(const SleepSite& site, Timestamp left, Timestamp until) {
        if (habits_.size() >= kMostSites) {
            habits_.clear();
        }
        Habit& habit = habits_[site];
        if (left - habit.last > kBreak) {
            habit = {.since = left, .usual = until - left};
        }
        habit.last = left;
        // It rises slowly, so that one stall does not hide the next.
        habit.usual += (std::min(until - left, 2 * habit.usual) - habit.usual) / 4;
    }

    // Whether a thread that left its CPU there and then, and has not since, is worth a look `now`.
    [[nodiscard]] bool is_unusual(const SleepSite& site, Timestamp left, Timestamp now) const {
        const auto found = habits_.find(site);
        if (found == habits_.end() || left - found->second.last > kBreak) {
            return now - left >= kShortestSleep;
        }
        const Habit& habit = found->second;
        // Many short sleeps in a row, at a new place, are a stall too.
        return left - habit.since < kNovelty ||
               now - left >= std::max(kShortestSleep, habit.usual * 3 / 2);
    }

private:
    static constexpr std::size_t kMostSites = 1 << 14;
    static constexpr Duration kShortestSleep = 2ms;
    // A thread that has not slept at a place for this long has no habit of it.
    static constexpr Duration kBreak = 200ms;
    static constexpr Duration kNovelty = 150ms;

    struct Habit {
        Timestamp since = kTimeZero;
        Timestamp last = kTimeZero;
        Duration usual{};
    };

    std::map<SleepSite, Habit> habits_;
};

}  // namespace ringside
