// The table of GPU engines, and the charging of their time to threads. Each engine takes its time
// from the best source that has spoken for it: jobs that are traced, readings, or jobs in flight.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "timeline/gpu/gpus.h"
#include "timeline/sched/journal.h"

namespace ringside {

// All of an engine that adds up.
struct EngineTotals {
    EngineUse all{};
    EngineUse unowned{};
    Duration polled{};  // The time that readings cover.
    Duration event_wait{};
    Duration semaphore_wait{};
    std::int64_t context_switches = 0;
};

// All of an engine but its history.
struct EngineState {
    std::string device;  // Empty where it is not known.
    std::string name;
    std::optional<Quality> quality{};  // None until something has told of its time.
    std::int64_t capacity = 1;
    bool counts_submissions = false;
    bool counts_ends = false;
    bool counts_switches = false;
    bool has_stalls = false;
    Timestamp polled_until = kTimeZero;
    EngineTotals totals{};

    // False for one that was only mentioned, by a fence or a job that then went elsewhere.
    [[nodiscard]] bool exists() const { return quality || !totals.all.is_none(); }

    [[nodiscard]] std::optional<std::int64_t> jobs_of(const EngineUse& use) const {
        if (counts_ends || counts_submissions) {
            return counts_ends ? use.jobs : use.submitted;
        }
        return std::nullopt;
    }
};

struct Engine : EngineState {
    History unowned_history;
    History polled_history;
    History event_wait_history;
    History semaphore_history;
    History job_history;  // A tick for each.
};

class Engines {
public:
    struct Parts {
        const TimeWindow& window;
        const ThreadTable& threads;
        DomainTable& domains;
        Ledger& ledger;
        Census& census;
        LimitsReached& limits;
        Journal& journal;
    };

    Engines(Parts parts, HistoryShape shape) : parts_(parts), shape_(shape) {}

    void apply(const EngineReading& event);
    void apply(const ClientReading& event);

    // kNoEngine if the table is full.
    EngineIndex find_or_add(std::string_view device, std::string_view name);

    // Offers a source for the engine's time, and tells whether it is the best so far.
    bool accepts(EngineIndex index, Quality quality);

    // With kNoThread, these go to no one. Time is cut to the window; counts are not.
    void charge(EngineIndex index, ThreadIndex owner, const Spread& busy);
    void count(EngineIndex index, ThreadIndex owner, const EngineUse& counts);
    void tick(EngineIndex index, ThreadIndex owner, Timestamp time);

    Engine& operator[](EngineIndex index) { return engines_[number(index)]; }
    const Engine& operator[](EngineIndex index) const { return engines_[number(index)]; }
    [[nodiscard]] const std::deque<Engine>& all() const { return engines_; }

private:
    Parts parts_;
    HistoryShape shape_;
    std::deque<Engine> engines_;
};

}  // namespace ringside
