#include "query/summary/counter_values.h"

#include <algorithm>

#include "timeline/profile/event_counters.h"

namespace ringside {
namespace {

// The domain's own times. Old recordings and resctrl have none, and nor has a domain that did not
// run; the machine's then stand in.
CountingTimes times_of(const CounterState& counter, const Tallies& tallies,
                       std::uint32_t position) {
    const CountingTimes own = counting_times(tallies, position);
    if (own.enabled > 0ns) {
        return own;
    }
    return {.enabled = std::max(counter.totals.enabled, counter.totals.counted),
            .counted = counter.totals.counted};
}

void scale(CounterValue& value, Tally tally, CountingTimes times) {
    if (times.enabled > 0ns) {
        value.running_fraction =
            std::clamp(seconds_of(times.counted) / seconds_of(times.enabled), 0.0, 1.0);
    }
    if (times.counted <= 0ns) {
        return;
    }
    value.value = value.is_level
                      ? share_of(tally.count, kLevelUnit.count(), std::max(tally.time, 1ns).count())
                      : share_of(tally.count, times.enabled.count(), times.counted.count());
}

}  // namespace

std::vector<CounterValue> counters_in(const DomainState& domain, const Tallies& tallies,
                                      std::span<const CounterState> counters, const Known& known) {
    std::vector<CounterValue> values;
    for (std::uint32_t position = 0; position < counters.size(); ++position) {
        const CounterState& counter = counters[position];
        const Tally tally = tallies.at({TallyKind::counter, position});
        if (tally.time <= 0ns && !counter.scope.covers(domain)) {
            continue;
        }
        CounterValue& value =
            values.emplace_back(CounterValue{.name = counter.name,
                                             .meaning = counter.latest.meaning,
                                             .unit = counter.latest.unit,
                                             .value = {},
                                             .running_fraction = {},
                                             .open = counter.totals.open,
                                             .is_level = counter.latest.is_level});
        if (tally.time > 0ns || (!counter.latest.is_partial && known[Quantity::counters])) {
            scale(value, tally, times_of(counter, tallies, position));
        }
    }
    return values;
}

std::vector<DerivedValue> derive(std::span<const CounterValue> counters) {
    std::vector<DerivedValue> derived;
    const auto divide = [&](const CounterValue& part, const std::string& whole_meaning,
                            std::string name) {
        const auto whole = std::ranges::find(counters, whole_meaning, &CounterValue::meaning);
        if (whole != counters.end() && part.value && whole->value && *whole->value > 0 &&
            part.open > 0ns) {
            // One of them may have been turned on later than the other.
            const double ratio =
                static_cast<double>(*part.value) / static_cast<double>(*whole->value);
            derived.push_back(
                {std::move(name), ratio * seconds_of(whole->open) / seconds_of(part.open)});
        }
    };
    for (const CounterValue& counter : counters) {
        if (counter.meaning == "instructions") {
            divide(counter, "cpu_cycles", "instructions_per_cycle");
        } else if (counter.meaning == "cache_misses") {
            divide(counter, "cache_references", "cache_miss_rate");
        } else if (counter.meaning == "branch_misses") {
            divide(counter, "branch_instructions", "branch_miss_rate");
        } else if (counter.meaning.ends_with("_miss")) {
            divide(counter, counter.meaning.substr(0, counter.meaning.rfind('_')) + "_access",
                   counter.meaning + "_rate");
        }
    }
    return derived;
}

}  // namespace ringside
