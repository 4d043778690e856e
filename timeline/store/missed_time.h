// How much of the window each channel's gaps have hidden on each CPU.
#pragma once

#include <map>

#include "base/ids.h"
#include "base/time.h"
#include "timeline/events/channel_kind.h"

namespace ringside {

// By CPU. kNoCpu has the gaps that are of no single CPU.
using MissedByCpu = std::map<CpuId, Duration>;

// Gaps can overlap, as when a ring that is losing records is paused. Such time counts once.
class MissedTime {
public:
    void begin(ChannelKind channel, CpuId cpu, Timestamp time) {
        Track& track = tracks_[channel][cpu];
        if (track.open_gaps == 0) {
            track.since = std::max(track.since, time);
        }
        ++track.open_gaps;
    }

    void end(ChannelKind channel, CpuId cpu, Timestamp time, Interval window) {
        Track& track = tracks_[channel][cpu];
        --track.open_gaps;
        if (track.open_gaps == 0) {
            track.missed += Interval{track.since, time}.within(window).length();
            track.since = std::max(track.since, time);
        }
    }

    // `window` ends no earlier than the last gap that has ended.
    [[nodiscard]] MissedByCpu within(ChannelKind channel, Interval window) const {
        MissedByCpu missed;
        for (const auto& [cpu, track] : tracks_[channel]) {
            const Interval open{track.since, track.open_gaps > 0 ? kNever : track.since};
            missed[cpu] = track.missed + open.within(window).length();
        }
        return missed;
    }

    [[nodiscard]] bool is_in_gap(ChannelKind channel) const {
        return std::ranges::any_of(tracks_[channel],
                                   [](const auto& entry) { return entry.second.open_gaps > 0; });
    }

private:
    struct Track {
        int open_gaps = 0;
        Timestamp since = kTimeZero;  // Of those that are open, or else the end of the last.
        Duration missed{};
    };

    EnumArray<ChannelKind, std::map<CpuId, Track>> tracks_;
};

}  // namespace ringside
