// Stretches of time that programs have named, summed by name.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "timeline/events/program_events.h"
#include "timeline/store/limits.h"
#include "timeline/store/time_window.h"

namespace ringside {

struct ZoneFigures {
    std::shared_ptr<const std::string> name;
    std::int64_t count = 0;
    Duration total{};
    Duration longest{};

    void add(Duration length);
};

class Zones {
public:
    struct Span {
        Interval interval;  // Cut to the window.
        Timestamp told;
        std::size_t zone;  // Its place in totals().
        Tid tid;           // kNoTid if the zone was relayed.
    };

    Zones(const TimeWindow& window, LimitsReached& limits) : window_(window), limits_(limits) {}

    void apply(const ZoneEnded& event);

    // One copy for all zones of a name, for as long as there is room.
    [[nodiscard]] std::shared_ptr<const std::string> shared_name(std::string_view name) const;

    // Of the whole window, in the order of their first ends.
    [[nodiscard]] const std::vector<ZoneFigures>& totals() const { return totals_; }
    // Those that were told inside `bounds`, ends included. So each is in one interval's report.
    [[nodiscard]] std::vector<ZoneFigures> within(Interval bounds) const;
    // In the order in which they were told.
    [[nodiscard]] const std::deque<Span>& latest_spans() const { return spans_; }

private:
    const TimeWindow& window_;
    LimitsReached& limits_;
    std::map<std::string, std::size_t, std::less<>> places_;
    std::vector<ZoneFigures> totals_;
    std::deque<Span> spans_;
};

}  // namespace ringside
