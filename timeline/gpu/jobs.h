// Follows GPU jobs from submission to completion, and turns them into their engines' time. What
// a GPU's own load has beyond that time goes to an engine with no owner.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/observers.h"
#include "timeline/gpu/engines.h"
#include "timeline/gpu/ring_time.h"
#include "timeline/gpu/untracked_load.h"
#include "timeline/sched/journal.h"
#include "timeline/store/health.h"

namespace ringside {

// A job that is executing on an engine.
struct OpenJob {
    Timestamp start;
    EngineIndex engine;
    ThreadIndex submitter;
    std::optional<Duration> queued{};
    Duration ring_wait{};
};

using JobObservers = Observers<const OpenJob&, Timestamp>;

class Jobs {
public:
    struct Parts {
        const TimeWindow& window;
        const ThreadTable& threads;
        Census& census;
        Health& health;
        LimitsReached& limits;
        const Gpus& gpus;
        Engines& engines;
        Journal& journal;
    };

    explicit Jobs(Parts parts) : parts_(parts) {}

    void apply(const JobQueued& event);
    void apply(const JobHandedOver& event);
    void apply(const HandOverEnded& event);
    void apply(const JobPreempted& event);
    void apply(const JobDone& event);
    void apply(const JobDismissed& event) { jobs_.erase(event.key); }
    void apply(const GapEdge& event);
    void apply(const SensorReading& event);
    void apply(const PowerReading& event);

    [[nodiscard]] JobObservers& observers() { return observers_; }

    [[nodiscard]] std::vector<OpenJob> executing() const;

private:
    struct Job {
        Timestamp first_seen;
        std::optional<Timestamp> queued{};
        std::optional<Timestamp> handed_over{};  // The first time.
        std::optional<Timestamp> on_ring_since{};
        std::optional<Timestamp> started{};
        EngineIndex engine = kNoEngine;
        Quality quality = Quality::traced;
        ThreadHandle submitter{};
        std::optional<std::uint64_t> gpu_context{};
        bool counted_as_submitted = false;
        bool is_ignored = false;  // It is on one of several GPUs, and readings tell of each.
    };

    // What the scheduler is giving to a driver on one thread.
    struct HandOver {
        JobKey key;
        std::string engine;
        bool has_driver_event = false;
    };

    struct Ring {
        RingTime time{};
        // The hand-over of the job that ended last. Older open jobs may have lost their end.
        Timestamp overtaken_before = kTimeZero;
        std::optional<std::uint64_t> last_context{};
    };

    Job& start_job(JobKey key, Timestamp time);
    void give_up_older_half();
    void set_submitter(Job& job, Task task);
    void set_engine(Job& job, EngineName name);
    bool joins_scheduler_job(const JobHandedOver& event);
    void leave_ring(Job& job, Timestamp time, std::optional<Duration> measured);
    void finish(Job& job, Timestamp time, std::optional<Duration> measured);
    void compare_load(const std::string& device, Interval interval, double percent);
    [[nodiscard]] OpenJob describe(const Job& job, Timestamp start) const;
    [[nodiscard]] ThreadIndex submitter_of(const Job& job) const;

    Parts parts_;
    std::map<JobKey, Job> jobs_;
    std::map<Tid, HandOver> hand_overs_;
    std::map<EngineIndex, Ring> rings_;
    std::map<std::string, UntrackedLoad> untracked_;
    Timestamp doubted_until_ = kTimeZero;
    JobObservers observers_;
};

}  // namespace ringside
