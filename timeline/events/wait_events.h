// What the timeline can be told about why threads are held up: disks, memory, stops and sleeps.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_array.h"
#include "base/ids.h"
#include "base/time.h"

namespace ringside {

// ---- Disks

// As tracepoints have it: the major number above the twenty bits of the minor.
enum class DiskId : std::int32_t {};
inline constexpr DiskId kNoDisk{-1};
inline constexpr unsigned kMinorBits = 20;

struct DiskNamed {
    DiskId disk = kNoDisk;
    std::string name{};
};

// A stretch of a disk, in sectors of 512 bytes. A flush of its cache has none.
struct Extent {
    DiskId disk;
    std::uint64_t sector;
    std::uint32_t sectors;
};

struct DiskRequest {
    Timestamp time;
    Task task;
    Extent extent;
    bool is_write;
};

// It can cover several requests, which the kernel has merged.
struct DiskCompletion {
    Timestamp time;
    Extent extent;
};

// A file that was clean has been written to.
struct InodeDirtied {
    Task task;
    std::uint64_t inode;
};

// A thread of the kernel's begins or ends writing a file's dirty pages out.
struct InodeWriteback {
    Task task;
    std::uint64_t inode;
    bool begins;
};

// ---- Memory

enum class MemoryWork : std::uint8_t { reclaim, reclaim_at_limit, compaction };

// A thread has to make room before it gets the memory that it has asked for.
struct MemoryStall {
    Timestamp time;
    Task task;
    MemoryWork work;
    bool begins;
};

struct ResidentReading {
    Timestamp time;
    Pid pid = kNoPid;
    std::int64_t resident_bytes = 0;
    // Of the cgroups that it is in, the one that is nearest to a memory limit. Empty if none has
    // one.
    std::string cgroup{};
    // 0 while the cgroup is far from it. If that reclaims all the same, it had another limit.
    std::int64_t limit_bytes = 0;
};

// Of the whole machine. All but the first count pages.
struct PagingReading {
    Interval interval{};
    std::int64_t major_faults = 0;
    std::int64_t read = 0;
    std::int64_t refaulted = 0;  // Of files, read again soon after they had been reclaimed.
    std::int64_t swapped_in = 0;
};

// ---- Pressure

// Recordings store these numbers.
enum class Resource : std::uint8_t { cpu, io, memory, count };

inline constexpr auto kResourceNames = names_of<Resource>({"cpu", "io", "memory"});

// The kernel's own figure: the time in which some thread was stalled for lack of the resource.
struct PressureReading {
    Interval interval{};
    Pid pid = kNoPid;  // One that is in the container, guest or service. None for the machine.
    Resource resource{};
    Duration stalled{};
};

// ---- Stops

struct StopSent {
    Timestamp time;
    Task sender;
    Tid target;
};

// Of version 2.
struct CgroupFrozen {
    Timestamp time;
    Task by;
    std::string_view path;
    bool is_frozen;  // False as it is thawed.
};

// ---- Sleeps

// What a sleeping thread has asked the kernel for. Recordings store these numbers.
enum class WaitKind : std::uint8_t {
    unknown,
    lock,
    read,
    write,
    fsync,
    socket,
    pipe,
    poll,
    child,
    timer,
    frozen,
    count
};

// One of the workload's threads was found in a sleep that is unusual for it. It is told late.
struct SleepSampled {
    Timestamp at;
    Task task{};
    WaitKind kind{};
    std::string file{};
    std::uint64_t address = 0;
    std::vector<std::uint64_t> chain{};
};

}  // namespace ringside
