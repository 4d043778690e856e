#include "timeline/gpu/engines.h"

#include <algorithm>

namespace ringside {

EngineIndex Engines::find_or_add(std::string_view device, std::string_view name) {
    const auto found = std::ranges::find_if(engines_, [=](const Engine& engine) {
        return engine.name == name && engine.device == device;
    });
    const auto position = static_cast<std::size_t>(found - engines_.begin());
    if (found == engines_.end()) {
        if (!parts_.limits.request_room(Limit::engines, engines_.size())) {
            return kNoEngine;
        }
        engines_.push_back({{.device = std::string{device}, .name = std::string{name}},
                            History{shape_},
                            History{shape_},
                            History{shape_},
                            History{shape_},
                            History{shape_}});
    }
    return static_cast<EngineIndex>(position);
}

bool Engines::accepts(EngineIndex index, Quality quality) {
    std::optional<Quality>& best = (*this)[index].quality;
    best = std::max(best.value_or(quality), quality);
    return best == quality;
}

void Engines::charge(EngineIndex index, ThreadIndex owner, const Spread& busy) {
    const Spread inside = busy.within(parts_.window.bounds());
    if (inside.amount == 0ns) {
        return;
    }
    Engine& engine = (*this)[index];
    engine.totals.all.busy += inside.amount;
    if (owner != kNoThread) {
        parts_.ledger.charge_engine(owner, index, busy);
    } else {
        engine.totals.unowned.busy += inside.amount;
        engine.unowned_history.add(inside);
    }
}

void Engines::count(EngineIndex index, ThreadIndex owner, const EngineUse& counts) {
    EngineTotals& totals = (*this)[index].totals;
    totals.all += counts;
    if (owner == kNoThread) {
        totals.unowned += counts;
    } else {
        parts_.ledger.count_jobs(owner, index, counts);
    }
}

void Engines::tick(EngineIndex index, ThreadIndex owner, Timestamp time) {
    (*this)[index].job_history.add(Spread::tick(time));
    if (owner != kNoThread) {
        parts_.domains[parts_.threads[owner].domain].gpu_jobs.add(Spread::tick(time));
    }
}

void Engines::apply(const EngineReading& event) {
    const EngineIndex index = find_or_add(event.device, event.engine);
    if (index == kNoEngine) {
        return;
    }
    Engine& engine = (*this)[index];
    const auto add = [&](Duration amount, Duration& total, History& history) {
        const Spread inside = Spread{event.interval, amount}.within(parts_.window.bounds());
        if (inside.amount != 0ns) {
            total += inside.amount;
            history.add(inside);
        }
    };
    engine.has_stalls |= event.has_stalls;
    add(event.event_wait, engine.totals.event_wait, engine.event_wait_history);
    add(event.semaphore_wait, engine.totals.semaphore_wait, engine.semaphore_history);
    if (accepts(index, Quality::polled)) {
        engine.capacity = std::max<std::int64_t>(event.capacity, 1);
        engine.polled_until = event.interval.end;
        add(event.interval.length(), engine.totals.polled, engine.polled_history);
        charge(index, kNoThread, {event.interval, event.unowned});
    }
}

void Engines::apply(const ClientReading& event) {
    const EngineIndex index = find_or_add(event.device, event.engine);
    if (index == kNoEngine || !accepts(index, Quality::polled)) {
        return;
    }
    const ThreadIndex owner = parts_.census.main_thread(event.pid);
    charge(index, owner, {event.interval, event.busy});
    parts_.journal.annotate(AnnotationKind::gpu_reading, index,
                            {.interval = event.interval,
                             .thread = parts_.threads.handle_of(owner),
                             .pid = event.pid,
                             .busy = event.busy / (*this)[index].capacity});
}

}  // namespace ringside
