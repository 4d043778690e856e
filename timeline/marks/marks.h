// Labels on the time axis, from `ringside ctl mark` and from programs that write ftrace markers.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "timeline/events/events.h"
#include "timeline/store/limits.h"
#include "timeline/store/time_window.h"

namespace ringside {

struct MarkSpan {
    Timestamp time;
    std::string text;
    Tid tid;
    std::optional<Duration> length;  // Not for an instant, or for one that was never closed.
};

class Marks {
public:
    static constexpr std::size_t kTextLimit = 256;

    Marks(const TimeWindow& window, LimitsReached& limits) : window_(window), limits_(limits) {}

    void apply(const Mark& event);
    void apply(const MarkClosed& event);

    // Those that start inside `bounds`, ends included, at least `spacing` apart.
    [[nodiscard]] std::vector<MarkSpan> within(Interval bounds, Duration spacing = 0ns) const;

private:
    // Marks are in this order: by time, and then by when they were told.
    using Place = std::pair<Timestamp, std::int64_t>;

    struct Entry {
        MarkSpan mark;
        std::int64_t serial;

        [[nodiscard]] Place place() const { return {mark.time, serial}; }
    };

    void keep(Entry entry);

    const TimeWindow& window_;
    LimitsReached& limits_;
    std::deque<Entry> marks_;
    std::int64_t told_ = 0;
    std::map<MarkKey, std::vector<Place>> open_;  // Each key's unclosed marks, innermost last.
};

}  // namespace ringside
