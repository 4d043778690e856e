#include "timeline/timeline.h"

namespace ringside {
namespace {

template <class Part, class Event>
concept Takes = requires(Part& part, const Event& event) { part.apply(event); };

template <class Event, class Part>
void offer(const Event& event, Part& part) {
    if constexpr (Takes<Part, Event>) {
        part.apply(event);
    }
}

template <class Event, class... Parts>
void offer_in_turn(const Event& event, Parts&... parts) {
    static_assert((Takes<Parts, Event> || ...), "no part of the model takes this event");
    (offer(event, parts), ...);
}

}  // namespace

// The order matters where parts share an event. A thread's time is charged before the census takes
// its exit, and those that ask the census about a process come after it.
template <class Event>
void Timeline::hand_out(const Event& event) {
    Model& model = model_;
    offer_in_turn(event, model.window, timers_, model.coverage, model.health, model.marks,
                  model.plots, model.domains, model.kernel_cpus, model.cgroups, model.sampler,
                  model.guests, model.off_cpu, model.scheduler, model.unprivileged,
                  model.throttling, model.xen, model.journal, model.census, model.disks,
                  model.memory, model.system, model.counters, model.spaces, model.profile,
                  model.gpus, model.engines, model.jobs, model.gpu_waits, model.displays,
                  model.circumstances, model.prospects, model.frames, model.workload_name,
                  model.zones, model.program_evidence, model.steps, model.run);
}

template <class Event>
void Timeline::route(const Event& event) {
    hand_out(event);
}

template <>
void Timeline::route(const GapBegan& event) {
    const GapBegan gap = model_.scheduler.backdated(event);
    hand_out(gap);
    hand_out(GapEdge{gap.time, gap.cpu, gap.channel});
}

template <>
void Timeline::route(const GapEnded& event) {
    hand_out(event);
    hand_out(GapEdge{event.time, event.cpu, event.channel});
}

// These two concern only the decoders.
template <>
void Timeline::route(const TracepointOpened& /*event*/) {}

template <>
void Timeline::route(const InPidNamespace& /*event*/) {}

void Timeline::take(EventPointer event) {
    std::visit([this](const auto* pointed) { route(*pointed); }, event);
    update_due();
}

void Timeline::push(const Switch& event) {
    hand_out(event);
    if (event.departure == Departure::dead) [[unlikely]] {
        update_due();
    }
}

void Timeline::push(const Wakeup& event) {
    if (!wakeup_observers_.empty()) [[unlikely]] {
        wakeup_observers_.notify(event);
    }
    hand_out(event);
}

void Timeline::push(const Interrupt& event) {
    hand_out(event);
}

void Timeline::update_due() {
    due_ = std::min({timers_.due(), model_.frames.due(), sweeper_.due()});
}

[[gnu::noinline]] void Timeline::run_what_is_due(Timestamp time) {
    if (time > timers_.due()) {
        // Readings of /proc come late, and tell of all the time since the last at once.
        const bool is_polled = model_.coverage.polled;
        timers_.run_until(is_polled ? std::min(model_.settled().end + 1ns, time) : time, is_polled);
    }
    if (time > model_.frames.due()) {
        model_.frames.settle(time);
    }
    if (time > sweeper_.due()) {
        model_.window.advance(time);
        sweeper_.sweep();
    }
    update_due();
}

void Timeline::advance(Timestamp time) {
    if (time > due_) [[unlikely]] {
        run_what_is_due(time);
    }
    model_.window.advance(time);
}

void Timeline::begin_record(Timestamp stamp) {
    advance(stamp);
    model_.health.count(Counter::records, model_.window.is_within_limits(stamp) ? 1 : 0);
}

}  // namespace ringside
