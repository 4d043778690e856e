// What the timeline can be told about frames, and the causes of slow ones.
#pragma once

#include <string_view>

#include "base/enum_array.h"
#include "base/ids.h"
#include "base/time.h"

namespace ringside {

// Recordings store these numbers.
enum class FrameSource : std::uint8_t { uprobe, layer, shim, fifo, program, step, mangohud, count };

inline constexpr auto kFrameSourceNames =
    names_of<FrameSource>({"uprobe", "layer", "shim", "fifo", "program", "step", "mangohud"});

// How good a present's time is. Recordings store these numbers.
enum class Timing : std::uint8_t {
    exact,
    when_read,  // The reader's wake-up may tell better.
    unknown,    // It queued behind others. It is counted, and the frames beside it have no length.
    after_words,  // As `when_read`, but a zone or a plot came first, and woke the reader.
    count
};

// A thread has handed a picture over, or has ended a step. It may be told a little later.
struct Present {
    Timestamp at;
    Task task{};
    FrameSource source{};
    std::uint64_t window = 0;
    bool is_relayed = false;  // `task` only read of it, and was woken by whoever wrote.
    Timing timing = Timing::exact;
};

// Recordings store these numbers.
enum class SurfaceChange : std::uint8_t {
    attached,   // The layer or the shim in the process has reached ringside.
    created,    // It has made something to present to.
    destroyed,  // It has torn something down. Unless it presents again, that was its window.
    exited,
    count
};

// Like a present, it may be told a little later.
struct SurfaceEvent {
    Timestamp at;
    Pid pid = kNoPid;
    SurfaceChange change{};
};

// All that the layer and the shim had seen `until` then has been told.
struct WiresRead {
    Timestamp until;
};

// The source that is listed if the layer and the shim have been built for 32-bit programs too.
inline constexpr std::string_view kI386Source = "i386";

// A thread had to wait for a page to be read in.
struct MajorFault {
    Timestamp time;
    Task task;
};

enum class Cause : std::uint8_t {
    cpu_bound,
    preempted,
    throttled,
    blocked,
    io,
    sleep,
    gpu_bound,
    gpu_contended,
    display,
    stopped,
    memory,
    unknown,
    count
};

inline constexpr auto kCauseNames =
    names_of<Cause>({"cpu_bound", "preempted", "throttled", "blocked", "io", "sleep", "gpu_bound",
                     "gpu_contended", "display", "stopped", "memory", "unknown"});

// Which kind of its cause it was.
enum class Reason : std::uint8_t {
    none,
    shader_compile,
    graphics_driver,
    new_memory,
    read,
    write,
    fsync,
    busy,
    timer,
    child,
    page_faults,
    network,
    signal,
    debugger,
    freezer,
    lock,
    socket,
    pipe,
    poll,
    busy_disk,
    reclaim,
    compaction,
    swap,
    refault,
    steal,
    interrupts,
    count
};

inline constexpr auto kReasonNames = names_of<Reason>(
    {"",       "shader_compile", "graphics_driver", "new_memory", "read",        "write",
     "fsync",  "busy",           "timer",           "child",      "page_faults", "network",
     "signal", "debugger",       "freezer",         "lock",       "socket",      "pipe",
     "poll",   "busy_disk",      "reclaim",         "compaction", "swap",        "refault",
     "steal",  "interrupts"});

}  // namespace ringside
