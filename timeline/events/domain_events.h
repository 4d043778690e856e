// What the timeline can be told about cgroups, virtual machines, counters and code.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "base/time.h"

namespace ringside {

// ---- Cgroups

// Version 2's one tree, and the two of version 1 that tell owners apart. Recordings store these.
enum class Hierarchy : std::uint8_t { unified, cpu, systemd, count };

// The kernel's number for a hierarchy of version 1.
struct HierarchyFound {
    std::int32_t root = 0;
    Hierarchy hierarchy{};
};

// A cgroup of version 2, and the id by which samples name it.
struct CgroupFound {
    std::uint64_t id = 0;
    std::string path{};
};

// A process was moved at this very moment.
struct CgroupJoined {
    Timestamp time;
    Tid leader;
    std::int32_t root;
    std::string_view path;
};

// A process was in a cgroup when /proc was read. It may have been there for a while.
struct CgroupSeen {
    Timestamp read;
    Pid pid = kNoPid;
    Hierarchy hierarchy{};
    std::string path{};
    bool is_home =
        false;  // ringside runs there itself, so it is no owner of some work among others.
};

// The same from a sample, which shows also a process that was born into a cgroup and is gone.
struct CgroupSampled {
    Timestamp time;
    Pid pid;
    std::uint64_t id;
};

// Each is empty unless it is known.
struct ContainerOrigin {
    std::string name_space{};  // Kubernetes's, or else containerd's.
    std::string pod{};
    std::string image{};
};

struct ContainerNamed {
    std::string key{};
    std::string name{};
    ContainerOrigin origin{};
    std::string cgroup{};  // Its path, if that does not show it to be a container's.
};

// How long a cgroup's quota has held it back since the last reading, added up over CPUs.
struct QuotaReading {
    Timestamp time;
    Hierarchy hierarchy{};
    std::string path{};
    Duration throttled{};
    Timestamp since{};  // When it was last read.
};

// ---- KVM

// The name that a process's arguments give to its guest, should it run one.
struct GuestNamed {
    Pid pid = kNoPid;
    std::string name{};
};

struct GuestEntry {
    Timestamp time;
    CpuId cpu;
    Task task;
    std::int32_t vcpu = -1;
};

struct GuestExit {
    Timestamp time;
    CpuId cpu;
    Task task;
    std::string_view reason;
};

// The kernel hands an exit to the program that runs the guest.
struct GuestLeftToUser {
    Timestamp time;
    CpuId cpu;
    Task task;
};

// A vCPU's halt is over. It began by polling on the CPU, and may have gone on asleep.
struct HaltEnded {
    Timestamp time;
    Task task;
    Duration length;
};

// Time for which this machine's own hypervisor ran something else.
struct StealReading {
    Interval interval{};
    CpuId cpu = kNoCpu;
    Duration stolen{};
};

// ---- Xen. Its CPUs are the physical ones, and its records come late, so they carry their own
// time.

inline constexpr std::int32_t kXenIdleDomain = 0x7FFF;

struct XenVcpu {
    std::int32_t domain = 0;
    std::int32_t number = 0;

    auto operator<=>(const XenVcpu&) const = default;
};

struct XenDomainNamed {
    std::int32_t domain = 0;
    std::string name{};
};

struct XenDomainEnded {
    std::int32_t domain = 0;
};

// Xen's own numbers.
enum class XenState : std::uint8_t { running, runnable, blocked, offline, count };

struct XenRunstate {
    Timestamp at;
    CpuId cpu = kNoCpu;
    XenVcpu vcpu{};
    XenState from{};
    XenState to{};
};

// An entry to the guest that the CPU is running or, with a reason, an exit from it.
struct XenGuestEdge {
    Timestamp at;
    CpuId cpu;
    std::string_view reason;
};

struct XenLoss {
    Timestamp at;
    CpuId cpu = kNoCpu;
    std::int64_t count = 0;
};

// Readings, for when the trace buffer is not free.
struct XenVcpuReading {
    Interval interval{};
    XenVcpu vcpu{};
    Duration run{};
};

struct XenCpuReading {
    Interval interval{};
    CpuId cpu = kNoCpu;
    Duration idle{};
};

// ---- Counters

// A counter is turned on or off for a domain, by its name or id, or with none for all.
struct CounterChosen {
    std::string counter{};
    std::string domain{};
    bool is_on = true;
};

// Comes before the readings of each interval. Its times are added up over CPUs.
struct CounterCoverage {
    Interval interval{};
    std::string counter{};
    std::string meaning{};  // The same for every name of one event.
    std::string unit{};
    Duration enabled{};
    Duration counted{};       // Less, if it had to share the hardware.
    bool is_level = false;    // A reading is how much there is, and not how much happened.
    bool is_partial = false;  // It covers only the domains that have readings.
};

struct CounterReading {
    Interval interval{};
    std::string counter{};
    Task task{};
    std::int64_t value = 0;
    // How long the thread ran while the counter was on, and for how much of that it counted. Both
    // are zero where only the coverage tells.
    Duration enabled{};
    Duration counted{};
};

// ---- Code

// Recordings store these numbers.
enum class CodeKind : std::uint8_t {
    file,     // Places in it are offsets. In the other kinds they are addresses.
    process,  // What no known mapping of a file covers. Its path is the pid, and its inode a time.
    kernel,
    guest_kernel,  // Its path is the pid of the virtual machine.
    guest_user,
    count
};

struct CodeId {
    CodeKind kind{};
    std::string path{};
    std::uint64_t inode = 0;  // Its lower half, and above that its generation where that is known.
    std::string build_id{};   // In hexadecimal. Only perf's files tell it.

    auto operator<=>(const CodeId&) const = default;
};

// False for the names that the kernel gives to memory in which a program writes its own code.
[[nodiscard]] constexpr bool is_file_of_code(std::string_view path) {
    const bool is_memory = path.starts_with("//") || path.starts_with("/memfd:") ||
                           path.starts_with("/dev/zero") || path.starts_with("/anon_hugepage");
    return path == "[vdso]" || (path.starts_with('/') && !is_memory);
}

// With the kind `process`, it takes the place of what was mapped there.
struct CodeMapped {
    Pid pid = kNoPid;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t offset = 0;
    CodeId code{};
};

// What one of perf's files says of the kernel that it was recorded on.
struct RecordedKernel {
    std::string build_id{};
    std::string reference{};  // A symbol, such as _text, whose address differs from boot to boot.
    std::uint64_t reference_address = 0;
    std::string host{};
    std::string release{};
};

struct Symbol {
    CodeId code{};
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::string name{};
};

}  // namespace ringside
