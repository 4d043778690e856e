// Where the time of an interval went: to which causes, and because of whom.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "timeline/events/frame_events.h"
#include "timeline/events/wait_events.h"
#include "timeline/store/indices.h"

namespace ringside {

// Why a part of the time has no known cause or, with the last, why a stop is put on the thread that
// ended it.
enum class Doubt : std::uint8_t {
    none,
    no_record,
    no_waker,
    idle_cpu,
    idle_gpu,
    never_woken,
    no_sender
};

struct BlameKey {
    Cause cause;
    ThreadIndex culprit = kNoThread;
    Reason reason = Reason::none;
    Doubt doubt = Doubt::none;

    auto operator<=>(const BlameKey&) const = default;
};

struct SampledStack {
    StackIndex stack;
    std::shared_ptr<const std::string> file{};  // See StackUnwound.
    Duration weight{};  // The time that it stands for. It is negative for a normal interval's.
};

// Where a thread of a chain was asleep.
struct SampledSleep {
    ThreadIndex thread;
    Timestamp looked;  // It tells one sleep from another.
    WaitKind kind;
    StackIndex stack;
    std::shared_ptr<const std::string> file;
    Duration time;
};

// What a wait was for, where that has a name.
struct Venue {
    EngineIndex engine = kNoEngine;
    DiskId disk = kNoDisk;
    std::shared_ptr<const std::string> interrupt{};
};

struct BlameShare {
    Duration time{};
    Interval longest{};
    std::vector<ThreadIndex> chain{};  // Of the longest piece: each thread waited for the next.
    Venue venue{};                     // Of that too.
    std::vector<SampledSleep> sleeps{};
    // Taken while the culprit ran. The clock's are more, and the unwound ones have their callers.
    std::vector<SampledStack> samples{};
    std::vector<SampledStack> unwound{};

    void add(const BlameShare& other);
};

// A stretch of the path, as the last thread of its chain had it.
struct PathPiece {
    Interval interval;
    ThreadIndex thread;
    Cause cause;
    EngineIndex engine = kNoEngine;
};

// The threads whose own work an interval is. Any other can only hold it up.
using Owners = std::vector<ThreadIndex>;

// As it comes from the path, any thread's running is `cpu_bound`, its sleep on a timer is `sleep`,
// and its unexplained time is `unknown`.
struct Blame : std::map<BlameKey, BlameShare> {
    Duration running{};              // In which any thread of a chain was on a CPU.
    Duration on_efficiency_cores{};  // Of that.
    // For each thread of the interval's process, its running and its sleeping on timers.
    std::map<ThreadIndex, Duration> held{};
    std::map<std::pair<ThreadIndex, std::string>, Duration> zones{};  // By thread and name.
    std::vector<PathPiece> pieces{};  // Only if they were asked for.
    bool lacked_room = false;         // The journal had dropped some of that time.

    [[nodiscard]] Duration length() const;
    [[nodiscard]] EnumArray<Cause, Duration> by_cause() const;
    // With those three as `blocked` for all but the owners.
    [[nodiscard]] Blame seen_by(const Owners& owners) const;
    void list_stacks(IndexSet<StackIndex>& stacks) const;
};

}  // namespace ringside
