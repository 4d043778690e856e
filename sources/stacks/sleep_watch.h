// Finds out where the workload's threads sleep, when they do so for unusually long.
//
// Copying a stack at every switch would cost too much. Only the registers are kept. The stack of a
// sleeping thread stays as it is, so it is read from the thread's memory if the sleep turns out
// long.
#pragma once

#include <unordered_map>

#include "perf/rings/channel.h"
#include "sources/stacks/sleep_habits.h"
#include "sources/stacks/stack_stream.h"
#include "sources/stacks/thread_state.h"

namespace ringside {

inline constexpr std::string_view kSleepSource = "sleeps";

class SleepWatch final : private MergedStream {
public:
    static constexpr Duration kPeriod = 10ms;

    static Result<std::unique_ptr<SleepWatch>> open(const ChannelTargets& targets, Rights& rights);

    // Call it each kPeriod for as long as it returns true. `stacks` must be up to date.
    bool look(Timestamp now, bool is_wanted, StackStream& stacks, Notes& notes);

private:
    // The last time that a thread left its CPU.
    struct Departure {
        Timestamp time;
        Task task;
        SleepSite site;
        std::uint64_t abi;
        ByteBuffer registers;
        bool is_settled = false;  // It needs no further look.
    };

    explicit SleepWatch(Channel channel);

    void take(Bytes records) override;
    void loss_began(RingName /*ring*/, Timestamp /*time*/) override {}
    void loss_ended(RingName /*ring*/, Timestamp /*time*/, std::uint64_t count) override {
        switches_ += static_cast<std::int64_t>(count);
    }

    void note_departure(const Origin& origin, const StackCopy& copy);
    void review_load(Timestamp now, Notes& notes);
    void examine(const Departure& departure, StackStream& stacks, Notes& notes);

    Channel channel_;
    RecordLayout layout_;
    RingMerger merger_{*this};
    SleepHabits habits_;
    std::unordered_map<Tid, Departure> departures_;
    ByteBuffer stack_;
    bool is_on_ = false;
    bool has_told_of_refusal_ = false;
    Timestamp resting_until_ = kTimeZero;
    // Since the load was last reviewed.
    Timestamp reviewed_ = kTimeZero;
    std::int64_t switches_ = 0;
    std::int64_t looks_ = 0;
};

}  // namespace ringside
