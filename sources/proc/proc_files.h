// Parsers for the files in /proc that ringside reads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "timeline/events/events.h"

namespace ringside {

// /proc/PID/stat, or a thread's.
struct TaskStat {
    std::string name;
    Pid parent = kNoPid;
    bool is_zombie = false;
    bool is_kernel = false;
    bool is_only_forked = false;  // It has not run a program of its own.
    std::int64_t user_ticks = 0;
    std::int64_t kernel_ticks = 0;
    std::int64_t threads = 0;
    std::int64_t start_ticks = 0;

    // A main thread that has exited stays a zombie for as long as the others run.
    [[nodiscard]] bool has_ended() const { return is_zombie && threads <= 1; }
    bool operator==(const TaskStat&) const = default;
};

// A thread's schedstat.
struct ScheduleStat {
    Duration run{};
    Duration wait{};
    std::int64_t slices = 0;
};

[[nodiscard]] std::optional<TaskStat> parse_task_stat(std::string_view text);
[[nodiscard]] std::optional<ScheduleStat> parse_schedule_stat(std::string_view text);

// Each CPU's ticks since boot, from /proc/stat.
[[nodiscard]] std::vector<CpuReading> parse_cpu_ticks(std::string_view text);

[[nodiscard]] std::string folder_of(Pid pid);

// Nothing if the task has gone.
[[nodiscard]] std::optional<TaskStat> read_task_stat(const std::string& folder);
[[nodiscard]] std::optional<ScheduleStat> read_schedule_stat(const std::string& folder);

// False in a pid namespace that still has its parent's /proc, whose numbers name other processes.
[[nodiscard]] bool proc_matches_namespace();

// How far ahead of the kernel's the monotonic clock is in the time namespace of that process.
[[nodiscard]] Duration clock_offset_of(const std::string& folder);

// Oldest first, which puts parents before their children.
[[nodiscard]] std::vector<std::pair<Pid, TaskStat>> list_processes();

}  // namespace ringside
