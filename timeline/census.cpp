#include "timeline/census.h"

#include <algorithm>
#include <array>
#include <span>

namespace ringside {
namespace {

// For recordings that do not say where a thread comes from.
bool has_kernel_thread_name(std::string_view name) {
    constexpr std::array<std::string_view, 16> kPrefixes{
        "kthreadd", "kworker/", "ksoftirqd/", "migration/", "watchdog/",    "cpuhp/",
        "irq/",     "rcu_",     "rcuo",       "rcuc/",      "idle_inject/", "kswapd",
        "jbd2/",    "napi/",    "kcompactd",  "khugepaged"};
    return std::ranges::any_of(
        kPrefixes, [name](std::string_view prefix) { return name.starts_with(prefix); });
}

Duration busy_time(const Thread& thread) {
    Duration busy = thread.usage.run_time();
    for (const auto& [engine, use] : thread.engines) {
        busy += use.busy;
    }
    return busy;
}

}  // namespace

Census::Process* Census::process_of(const Thread& thread) {
    const auto found = processes_.find(thread.pid);
    return found == processes_.end() ? nullptr : &found->second;
}

DomainIndex Census::choose_domain(const Thread& thread, const Process* process) {
    const Lineage lineage = process ? process->lineage : Lineage{};
    if (lineage.assigned) {
        return *lineage.assigned;
    }
    if (lineage.in_workload) {
        return domains_.workload().value_or(kOtherDomain);
    }
    const std::string& name = process && !process->name.empty() ? process->name : thread.name;
    if (lineage.is_kernel || (!lineage.known && has_kernel_thread_name(name))) {
        return domains_.find_or_add(DomainKind::kernel, "kernel");
    }
    return name.empty() ? kOtherDomain : domains_.find_or_add(DomainKind::process, name);
}

void Census::place(ThreadIndex index, Timestamp since) {
    Thread& thread = threads_[index];
    if (thread.exited) {
        return;
    }
    const Process* process = process_of(thread);
    thread.in_workload = process != nullptr && process->lineage.in_workload;
    ledger_.move(index, choose_domain(thread, process), since);
}

void Census::place_all(const Process& process, Timestamp since) {
    for (const ThreadIndex index : process.threads) {
        place(index, since);
    }
}

ThreadIndex Census::learn(Task task) {
    if (!is_thread(task.tid)) {
        return kNoThread;
    }
    ThreadIndex index = threads_.find(task.tid);
    if (index == kNoThread) {
        index = threads_.add(task.tid);
    }
    Thread& thread = threads_[index];
    if (!is_process(task.pid) || thread.exited) {
        return index;
    }
    // The thread has been in this process all along, so its past moves too.
    thread.pid = task.pid;
    Process& process = processes_[task.pid];
    process.threads.insert(index);
    if (task.tid == main_thread_of(task.pid) && process.name.empty()) {
        process.name = thread.name;
        place_all(process, kDawn);
    } else {
        place(index, kDawn);
    }
    return index;
}

ThreadIndex Census::main_thread(Pid pid) {
    constexpr std::size_t kRecentExits = 256;
    const Tid tid = main_thread_of(pid);
    if (threads_.find(tid) == kNoThread) {
        for (const ThreadIndex index :
             std::span{exited_}.last(std::min(exited_.size(), kRecentExits))) {
            if (threads_[index].tid == tid) {
                return index;
            }
        }
    }
    return is_process(pid) ? identify({pid, tid}) : kNoThread;
}

void Census::rename(ThreadIndex index, std::string_view name, Timestamp time) {
    Thread& thread = threads_[index];
    const Timestamp since = thread.name.empty() ? kDawn : time;
    thread.name = name;
    Process* process = process_of(thread);
    if (process != nullptr && thread.tid == main_thread_of(thread.pid)) {
        const bool first_name = process->name.empty();
        process->name = name;
        process->lineage.is_kernel |= thread.pid == Pid{2} && name == "kthreadd";
        place_all(*process, first_name ? kDawn : time);
    } else if (process == nullptr || process->name.empty()) {
        place(index, since);
    }
}

Census::Lineage Census::lineage_from(Pid parent) const {
    const auto found = processes_.find(parent);
    Lineage lineage = found == processes_.end() ? Lineage{} : found->second.lineage;
    lineage.known = true;
    return lineage;
}

void Census::apply(const ThreadSeen& event) {
    const ThreadIndex known = threads_.find(event.task.tid);
    if (!is_process(event.task.pid) || (known != kNoThread && threads_[known].exited)) {
        return;
    }
    if (Process& process = processes_[event.task.pid]; !process.lineage.known) {
        const Lineage inherited = lineage_from(event.parent);
        process.lineage = {
            .known = true,
            .is_kernel = event.is_kernel,
            .in_workload = process.lineage.in_workload || inherited.in_workload,
            .assigned = process.lineage.assigned ? process.lineage.assigned : inherited.assigned};
        place_all(process, kDawn);
    }
    if (const ThreadIndex index = identify(event.task); index != kNoThread) {
        name(index, event.name, event.time);
    }
}

void Census::apply(const Fork& event) {
    if (!is_thread(event.child.tid) || !is_process(event.child.pid)) {
        return;
    }
    const ThreadIndex parent = threads_.find(event.parent.tid);
    const std::string inherited_name = parent == kNoThread ? "" : threads_[parent].name;
    if (const ThreadIndex stale = threads_.find(event.child.tid); stale != kNoThread) {
        threads_.release_tid(stale);
        mark_exited(stale);
    }
    if (event.child.tid == main_thread_of(event.child.pid)) {
        processes_.insert_or_assign(event.child.pid,
                                    Process{"", lineage_from(event.parent.pid), {}});
    }
    name(learn(event.child), inherited_name, event.time);
}

void Census::apply(const Rename& event) {
    const ThreadIndex index = identify(event.task);
    if (index == kNoThread) {
        return;
    }
    // A kernel thread that runs a helper such as modprobe becomes an ordinary program.
    if (Process* process = process_of(threads_[index]); process != nullptr && event.is_exec) {
        process->lineage.is_kernel = false;
    }
    name(index, event.name, event.time);
}

void Census::apply(const NameHint& event) {
    const ThreadIndex index = identify(event.task);
    if (index != kNoThread && threads_[index].name.empty()) {
        name(index, event.name, kDawn);
    }
}

void Census::apply(const WorkloadRoot& event) {
    domains_.find_or_add(DomainKind::workload, event.name);
    Process& process = processes_[event.pid];
    process.lineage.in_workload = true;
    place_all(process, kDawn);
}

void Census::apply(const Membership& event) {
    Process& process = processes_[event.pid];
    process.lineage.assigned = domains_.find_or_add(event.kind, event.name);
    place_all(process, event.since);
}

void Census::mark_exited(ThreadIndex index) {
    Thread& thread = threads_[index];
    if (thread.exited) {
        return;
    }
    thread.exited = true;
    if (Process* process = process_of(thread)) {
        if (process->threads.erase(index) != 0 && process->threads.empty()) {
            processes_.erase(thread.pid);
        }
    }
    if (exited_.size() >= kExitedLimit) {
        fold_least_busy();
    }
    exited_.push_back(index);
}

void Census::fold_least_busy() {
    const auto busier = [this](ThreadIndex left, ThreadIndex right) {
        return busy_time(threads_[left]) > busy_time(threads_[right]);
    };
    std::ranges::stable_sort(exited_, busier);
    std::vector<ThreadIndex> kept;
    for (const ThreadIndex index : exited_) {
        const Thread& thread = threads_[index];
        const bool at_rest = thread.state == RunState::asleep || thread.state == RunState::unknown;
        if (kept.size() < kExitedLimit / 2 || !at_rest) {
            kept.push_back(index);
            continue;
        }
        for (const auto& [engine, use] : thread.engines) {
            domains_[thread.domain].folded_engine_use[engine] += use;
        }
        threads_.remove(index);
        ++folded_;
    }
    exited_ = std::move(kept);
}

}  // namespace ringside
