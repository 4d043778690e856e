// Divides one CPU's count, and the time for which it was counted, among the threads that ran there.
//
// The counter is in a group that is read at every switch, so what it has gained since the reading
// before belongs to the thread that is leaving. While the group is rotated off the PMU it misses
// switches. A tracking group, which has only software events and is never rotated, reports those
// in the same ring. A reading that spans a missed switch or lost records may hold the counts of
// several threads, so it goes to no one.
#pragma once

#include <map>
#include <optional>

#include "base/ids.h"
#include "base/time.h"
#include "perf/records/record.h"

namespace ringside {

// A group as the kernel reads it. In the counter's group, the count follows.
struct GroupReading {
    static constexpr std::uint64_t kTrackingMembers = 2;

    std::uint64_t members = 0;
    Duration enabled{};
    Duration running{};
    std::int64_t switches = 0;
    std::int64_t clock = 0;

    [[nodiscard]] Duration paused() const { return enabled - running; }
};

// A shorter pause is not rotation, but the kernel rescheduling its events.
inline constexpr Duration kShortestPause = 50us;

struct ThreadCount {
    std::int64_t value = 0;
    Duration enabled{};  // For which the thread ran.
    Duration counted{};  // The part of that in which `value` was counted.

    ThreadCount& operator+=(const ThreadCount& other) {
        value += other.value;
        enabled += other.enabled;
        counted += other.counted;
        return *this;
    }
    bool operator==(const ThreadCount&) const = default;
};

using CountsByThread = std::map<std::pair<Pid, Tid>, ThreadCount>;

[[nodiscard]] ThreadCount sum_of(const CountsByThread& counts);

class CountSplitter {
public:
    // `is_tracked` says whether the tracking group runs from the start.
    explicit CountSplitter(bool is_tracked) : is_tracked_(is_tracked) {}

    // Samples have the thread, the time, and then their group's reading.
    void take(Record record);
    // The tracking group has been turned off. Its next sample shows that it is on again.
    void end_tracking() { is_tracked_ = false; }

    // All since the last call, without the idle task.
    [[nodiscard]] CountsByThread take_counts();

private:
    using ThreadId = CountsByThread::key_type;

    struct Sample {
        ThreadId thread;
        Timestamp time;
        GroupReading group;
        std::int64_t value = 0;
    };

    struct Switch {
        ThreadId leaving;
        bool is_from_tracking;

        bool operator==(const Switch&) const = default;
    };

    void take_sample(ByteReader reader);
    void take_reading(const Sample& sample);
    void take_tracking(const Sample& sample);
    bool pair_up(Switch next);
    void charge_time(const Sample& sample);
    void share_out_unowned();

    CountsByThread counts_;
    Duration unowned_{};  // Time in which it is not known who ran.
    std::optional<Timestamp> charged_until_;
    Sample last_reading_{};
    std::int64_t tracked_switches_ = 0;
    std::int64_t missed_switches_ = 0;  // Since the last reading.
    std::optional<Switch> unpaired_;
    ThreadId exiting_{kNoPid, kNoTid};
    bool is_tracked_;
    bool is_in_gap_ = false;  // Switches may have gone unreported since the last sample.
    bool spans_gap_ = false;  // The same, since the last reading.
};

}  // namespace ringside
