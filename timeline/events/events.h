// Everything that the timeline can be told. Decoders make these from records, in time order.
// They speak of threads and never of domains.
// More are in gpu_events.h, domain_events.h, frame_events.h, profile_events.h and wait_events.h.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/ids.h"
#include "base/time.h"
#include "timeline/events/channel_kind.h"
#include "timeline/events/mode.h"
#include "timeline/events/profile_events.h"

namespace ringside {

// ---- The capture itself

// What the sources can tell. A figure that nothing covers is unknown, not zero.
struct Coverage {
    bool switches = false;        // Every switch on the CPUs.
    bool waits = false;           // Wake-ups, or polled run queue delays.
    bool own_switches = false;    // Switches of the workload's threads alone.
    bool polled = false;          // Readings of /proc stand in for the switches.
    Duration user_only_period{};  // The sampling period, if samples of the kernel are withheld.
    bool only_some_cpus = false;  // Threads can run where nothing watches.
    bool gpu_waits = false;       // Threads' waits for a GPU's fences.
    bool migrations = false;      // Moves of threads between the CPUs' queues.
    bool interrupts = false;
    bool guests = false;  // Entries to and exits from KVM's guests.
    bool halts = false;   // The ends of their vCPUs' halts.
    bool quotas = false;  // Readings of every cgroup that has one.
    bool relayed_presents = false;
    bool polled_presents = false;  // Some come late, and WiresRead says when all have.
    bool hides_quotas = false;     // Other cgroups may have quotas that cannot be read from here.
    bool unwound_stacks = false;   // The workload's stacks are sampled apart, and told late.
    bool disks = false;            // Their requests, and the completions.
    bool reclaim = false;
    // The way out of idle counts as the woken thread's run. Files that do not say so keep the
    // figures of the tool that wrote them.
    bool idle_exits = false;
};

// The stream's tracepoints follow single tasks, so they do not show all that a CPU ran.
struct OnlySomeTasks {};

struct WindowOpened {
    Timestamp time;
    Duration warm_up{};  // The figures begin this much later.
};

// The figures end here. The stream goes on for a moment, for the sources that tell late.
struct WindowEnded {
    Timestamp time;
};

struct WindowClosed {
    Timestamp time;
};

// A file has no more events, whether or not it closed its window.
struct StreamEnded {};

struct CpuListed {
    CpuId cpu = kNoCpu;
};

// Recordings store these numbers.
enum class Availability : std::uint8_t { on, off, unavailable, count };

struct SourceStatus {
    std::string name;
    Availability state = Availability::on;
    std::string reason{};  // Why it is not on and what would enable it, or a limit to know of.
};

// ringside's own CPU time so far.
struct SelfUsage {
    Timestamp time;
    Duration cpu_time{};
};

// Recordings store these numbers.
enum class GapReason : std::uint8_t { lost, paused, not_recorded, shed, offline, count };

// From here on, a ring's records are missing. With no channel, all of the CPU's are.
struct GapBegan {
    Timestamp time;
    CpuId cpu = kNoCpu;
    std::optional<ChannelKind> channel{};
    GapReason reason = GapReason::lost;
    Timestamp since =
        kTimeZero;  // For one that was noticed late: when all was last known to be well.
    // In another tool's file that shows no overrun, a CPU that has no records yet has been quiet.
    // Recordings do not store this.
    bool is_quiet = false;
};

struct GapEnded {
    Timestamp time;
    CpuId cpu = kNoCpu;
    std::optional<ChannelKind> channel{};
    std::uint64_t lost = 0;  // Records that the kernel dropped.
};

// What pairs the beginning of a mark with its end. Marks with the same key nest.
enum class MarkKey : std::int64_t {};

// A label on the time axis.
struct Mark {
    Timestamp time;
    std::string text{};
    Tid tid = kNoTid;                  // The thread that wrote it, if it came from a program.
    std::optional<MarkKey> key{};      // Set if a MarkClosed will give it a length.
    std::optional<Duration> length{};  // If it tells its own. A negative one has ended at `time`.
};

struct MarkClosed {
    Timestamp time;
    MarkKey key;
};

// A value that a program has given to one of its plots.
struct PlotPoint {
    Timestamp time;
    std::string_view name;
    double value;
};

// ---- Who is who

// A thread that exists, as found in /proc. Telling of it twice does no harm.
struct ThreadSeen {
    Timestamp time;
    Task task{};
    Pid parent = kNoPid;
    bool is_kernel = false;
    std::string name{};
    std::string program{};       // For a main thread: the name that its exec gave it, if known.
    bool goes_by_title = false;  // Where the two differ, `name` says more: see ProcessName.
};

struct Fork {
    Timestamp time;
    Task child;
    Task parent;
};

struct Rename {
    Timestamp time;
    Task task;
    std::string_view name;
    bool is_exec = false;
};

// A name that the thread had at some time, which will do for as long as no other is known.
struct NameHint {
    Task task;
    std::string_view name;
};

struct ThreadExit {
    Timestamp time;
    Task task{};
};

// This process and its descendants are the workload.
struct WorkloadRoot {
    Pid pid = kNoPid;
    std::string name{};
    bool may_be_wrapper = false;  // Its name then gives way to that of the real program.
};

// The command that ringside launched has ended.
struct CommandEnded {
    Timestamp time;
    int exit_status = 0;            // As a shell gives it.
    int signal = 0;                 // That killed it, if one did.
    std::int64_t left_running = 0;  // Processes that it started.
};

enum class DomainKind : std::uint8_t {
    vm,
    container,
    cgroup,
    workload,
    kernel,
    process,
    other,
    count
};

// ---- CPUs

enum class Departure : std::uint8_t { runnable, asleep, dead };

// What keeps a thread from running that is not waiting for anything.
enum class Stop : std::uint8_t { none, signal, debugger, freezer };

// The names in this and in a wake-up end at their first NUL, if they have one.
struct Switch {
    Timestamp time;
    CpuId cpu;
    Task previous;
    Departure departure;
    Tid next;
    std::string_view previous_name{};
    std::string_view next_name{};
    bool is_uninterruptible = false;
    Stop stop = Stop::none;
};

struct Wakeup {
    Timestamp time;
    Tid tid;
    CpuId target;
    std::string_view name{};
    CpuId cpu = kNoCpu;  // The waker's.
    Task current{};
    bool in_interrupt = false;
    bool in_hard_interrupt = false;
};

struct Migration {
    Timestamp time;
    Tid tid;
    CpuId target;
};

enum class InterruptEdge : std::uint8_t { irq_entry, irq_exit, softirq_entry, softirq_exit };

struct Interrupt {
    Timestamp time;
    CpuId cpu;
    Task interrupted;
    InterruptEdge edge;
    std::string_view name{};  // Of an entry.
};

// ---- Without rights

// One of the workload's threads came onto a CPU or, with a departure, left it.
struct OwnSwitch {
    Timestamp time;
    CpuId cpu;
    Task task;
    std::optional<Departure> departure;
};

// A CPU's clock ticks since `start`, from /proc/stat.
struct CpuReading {
    Timestamp time;
    Timestamp start{};
    CpuId cpu = kNoCpu;
    std::int64_t user = 0;
    std::int64_t kernel = 0;
    std::int64_t irq = 0;
    std::int64_t softirq = 0;
    std::int64_t idle = 0;
};

// What a thread has used since `start`, from /proc.
struct ThreadReading {
    Timestamp time;
    Timestamp start{};
    Task task{};
    Duration run{};
    Duration wait{};
    Duration user{};  // Counted in ticks, so only good for a ratio.
    Duration kernel{};
    std::int64_t switches = 0;
};

}  // namespace ringside
