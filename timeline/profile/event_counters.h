// The counters that the user has asked for, and each domain's share of them.
#pragma once

#include <deque>
#include <map>

#include "timeline/events/domain_events.h"
#include "timeline/owners/census.h"

namespace ringside {

// Which domains a counter is on for.
struct CounterScope {
    bool for_all = false;
    std::map<std::string, bool> exceptions{};  // By a domain's name or id.

    void apply(const CounterChosen& event);
    [[nodiscard]] bool covers(const DomainState& domain) const;
    [[nodiscard]] bool is_empty() const;
};

struct CounterTotals {
    Duration open{};     // Of the window.
    Duration enabled{};  // This and the next are added up over CPUs.
    Duration counted{};

    CounterTotals& operator-=(const CounterTotals& other) {
        open -= other.open;
        enabled -= other.enabled;
        counted -= other.counted;
        return *this;
    }
};

// All of a counter but its history.
struct CounterState {
    std::string name;
    CounterScope scope{};
    CounterCoverage latest{};
    CounterTotals totals{};
};

struct EventCounter : CounterState {
    History enabled_history;
    History counted_history;
    History open_history;
    History unknown_history;  // Run time of domains that had never been counted.
    // Whether the domains' histories are scaled already. If not, only the coverage can scale them.
    bool has_thread_times = false;
};

// For how long a domain ran while a counter was on, and for how much of that it was counted.
struct CountingTimes {
    Duration enabled{};
    Duration counted{};
};

// Zero if the domain's readings have no times.
[[nodiscard]] CountingTimes counting_times(const Tallies& tallies, std::uint32_t position);

// A level is kept as its value times the milliseconds that it has lasted.
inline constexpr Duration kLevelUnit = 1ms;

class EventCounters {
public:
    struct Parts {
        const TimeWindow& window;
        const ThreadTable& threads;
        DomainTable& domains;
        Ledger& ledger;
        Census& census;
        LimitsReached& limits;
    };

    EventCounters(Parts parts, HistoryShape shape) : parts_(parts), shape_(shape) {}

    void apply(const CounterChosen& event);
    void apply(const CounterCoverage& event);
    void apply(const CounterReading& event);

    [[nodiscard]] const std::deque<EventCounter>& all() const { return counters_; }

private:
    std::optional<std::uint32_t> find_or_add(const std::string& name);
    void add_timed(const CounterReading& event, ThreadIndex thread, std::uint32_t position);

    Parts parts_;
    HistoryShape shape_;
    std::deque<EventCounter> counters_;
};

}  // namespace ringside
