// The table of threads. A tid that is used again gets a new entry.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/ids.h"
#include "timeline/events/events.h"
#include "timeline/store/indices.h"
#include "timeline/store/tallies.h"
#include "timeline/store/usage.h"

namespace ringside {

struct EngineUse {
    Duration busy{};
    std::int64_t jobs = 0;       // Those that ended.
    std::int64_t submitted = 0;  // Counted only for drivers whose events may tell no more.
    Duration queued{};           // From submission to the ring.
    Duration ring_wait{};        // On the ring, behind other jobs.

    [[nodiscard]] bool is_none() const { return busy == 0ns && jobs == 0 && submitted == 0; }

    EngineUse& operator+=(const EngineUse& other) {
        busy += other.busy;
        jobs += other.jobs;
        submitted += other.submitted;
        queued += other.queued;
        ring_wait += other.ring_wait;
        return *this;
    }
};

enum class RunState : std::uint8_t {
    unknown,
    asleep,
    waiting,
    on_cpu,       // Its time is charged through the CPU that runs it.
    running_own,  // Known to run only from its own switch records.
};

// Whose scheduler gives a thread its CPU. A vCPU of Xen's is kept as a thread too.
enum class Host : std::uint8_t { kernel, xen, count };

// Only RunStates writes this.
struct ThreadState {
    RunState state = RunState::unknown;
    bool woken_on_cpu = false;
    bool was_woken = false;  // Its wait began with a wake-up, which need not name its queue.
    bool sleeps_uninterruptibly = false;
    Stop stop = Stop::none;
    bool waits_for_gpu = false;
    bool makes_room = false;  // It is reclaiming or compacting memory.
    Charge runs_as = Charge::task;
    bool is_listed = false;  // Among the threads whose states may be open.
    CpuId cpu = kNoCpu;
    Timestamp state_since = kTimeZero;
    Timestamp wait_began = kTimeZero;  // Earlier than that, if it has moved from queue to queue.

    [[nodiscard]] bool is_running() const {
        return state == RunState::on_cpu || state == RunState::running_own;
    }
};

// Only Census writes this.
struct ThreadIdentity {
    using NameField = std::array<char, 16>;

    NameField name_field{};  // The name as the last switch had it, or zeros.
    Pid pid = kNoPid;
    Tid tid = kNoTid;
    bool exited = false;
    bool in_workload = false;
    bool is_kernel = false;
    Host host = Host::kernel;
    std::int32_t vcpu = -1;
    Pid parent = kNoPid;    // For a main thread: the process that started its own.
    CgroupHandle cgroup{};  // In the hierarchy that sets CPU quotas.
    Timestamp exit_time = kNever;
    Timestamp last_exec = kTimeZero;
    std::string name;
    std::string name_before_exec;
    std::string program;  // The name that its last exec gave it, if that was seen.

    [[nodiscard]] bool is_nameless() const { return name_field.front() == '\0' && name.empty(); }
};

struct EngineUses : std::map<EngineIndex, EngineUse> {
    EngineUses& operator+=(const EngineUses& other) {
        for (const auto& [engine, use] : other) {
            (*this)[engine] += use;
        }
        return *this;
    }
    [[nodiscard]] bool is_none() const {
        return std::ranges::all_of(*this, [](const auto& entry) { return entry.second.is_none(); });
    }
};

// Which CPUs something has been on. Those that are 64 apart share a bit.
struct CpuMask {
    std::uint64_t bits = 0;

    static std::uint64_t bit_of(CpuId cpu) {
        return std::uint64_t{1} << (static_cast<unsigned>(number(cpu)) % 64);
    }
    void add(CpuId cpu) { bits |= bit_of(cpu); }
    [[nodiscard]] bool may_hold(CpuId cpu) const { return (bits & bit_of(cpu)) != 0; }
};

// Only Ledger writes this.
struct alignas(64) ThreadAccount {
    DomainIndex domain = kOtherDomain;
    DomainIndex previous_domain = kOtherDomain;
    bool keeps_tallies = true;
    CpuId last_cpu = kNoCpu;
    Timestamp joined = kTimeZero;
    std::uint64_t last_span = 0;
    std::int64_t switches = 0;
    Tallies tallies;  // Its part of its domain's, for as long as that may turn out to be another.
    Usage usage;
    Usage usage_at_joining;
    Duration run_elsewhere{};  // Its run time when it came to `last_cpu`.
    CpuMask cpus_run_on{};
    std::int64_t samples = 0;
    EngineUses engines;
};

// In each part, what every switch touches comes first, so that it lies in few cache lines.
struct Thread : ThreadState, ThreadIdentity, ThreadAccount {};

class ThreadTable : private SlotTable<ThreadIndex, Thread> {
public:
    using SlotTable::contains;
    using SlotTable::handle_of;
    using SlotTable::indices;
    using SlotTable::size;
    using SlotTable::transformed;

    const Thread& operator[](ThreadIndex index) const { return SlotTable::operator[](index); }

    // Each is for that part's one writer.
    ThreadState& state(ThreadIndex index) { return SlotTable::operator[](index); }
    ThreadIdentity& identity(ThreadIndex index) { return SlotTable::operator[](index); }
    ThreadAccount& account(ThreadIndex index) { return SlotTable::operator[](index); }

    [[nodiscard]] ThreadIndex find(Tid tid) const {
        const auto value = static_cast<std::size_t>(number(tid));
        if (!is_thread(tid) || !pages_[value / kPageSize]) {
            return kNoThread;
        }
        return (*pages_[value / kPageSize])[value % kPageSize];
    }

    // kNoThread once it has been folded.
    [[nodiscard]] ThreadIndex find(ThreadHandle handle) const {
        return contains(handle) ? handle.index : kNoThread;
    }

    // Makes references to other threads invalid. `tid` must satisfy is_thread().
    ThreadIndex add(Tid tid);

    // The entry stays, but its tid no longer leads to it.
    void release_tid(ThreadIndex index);
    void remove(ThreadIndex index);

    // Removes the entries of threads that have been folded.
    template <class Value>
    void erase_folded(std::map<ThreadHandle, Value>& map) const {
        std::erase_if(map, [this](const auto& entry) { return !contains(entry.first); });
    }

    // Those that a tid leads to.
    [[nodiscard]] std::size_t living() const { return living_; }

private:
    static constexpr std::size_t kPageSize = 1024;
    using Page = std::array<ThreadIndex, kPageSize>;

    ThreadIndex& slot_of(Tid tid);

    // Indexed by tid: the look-up runs for every event, and this is cheaper than hashing.
    std::vector<std::unique_ptr<Page>> pages_{kTidLimit / kPageSize};
    std::size_t living_ = 0;
};

}  // namespace ringside
