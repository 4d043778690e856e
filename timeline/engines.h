// Follows GPU jobs from submission to completion, and turns them into busy time for each engine.
//
// A job is handed to the ring while earlier ones may still be executing. It is taken to start at
// the later of its hand-over and the previous job's end, so an engine's jobs never overlap.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "timeline/census.h"
#include "timeline/health.h"
#include "timeline/span_listener.h"

namespace ringside {

struct Engine {
    std::string device;  // Empty where the events do not say; see Engines::device_of().
    std::string name;
    EngineUse total{};
    EngineUse unowned{};  // Jobs whose submission was not seen.
    History unowned_history;
    Timestamp last_end = kDawn;
};

class Engines {
public:
    static constexpr std::size_t kEngineLimit = 1024;
    // Past this many unfinished jobs, the older half is given up.
    static constexpr std::size_t kJobLimit = 16384;

    struct Parts {
        const TimeWindow& window;
        ThreadTable& threads;
        Ledger& ledger;
        Census& census;
        Health& health;
    };

    Engines(Parts parts, HistoryShape shape) : parts_(parts), shape_(shape) {}

    void apply(const GpuFound& event);
    void apply(const JobQueued& event);
    void apply(const JobHandedOver& event);
    void apply(const HandOverEnded& event);
    void apply(const JobDone& event);

    // Ends may go missing from here on, so no job so far can be assumed to be still executing.
    void doubt_open_jobs(Timestamp time) { doubted_until_ = time; }

    void set_listener(SpanListener* listener) { listener_ = listener; }

    [[nodiscard]] const std::vector<GpuFound>& gpus() const { return gpus_; }
    [[nodiscard]] const std::deque<Engine>& all() const { return engines_; }
    [[nodiscard]] std::vector<OpenJob> executing() const;

    // Events before Linux 6.17 name no device. With one candidate GPU, it must be that one.
    [[nodiscard]] std::optional<std::string> device_of(const Engine& engine) const;

private:
    struct Job {
        EngineIndex engine = kNoEngine;
        Timestamp first_seen;
        std::optional<Timestamp> handed_over{};
        ThreadIndex submitter = kNoThread;
        std::uint64_t submitter_serial = 0;
    };

    EngineIndex find_or_add(EngineName name);
    Job& start_job(JobKey key, Timestamp time);
    void give_up_older_half();
    void finish(const Job& job, Interval on_ring);
    [[nodiscard]] ThreadIndex submitter_of(const Job& job) const;

    Parts parts_;
    HistoryShape shape_;
    std::vector<GpuFound> gpus_;
    std::deque<Engine> engines_;
    std::map<JobKey, Job> jobs_;
    std::map<Tid, JobKey> being_handed_over_;
    // For each engine, the hand-over of the job that ended last. Older open jobs lost their end.
    std::vector<Timestamp> overtaken_before_;
    Timestamp doubted_until_ = kDawn;
    SpanListener* listener_ = nullptr;
};

}  // namespace ringside
