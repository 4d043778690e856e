#include "sources/proc/proc_files.h"

#include <unistd.h>

#include <algorithm>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr std::int64_t kKernelThreadFlag = 0x00200000;  // PF_KTHREAD
constexpr std::int64_t kOnlyForkedFlag = 0x00000040;    // PF_FORKNOEXEC

std::int64_t number_at(const std::vector<std::string_view>& fields, std::size_t position) {
    return parse_number<std::int64_t>(fields[position]).value_or(0);
}

}  // namespace

std::optional<TaskStat> parse_task_stat(std::string_view text) {
    // The name can hold anything, spaces, brackets and line breaks too.
    const std::size_t open = text.find('(');
    const std::size_t close = text.rfind(')');
    if (close == std::string_view::npos || open > close) {
        return std::nullopt;
    }
    const auto fields = split(text.substr(close + 1), ' ');
    constexpr std::size_t kFirst = 3;  // The number that proc(5) gives to fields[0].
    if (fields.size() <= 22 - kFirst) {
        return std::nullopt;
    }
    return TaskStat{.name = std::string{text.substr(open + 1, close - open - 1)},
                    .parent = static_cast<Pid>(number_at(fields, 4 - kFirst)),
                    .is_zombie = fields[0] == "Z",
                    .is_kernel = (number_at(fields, 9 - kFirst) & kKernelThreadFlag) != 0,
                    .is_only_forked = (number_at(fields, 9 - kFirst) & kOnlyForkedFlag) != 0,
                    .user_ticks = number_at(fields, 14 - kFirst),
                    .kernel_ticks = number_at(fields, 15 - kFirst),
                    .threads = number_at(fields, 20 - kFirst),
                    .start_ticks = number_at(fields, 22 - kFirst)};
}

std::optional<ScheduleStat> parse_schedule_stat(std::string_view text) {
    const auto fields = split(trim(text), ' ');
    if (fields.size() < 3) {
        return std::nullopt;
    }
    return ScheduleStat{Duration{number_at(fields, 0)}, Duration{number_at(fields, 1)},
                        number_at(fields, 2)};
}

std::vector<CpuReading> parse_cpu_ticks(std::string_view text) {
    std::vector<CpuReading> cpus;
    for (const std::string_view line : split(text, '\n')) {
        if (!line.starts_with("cpu")) {
            break;
        }
        // user, nice, system, idle, iowait, irq, softirq. User time includes guests' already.
        const auto fields = split(line, ' ');
        const auto cpu = parse_number<int>(fields[0].substr(3));
        if (cpu && fields.size() > 7) {
            cpus.push_back({.time = kTimeZero,
                            .cpu = CpuId{*cpu},
                            .user = number_at(fields, 1) + number_at(fields, 2),
                            .kernel = number_at(fields, 3),
                            .irq = number_at(fields, 6),
                            .softirq = number_at(fields, 7),
                            .idle = number_at(fields, 4) + number_at(fields, 5)});
        }
    }
    return cpus;
}

std::string folder_of(Pid pid) {
    return fmt::format("/proc/{}", number(pid));
}

std::optional<TaskStat> read_task_stat(const std::string& folder) {
    const auto text = read_file(folder + "/stat");
    return text ? parse_task_stat(*text) : std::nullopt;
}

std::optional<ScheduleStat> read_schedule_stat(const std::string& folder) {
    const auto text = read_file(folder + "/schedstat");
    return text ? parse_schedule_stat(*text) : std::nullopt;
}

bool proc_matches_namespace() {
    return link_target_name("/proc/self") == std::to_string(getpid());
}

std::vector<std::pair<Pid, TaskStat>> list_processes() {
    std::vector<std::pair<Pid, TaskStat>> processes;
    for (const int pid :
         proc_matches_namespace() ? numbered_entries("/proc") : std::vector<int>{}) {
        if (auto stat = read_task_stat(folder_of(Pid{pid}))) {
            processes.emplace_back(Pid{pid}, std::move(*stat));
        }
    }
    std::ranges::stable_sort(processes, {},
                             [](const auto& process) { return process.second.start_ticks; });
    return processes;
}

Duration clock_offset_of(const std::string& folder) {
    const std::string text = read_file(folder + "/timens_offsets").value_or("");
    for (const std::string_view line : split(text, '\n')) {
        // Early kernels give the clock's number.
        if (const auto fields = split(line, ' ');
            fields.size() == 3 && is_listed(fields[0], "monotonic 1")) {
            return std::chrono::seconds{parse_number<std::int64_t>(fields[1]).value_or(0)} +
                   Duration{parse_number<std::int64_t>(fields[2]).value_or(0)};
        }
    }
    return 0ns;
}

}  // namespace ringside
