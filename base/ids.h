// The kernel's identifiers, as types that cannot be mixed up.
#pragma once

#include <cstdint>
#include <utility>

namespace ringside {

enum class Pid : std::int32_t {};
enum class Tid : std::int32_t {};
enum class CpuId : std::int32_t {};

inline constexpr Pid kNoPid{-1};
inline constexpr Tid kNoTid{-1};
inline constexpr Tid kIdleTid{0};
inline constexpr CpuId kNoCpu{-1};

// The largest NR_CPUS and pid_max that Linux allows.
inline constexpr std::int32_t kCpuLimit = 8192;
inline constexpr std::int32_t kPidLimit = 1 << 22;

// A thread outside ringside's pid namespace has no id there. It goes by the kernel's own id plus
// kPidLimit, which is never shown because it would name nothing, or the wrong thing, in /proc.
inline constexpr std::int32_t kTidLimit = 2 * kPidLimit;

template <class Id>
[[nodiscard]] constexpr auto number(Id id) {
    return std::to_underlying(id);
}

[[nodiscard]] constexpr bool is_valid(CpuId cpu) {
    return number(cpu) >= 0 && number(cpu) < kCpuLimit;
}

// False for the idle task, which is not a thread that anything is charged to.
[[nodiscard]] constexpr bool is_thread(Tid tid) {
    return number(tid) > 0 && number(tid) < kTidLimit;
}

[[nodiscard]] constexpr bool is_outside_namespace(Tid tid) {
    return number(tid) >= kPidLimit;
}

[[nodiscard]] constexpr bool is_process(Pid pid) {
    return number(pid) > 0 && number(pid) < kPidLimit;
}

[[nodiscard]] constexpr Tid main_thread_of(Pid pid) {
    return Tid{number(pid)};
}

// A thread and its process. Either may be unknown.
struct Task {
    Pid pid = kNoPid;
    Tid tid = kNoTid;
};

}  // namespace ringside
