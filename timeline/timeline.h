// Owns the model, and hands each event to the parts of it that have an `apply` for that event.
#pragma once

#include <functional>

#include "timeline/events/event_sink.h"
#include "timeline/model.h"
#include "timeline/sched/prefetcher.h"
#include "timeline/store/timers.h"
#include "timeline/sweeper.h"

namespace ringside {

class Timeline final : public EventSink {
public:
    explicit Timeline(const TimelineOptions& options) : model_(options) {}

    [[nodiscard]] const Model& model() const { return model_; }

    void advance(Timestamp time) override;
    void begin_record(Timestamp stamp) override;
    using EventSink::push;
    void push(const Switch& event) override;
    void push(const Wakeup& event) override;
    void push(const Interrupt& event) override;
    [[nodiscard]] bool wants_look_ahead() const override { return prefetcher_.is_worthwhile(); }
    void look_ahead(std::span<const ComingSwitch> switches) const override {
        prefetcher_.fetch(switches);
    }

    void set_attention(AttentionList list) { model_.domains.set_attention(std::move(list)); }

    // Each time that `period` more of the window has settled, before any later event is applied.
    // Subscribe before the window opens.
    [[nodiscard]] Subscription every(Duration period, std::function<void()> function) {
        return timers_.add(period, std::move(function));
    }
    // The thread still has the state, start and CPU that end then. They are not cut to the window.
    [[nodiscard]] Subscription on_state_end(StateObservers::Function function) {
        return model_.state_observers.add(std::move(function));
    }
    // The first thread has woken the second, and no interrupt did it.
    [[nodiscard]] Subscription on_wake(WakeObservers::Function function) {
        return model_.scheduler.wake_observers().add(std::move(function));
    }
    // Every wake-up as it was recorded, before the model hears of it.
    [[nodiscard]] Subscription on_wakeup_event(Observers<const Wakeup&>::Function function) {
        return wakeup_observers_.add(std::move(function));
    }
    // Each sample that is counted for a stack: its thread or kNoThread, itself, and its stack.
    [[nodiscard]] Subscription on_sample(SampleObservers::Function function) {
        return model_.sampler.observers().add(std::move(function));
    }
    // Each call of a step, also outside the window: its stream, its thread and its time.
    [[nodiscard]] Subscription on_step(StepObservers::Function function) {
        return model_.steps.observers().add(std::move(function));
    }
    [[nodiscard]] Subscription on_job_end(JobObservers::Function function) {
        return model_.jobs.observers().add(std::move(function));
    }
    // Once it has been judged: its stream, the frame and, if it is a stutter, its explanation.
    [[nodiscard]] Subscription on_frame(FrameObservers::Function function) {
        return model_.frames.observers().add(std::move(function));
    }

private:
    void take(EventPointer event) override;
    void run_what_is_due(Timestamp time);
    void update_due();

    template <class Event>
    void route(const Event& event);
    template <class Event>
    void hand_out(const Event& event);

    Timestamp due_ = kTimeZero;  // Of the timers, the frames or the sweeper, whichever is first.
    Observers<const Wakeup&> wakeup_observers_;
    Model model_;
    Timers timers_{model_.window};
    Sweeper sweeper_{model_};
    Prefetcher prefetcher_{model_.threads, model_.domains, model_.kernel_cpus, model_.occupancy};
};

}  // namespace ringside
