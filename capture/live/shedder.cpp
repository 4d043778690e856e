#include "capture/live/shedder.h"

#include <algorithm>
#include <utility>

namespace ringside {

std::optional<ChannelKind> Shedder::choose(const Channels& losing) const {
    for (const ChannelKind channel : channels_in_shedding_order()) {
        if (losing[channel] && were_losing_[channel] && std::ranges::count(shed_, channel) == 0) {
            return channel;
        }
    }
    return std::nullopt;
}

std::optional<Shedder::Step> Shedder::review(Timestamp now, const Load& load) {
    constexpr Duration kHarmlessWait = 10ms;
    reviewed_ = now;
    const Load before = std::exchange(before_, load);
    Channels losing{};
    for (const ChannelKind channel : kEvery<ChannelKind>) {
        losing[channel] = load.losses[channel] > before.losses[channel];
    }
    const bool is_losing = losing != Channels{};
    const Duration ran = load.ran - before.ran;
    const Duration waited = load.waited - before.waited;
    if (is_losing && waited > std::max(ran, kHarmlessWait)) {
        starvation_.ran += ran;
        starvation_.waited += waited;
        losing = {};
    }
    const std::optional<ChannelKind> victim = choose(losing);
    were_losing_ = losing;
    if (victim) {
        rest_ = now - changed_ < 2 * kFirstRest ? std::min(2 * rest_, kLongestRest) : kFirstRest;
        changed_ = now;
        were_losing_ = {};
        shed_.push_back(*victim);
        return Step{*victim, true};
    }
    if (shed_.empty() || is_losing || now - changed_ < rest_) {
        return std::nullopt;
    }
    changed_ = now;
    const ChannelKind back = shed_.back();
    shed_.pop_back();
    return Step{back, false};
}

}  // namespace ringside
