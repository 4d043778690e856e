#include "sources/proc/proc_scanner.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "base/system/files.h"
#include "sources/proc/find_program.h"

namespace ringside {
namespace {

Duration ticks_to_time(std::int64_t ticks) {
    static const long ticks_per_second = sysconf(_SC_CLK_TCK);
    return Duration{1s} * ticks / ticks_per_second;
}

// Some of the kernel's counters are known to step back.
template <class Value>
Value growth(Value before, Value now) {
    return std::max(now - before, Value{});
}

ThreadSeen introduction_of(Task task, const TaskStat& stat) {
    ThreadSeen seen{kTimeZero, task, stat.parent, stat.is_kernel, stat.name};
    if (task.tid == main_thread_of(task.pid) && !stat.is_kernel) {
        seen.program = find_program(task.pid, stat.name);
        seen.goes_by_title = stat.is_only_forked;
    }
    return seen;
}

}  // namespace

bool is_in_pid_namespace() {
    constexpr ino_t kInitialNamespace = 0xEFFFFFFC;  // PROC_PID_INIT_INO
    struct stat status{};
    return stat("/proc/self/ns/pid", &status) == 0 && status.st_ino != kInitialNamespace;
}

void ProcScanner::scan_cpus(Timestamp since, Notes& notes) {
    for (const CpuReading& now : parse_cpu_ticks(read_file("/proc/stat").value_or(""))) {
        const auto [entry, is_new] = cpu_ticks_.try_emplace(now.cpu, now);
        const CpuReading before = std::exchange(entry->second, now);
        if (!is_new && std::ranges::binary_search(cpus_, now.cpu)) {
            notes.emplace_back(
                CpuReading{kTimeZero, since, now.cpu, growth(before.user, now.user),
                           growth(before.kernel, now.kernel), growth(before.irq, now.irq),
                           growth(before.softirq, now.softirq), growth(before.idle, now.idle)});
        }
    }
}

void ProcScanner::report_exits(Pid pid, const std::map<Tid, ThreadState>& gone, Notes& notes) {
    for (const auto& [tid, state] : gone) {
        notes.emplace_back(ThreadExit{kTimeZero, {pid, tid}});
    }
}

void ProcScanner::scan_threads(Pid pid, ProcessState& process, Timestamp since,
                               Notes& notes) const {
    std::map<Tid, ThreadState> earlier = std::exchange(process.threads, {});
    for (const int id : numbered_entries(folder_of(pid) + "/task")) {
        const Task task{pid, Tid{id}};
        const std::string folder = fmt::format("{}/task/{}", folder_of(pid), id);
        const auto stat = read_task_stat(folder);
        if (!stat) {
            continue;
        }
        const auto known = earlier.extract(task.tid);
        const ThreadState before = known ? known.mapped() : ThreadState{};
        ThreadState& now = process.threads[task.tid] = {*stat, before.schedule};
        if (stat->name != before.stat.name) {
            notes.emplace_back(introduction_of(task, *stat));
        }
        if (duty_ != ProcDuty::usage) {
            continue;
        }
        const ScheduleStat by_ticks{ticks_to_time(stat->user_ticks + stat->kernel_ticks)};
        now.schedule = read_schedule_stat(folder).value_or(by_ticks);
        if (!first_walk_ && now.schedule.run > before.schedule.run) {
            notes.emplace_back(
                ThreadReading{kTimeZero, since, task, growth(before.schedule.run, now.schedule.run),
                              growth(before.schedule.wait, now.schedule.wait),
                              ticks_to_time(growth(before.stat.user_ticks, stat->user_ticks)),
                              ticks_to_time(growth(before.stat.kernel_ticks, stat->kernel_ticks)),
                              growth(before.schedule.slices, now.schedule.slices)});
        }
    }
    report_exits(pid, earlier, notes);
}

Notes ProcScanner::scan(Timestamp since, bool thorough) {
    Notes notes;
    std::map<Pid, ProcessState> earlier = std::exchange(processes_, {});
    for (auto& [pid, stat] : list_processes()) {
        const auto known = earlier.extract(pid);
        ProcessState& process = processes_[pid];
        if (known && known.mapped().stat.start_ticks == stat.start_ticks) {
            process = std::move(known.mapped());
        } else if (known) {
            report_exits(pid, known.mapped().threads, notes);
        }
        // Its parent may have come and gone since the last walk.
        if (command_ && process.threads.empty() && command_->starts_at(pid, stat)) {
            notes.emplace_back(WorkloadRoot{pid});
        }
        if (std::exchange(process.stat, stat) != stat || thorough) {
            scan_threads(pid, process, since, notes);
        }
    }
    for (const auto& [pid, process] : earlier) {
        report_exits(pid, process.threads, notes);
    }
    // Last, so that the ticks are read as close as can be to the time that they are given.
    if (duty_ == ProcDuty::usage) {
        scan_cpus(since, notes);
    }
    first_walk_ = false;
    return notes;
}

std::vector<Task> tasks_descended_from(Pid root) {
    std::set<Pid> family{root};
    for (const auto& [pid, stat] : list_processes()) {
        if (family.contains(stat.parent) && pid != Pid{getpid()}) {
            family.insert(pid);
        }
    }
    std::vector<Task> threads;
    for (const Pid pid : family) {
        for (const int id : numbered_entries(folder_of(pid) + "/task")) {
            threads.push_back({pid, Tid{id}});
        }
    }
    return threads.empty() || !proc_matches_namespace()
               ? std::vector<Task>{{root, main_thread_of(root)}}
               : threads;
}

}  // namespace ringside
