// For how much of a stretch each figure is known. A share is of that time, and not of the stretch.
#pragma once

#include <map>

#include "query/summary/snapshot.h"

namespace ringside {

// On average over the CPUs.
[[nodiscard]] Duration mean_missed(const Snapshot& snapshot, ChannelKind channel);

// The time in which the channel was read on at least one CPU.
[[nodiscard]] Duration known_anywhere(const Snapshot& snapshot, ChannelKind channel);

// A gap is on one CPU, and so hides only the threads that run there.
class KnownRunTime {
public:
    explicit KnownRunTime(const Snapshot& snapshot);

    [[nodiscard]] Duration of(const ThreadSnapshot& thread) const;
    // Its run time over this is the sum of its threads' shares.
    [[nodiscard]] Duration of(DomainIndex domain) const;

private:
    struct Sums {
        double run = 0;
        double shares = 0;
        Duration longest{};
    };

    const Snapshot& snapshot_;
    EnumArray<Host, Duration> mean_missed_;
    std::map<DomainIndex, Sums> domains_;
};

}  // namespace ringside
