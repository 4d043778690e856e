// Decides which channel to give up for a while when records come faster than they can be read.
//
// A gap in one channel, with its reason, is worth more than losses all over. One loss alone is a
// stall, and is no reason to give anything up. Nor is a reader that gets no CPU: it would lose
// more.
#pragma once

#include <optional>
#include <vector>

#include "base/time.h"
#include "timeline/events/channel_kind.h"

namespace ringside {

class Shedder {
public:
    static constexpr Duration kPeriod = 250ms;
    static constexpr Duration kFirstRest = 1s;
    static constexpr Duration kLongestRest = 8s;

    // Since the start.
    struct Load {
        EnumArray<ChannelKind, std::int64_t> losses{};
        Duration ran{};     // The reader.
        Duration waited{};  // For a CPU.
    };

    struct Step {
        ChannelKind channel;
        bool sheds;
    };

    [[nodiscard]] std::optional<Step> review(Timestamp now, const Load& load);
    [[nodiscard]] bool is_due(Timestamp now) const { return now - reviewed_ >= kPeriod; }
    // The sum of the periods in which records were lost because the reader got no CPU.
    [[nodiscard]] const Load& starvation() const { return starvation_; }

    // The user has paused or resumed it.
    void let_go(ChannelKind channel) { std::erase(shed_, channel); }

private:
    using Channels = EnumArray<ChannelKind, bool>;

    // The first in the order of shedding that has been losing for two periods.
    [[nodiscard]] std::optional<ChannelKind> choose(const Channels& losing) const;

    Load before_;
    Load starvation_;
    Timestamp reviewed_ = kTimeZero;
    Timestamp changed_ = kTimeZero;
    Channels were_losing_{};
    Duration rest_ = kFirstRest;
    std::vector<ChannelKind> shed_;  // The last comes back first.
};

}  // namespace ringside
