#include "timeline/profile/event_counters.h"

#include <algorithm>

namespace ringside {
namespace {

// What the thread would have counted in all of its time, for the HUD. A short count is a poor
// guide, so then the rate of its domain so far stands in.
std::optional<std::int64_t> estimate(const CounterReading& reading, const Tallies& domain,
                                     std::uint32_t position) {
    if (reading.counted > reading.enabled / 8) {
        return share_of(reading.value, reading.enabled.count(), reading.counted.count());
    }
    const Duration counted = counting_times(domain, position).counted;
    if (counted <= 0ns) {
        return std::nullopt;
    }
    return share_of(domain.at({TallyKind::counter, position}).count, reading.enabled.count(),
                    counted.count());
}

}  // namespace

CountingTimes counting_times(const Tallies& tallies, std::uint32_t position) {
    const Tally tally = tallies.at({TallyKind::counting, position});
    return {.enabled = tally.time, .counted = Duration{tally.count}};
}

void CounterScope::apply(const CounterChosen& event) {
    if (event.domain.empty()) {
        *this = {event.is_on};
    } else if (event.is_on == for_all) {
        exceptions.erase(event.domain);
    } else if (exceptions.size() < kLimits[Limit::domains].size) {
        exceptions[event.domain] = event.is_on;
    }
}

bool CounterScope::covers(const DomainState& domain) const {
    return for_all != std::ranges::any_of(exceptions, [&](const auto& entry) {
               return domain.is_called(entry.first);
           });
}

bool CounterScope::is_empty() const {
    return !for_all && exceptions.empty();
}

std::optional<std::uint32_t> EventCounters::find_or_add(const std::string& name) {
    const auto position = static_cast<std::uint32_t>(
        std::ranges::find(counters_, name, &EventCounter::name) - counters_.begin());
    if (position == counters_.size()) {
        if (!parts_.limits.request_room(Limit::counters, counters_.size())) {
            return std::nullopt;
        }
        counters_.push_back(
            {{name}, History{shape_}, History{shape_}, History{shape_}, History{shape_}});
    }
    return position;
}

void EventCounters::apply(const CounterChosen& event) {
    if (const auto position = find_or_add(event.counter)) {
        counters_[*position].scope.apply(event);
    }
}

void EventCounters::apply(const CounterCoverage& event) {
    const auto position = find_or_add(event.counter);
    if (!position) {
        return;
    }
    EventCounter& counter = counters_[*position];
    counter.latest = event;
    const auto add = [&](Duration amount, Duration& total, History& history) {
        const Spread inside = Spread{event.interval, amount}.within(parts_.window.bounds());
        total += inside.amount;
        if (inside.amount != 0ns) {
            history.add(inside);
        }
    };
    add(event.interval.length(), counter.totals.open, counter.open_history);
    add(event.enabled, counter.totals.enabled, counter.enabled_history);
    add(event.counted, counter.totals.counted, counter.counted_history);
}

void EventCounters::apply(const CounterReading& event) {
    const auto position = find_or_add(event.counter);
    const ThreadIndex index = parts_.census.identify_lately(event.task);
    if (!position || index == kNoThread) {
        return;
    }
    const EventCounter& counter = counters_[*position];
    const DomainIndex domain = parts_.threads[index].domain;
    const Interval interval = event.interval.within(parts_.window.bounds());
    if (!counter.scope.covers(parts_.domains[domain]) ||
        parts_.domains[domain].attention != Attention::active || interval.empty()) {
        return;
    }
    // A history holds durations, so each event is one nanosecond in it.
    const Duration amount =
        counter.latest.is_level
            ? Duration{share_of(event.value, interval.length().count(), kLevelUnit.count())}
            : Spread{event.interval, Duration{event.value}}.within(interval).amount;
    parts_.ledger.tally(index, {TallyKind::counter, *position},
                        {amount.count(), interval.length()});
    if (event.enabled >= 0ns && event.counted >= 0ns &&
        std::max(event.enabled, event.counted) > 0ns) {
        add_timed(event, index, *position);
    } else {
        parts_.domains.counter_history(domain, *position).add({interval, amount});
    }
}

void EventCounters::add_timed(const CounterReading& event, ThreadIndex thread,
                              std::uint32_t position) {
    const Interval interval = event.interval.within(parts_.window.bounds());
    const auto inside = [&](Duration amount) {
        return Spread{event.interval, amount}.within(interval).amount;
    };
    parts_.ledger.tally(thread, {TallyKind::counting, position},
                        {inside(event.counted).count(), inside(event.enabled)});

    EventCounter& counter = counters_[position];
    counter.has_thread_times = true;
    const DomainIndex domain = parts_.threads[thread].domain;
    const auto scaled = estimate(event, parts_.domains[domain].tallies, position);
    if (!scaled) {
        counter.unknown_history.add({interval, inside(event.enabled)});
    } else if (*scaled > 0) {
        parts_.domains.counter_history(domain, position).add({interval, inside(Duration{*scaled})});
    }
}

}  // namespace ringside
