#include "timeline/owners/census.h"

#include <algorithm>
#include <array>
#include <span>

namespace ringside {
namespace {

constexpr std::size_t kDepartedKept = 64;

// A runtime sets a container up from inside its new cgroup, and only then starts the program.
Timestamp start_of_container(const Cgroups& cgroups, const CgroupSet& set) {
    Timestamp start = kNever;
    for (const CgroupIndex index : set.values) {
        const Cgroup& cgroup = cgroups[index];
        if (cgroup.owner && cgroup.owner->kind == DomainKind::container) {
            start = std::min(start, cgroup.found);
        }
    }
    return start;
}

}  // namespace

Process* Census::process_of(const ThreadIdentity& thread) {
    const auto found = processes_.find(thread.pid);
    return found == processes_.end() ? nullptr : &found->second;
}

void Census::place(ThreadIndex index, Timestamp since) {
    ThreadIdentity& thread = threads_.identity(index);
    if (thread.exited) {
        return;
    }
    const Process* process = process_of(thread);
    thread.in_workload = process != nullptr && process->lineage.in_workload;
    thread.is_kernel = process != nullptr && process->lineage.is_kernel;
    if (process != nullptr) {
        const CgroupSet& set = process->lineage.cgroups;
        thread.cgroup = cgroups_.all().handle_of(
            set[set[Hierarchy::cpu] != kRootCgroup ? Hierarchy::cpu : Hierarchy::unified]);
    }
    ledger_.move(index, placement_.choose(threads_[index], process), since);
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
    ThreadIdentity& thread = threads_.identity(index);
    if (!is_process(task.pid) || thread.exited) {
        return index;
    }
    // The thread has been in this process all along, so its past moves too.
    thread.pid = task.pid;
    Process& process = processes_[task.pid];
    process.threads.insert(index);
    if (task.tid == main_thread_of(task.pid) && process.name.empty()) {
        process.name = thread.name;
        place_all(process, kTimeZero);
    } else {
        place(index, kTimeZero);
    }
    return index;
}

ThreadIndex Census::identify_lately(Task task) {
    const auto gone =
        threads_.find(task.tid) == kNoThread ? last_exited_.find(task.tid) : last_exited_.end();
    return gone != last_exited_.end() ? gone->second : identify(task);
}

void Census::compare_name(ThreadIndex index, std::string_view field, Timestamp time) {
    const std::string_view name = field.substr(0, field.find('\0'));
    if (!name.empty() && threads_[index].name != name) {
        rename(index, name, time);
    }
    if (Thread::NameField& known = threads_.identity(index).name_field;
        !name.empty() && field.size() == known.size()) {
        field.copy(known.data(), known.size());
    }
}

void Census::rename(ThreadIndex index, std::string_view name, Timestamp time) {
    ThreadIdentity& thread = threads_.identity(index);
    const Timestamp since = thread.name.empty() ? kTimeZero : time;
    thread.name = name;
    thread.name_field = {};
    Process* process = process_of(thread);
    if (process != nullptr && thread.tid == main_thread_of(thread.pid)) {
        const bool first_name = process->name.empty();
        process->name = name;
        process->lineage.is_kernel |= thread.pid == Pid{2} && name == "kthreadd";
        place_all(*process, first_name ? kTimeZero : time);
    } else if (process == nullptr || process->name.empty()) {
        place(index, since);
    }
}

Lineage Census::lineage_from(Pid parent) const {
    const auto found = processes_.find(parent);
    Lineage lineage = found == processes_.end() ? Lineage{} : found->second.lineage;
    lineage.known = true;
    return lineage;
}

void Census::apply(const ThreadSeen& event) {
    const ThreadIndex known = threads_.find(event.task.tid);
    if (!is_process(event.task.pid)) {
        return;
    }
    if (known != kNoThread && threads_[known].exited) {
        // Soon after its exit, this is its zombie. Later, it is another thread with its tid.
        constexpr Duration kLongestScanPeriod = 5s;
        if (event.time - threads_[known].exit_time < kLongestScanPeriod) {
            return;
        }
        mark_dead(known);
    }
    if (Process& process = processes_[event.task.pid]; !process.lineage.known) {
        const Lineage inherited = lineage_from(event.parent);
        process.lineage = {.known = true,
                           .is_kernel = event.is_kernel,
                           .in_workload = process.lineage.in_workload || inherited.in_workload,
                           .cgroups = process.lineage.cgroups};
        place_all(process, kTimeZero);
    }
    if (Process& process = processes_[event.task.pid];
        event.task.tid == main_thread_of(event.task.pid) && !process.naming.was_told(event.name)) {
        tells_programs_ |= !event.program.empty();
        process.naming.find(event.name, event.program,
                            event.goes_by_title && !event.program.empty());
        if (process.name == event.name) {
            place_all(process, event.time);
        }
    }
    if (const ThreadIndex index = identify(event.task); index != kNoThread) {
        name(index, event.name, event.time);
        if (threads_[index].parent == kNoPid) {
            threads_.identity(index).parent = event.parent;
        }
    }
}

void Census::apply(const Fork& event) {
    if (!is_thread(event.child.tid) || !is_process(event.child.pid)) {
        return;
    }
    const ThreadIndex parent = threads_.find(event.parent.tid);
    const std::string inherited_name = parent == kNoThread ? "" : threads_[parent].name;
    if (const ThreadIndex stale = threads_.find(event.child.tid); stale != kNoThread) {
        mark_dead(stale);
    }
    if (event.child.tid == main_thread_of(event.child.pid)) {
        Process child{"", lineage_from(event.parent.pid)};
        if (const auto found = processes_.find(event.parent.pid);
            found != processes_.end() && tells_programs_) {
            child.naming = found->second.naming.forked(inherited_name);
        }
        processes_.insert_or_assign(event.child.pid, std::move(child));
    }
    const ThreadIndex child = learn(event.child);
    name(child, inherited_name, event.time);
    threads_.identity(child).parent = event.parent.pid;
}

void Census::tell_name(Process& process, const Rename& event) {
    const bool was_told = process.naming.was_told(event.name);
    if (event.is_exec) {
        tells_programs_ = true;
        process.naming.exec(event.name);
    } else if (event.time == kTimeZero) {
        process.naming.find(event.name, "", true);  // perf lists what was there before it.
    } else {
        process.naming.rename(event.name);
    }
    // Any other name places it as it is taken.
    if (process.name == event.name && (event.is_exec || !was_told)) {
        place_all(process, event.time);
    }
}

void Census::apply(const Rename& event) {
    const ThreadIndex index = identify(event.task);
    if (index == kNoThread) {
        return;
    }
    if (event.is_exec) {
        ThreadIdentity& thread = threads_.identity(index);
        thread.last_exec = event.time;
        thread.name_before_exec = thread.name;
        thread.program = event.name;
    }
    // A kernel thread that runs a helper such as modprobe becomes an ordinary program.
    if (Process* process = process_of(threads_[index]); process != nullptr && event.is_exec) {
        process->lineage.is_kernel = false;
        process->runs_guest = false;
    }
    if (Process* process = process_of(threads_[index]);
        process != nullptr && event.task.tid == main_thread_of(event.task.pid)) {
        tell_name(*process, event);
    }
    name(index, event.name, event.time);
}

void Census::apply(const CodeMapped& event) {
    const auto found = processes_.find(event.pid);
    if (found != processes_.end() && found->second.naming.take_first_mapping(event.code.path)) {
        place_all(found->second, kTimeZero);
    }
}

void Census::apply(const NameHint& event) {
    const ThreadIndex index = identify(event.task);
    if (index != kNoThread && threads_[index].name.empty()) {
        name(index, event.name, kTimeZero);
    }
}

void Census::apply(const WorkloadRoot& event) {
    placement_.name_workload(event.name);
    workload_ = workload_.value_or(event);
    Process& process = processes_[event.pid];
    process.lineage.in_workload = true;
    place_all(process, kTimeZero);
}

// It is told again as the processes that it left end.
void Census::apply(const CommandEnded& event) {
    const Timestamp first_told = command_end_.value_or(event).time;
    command_end_ = event;
    command_end_->time = first_told;
}

void Census::join(Process& process, Hierarchy hierarchy, CgroupIndex cgroup, Timestamp told,
                  bool is_exact) {
    std::optional<Timestamp>& last_told = process.cgroups_told[hierarchy];
    if (!is_exact && last_told > told) {
        return;
    }
    // One that is not where its parent was, and was not seen to move, was born there.
    const Timestamp since = is_exact || last_told ? told : kTimeZero;
    last_told = told;
    if (process.lineage.cgroups[hierarchy] != cgroup) {
        process.lineage.cgroups[hierarchy] = cgroup;
        process.first_moved = process.first_moved == kTimeZero ? since : process.first_moved;
        place_all(process, since);
    }
}

void Census::apply(const CgroupJoined& event) {
    // A single thread can be moved too, but only within what its process's owner has.
    const auto process = processes_.find(Pid{number(event.leader)});
    if (const auto hierarchy = cgroups_.hierarchy_of(event.root);
        hierarchy && process != processes_.end()) {
        join(process->second, *hierarchy, cgroups_.find_or_add(*hierarchy, event.path, event.time),
             event.time, true);
    }
}

void Census::apply(const CgroupSeen& event) {
    const bool is_first = !cgroups_.are_known();
    const CgroupIndex cgroup = cgroups_.find_or_add(event.hierarchy, event.path, event.read);
    if (event.is_home) {
        cgroups_.make_home(cgroup);
    }
    if (const auto process = processes_.find(event.pid); process != processes_.end()) {
        join(process->second, event.hierarchy, cgroup, event.read, false);
    }
    if (is_first) {
        for (const auto& [pid, process] : processes_) {
            place_all(process, kTimeZero);
        }
    }
}

void Census::apply(const CgroupSampled& event) {
    const auto running = processes_.find(event.pid);
    const auto departed = std::ranges::find(
        departed_, event.pid, [this](const auto& entry) { return threads_[entry.first].pid; });
    Process* process = departed == departed_.end() ? nullptr : &departed->second;
    process = running == processes_.end() ? process : &running->second;
    if (process == nullptr || process->cgroups_told[Hierarchy::unified]) {
        return;
    }
    const CgroupIndex inherited = process->lineage.cgroups[Hierarchy::unified];
    const CgroupIndex cgroup = cgroups_.with_id(event.id, event.time).value_or(inherited);
    join(*process, Hierarchy::unified, cgroup, event.time, false);
    if (running == processes_.end() && cgroup != inherited) {
        ledger_.move(departed->first, placement_.choose(threads_[departed->first], process),
                     kTimeZero);
    }
}

// They have been that owner's for at least as long as they have been in their present domains,
// unless they entered its cgroup later than that.
void Census::place_again(const std::function<bool(const CgroupOwner&)>& is_concerned) {
    for (const auto& [pid, process] : processes_) {
        if (const CgroupOwner* owner = cgroups_.owner_of(process.lineage.cgroups);
            owner != nullptr && is_concerned(*owner)) {
            const Timestamp start = start_of_container(cgroups_, process.lineage.cgroups);
            for (const ThreadIndex index : process.threads) {
                place(index,
                      std::max(process.first_moved, std::min(start, threads_[index].joined)));
            }
        }
    }
}

void Census::apply(const ContainerNamed& event) {
    placement_.apply(event);
    if (!event.cgroup.empty()) {
        place_again([&](const CgroupOwner& owner) { return owner.key == event.key; });
    }
}

void Census::apply(const GuestNamed& event) {
    const auto found = processes_.find(event.pid);
    if (found == processes_.end() || found->second.guest_name == event.name) {
        return;
    }
    Process& process = found->second;
    process.guest_name = event.name;
    if (const CgroupOwner* own = cgroups_.owner_of(process.lineage.cgroups);
        own != nullptr && own->kind == DomainKind::vm) {
        placement_.name_guest(*own, event.name, event.pid);
        place_again([own](const CgroupOwner& owner) { return owner.scope == own->scope; });
    } else if (process.runs_guest) {
        placement_.forget(event.pid);
        place_all(process, kTimeZero);
    }
}

// Those of its process that ended while it was still taken to be of the `former` domain.
void Census::move_exited_siblings(ThreadIndex index, DomainIndex former) {
    for (const ThreadIndex other : threads_.indices()) {
        const Thread& sibling = threads_[other];
        if (sibling.exited && sibling.pid == threads_[index].pid && sibling.domain == former) {
            ledger_.move(other, threads_[index].domain, sibling.joined);
        }
    }
}

void Census::mark_vcpu(ThreadIndex index, std::int32_t vcpu) {
    ThreadIdentity& thread = threads_.identity(index);
    const bool is_new = thread.vcpu < 0;
    thread.vcpu = std::max(vcpu, thread.vcpu);
    Process* process = process_of(thread);
    if (process == nullptr && is_new) {
        place(index, threads_[index].joined);
    } else if (process != nullptr && !process->runs_guest) {
        process->runs_guest = true;
        const DomainIndex former = threads_[index].domain;
        place_all(*process, kTimeZero);
        move_exited_siblings(index, former);
    }
}

ThreadIndex Census::add_vcpu(Host host, Tid stand_in, std::string name, std::int32_t vcpu) {
    const ThreadIndex index = threads_.add(stand_in);
    threads_.release_tid(index);
    ThreadIdentity& thread = threads_.identity(index);
    thread.host = host;
    thread.name = std::move(name);
    thread.vcpu = vcpu;
    return index;
}

// The thread runs on for a moment after this, so its tid still leads to it.
void Census::apply(const ThreadExit& event) {
    if (const ThreadIndex index = threads_.find(event.task.tid); index != kNoThread) {
        mark_exited(index);
    }
}

void Census::mark_dead(ThreadIndex index) {
    threads_.release_tid(index);
    mark_exited(index);
}

void Census::mark_exited(ThreadIndex index) {
    ThreadIdentity& thread = threads_.identity(index);
    if (thread.exited) {
        return;
    }
    thread.exited = true;
    thread.exit_time = window_.now();
    ++exited_count_;
    last_exited_[thread.tid] = index;
    ledger_.note_exit(index);
    if (Process* process = process_of(thread)) {
        leave_process(index, *process);
    }
    exit_observers_.notify(index);
}

void Census::leave_process(ThreadIndex index, Process& process) {
    const bool is_last = process.threads.size() == 1 && process.threads.contains(index);
    process.threads.erase(index);
    if (!is_last) {
        ledger_.drop_tallies(index);
        return;
    }
    const Pid pid = threads_[index].pid;
    if (process.runs_guest) {
        placement_.forget(pid);
    }
    departed_.emplace_back(index, std::move(process));
    processes_.erase(pid);
    if (departed_.size() > kDepartedKept) {
        ledger_.drop_tallies(departed_.front().first);
        departed_.pop_front();
    }
}

void Census::fold(ThreadIndex index) {
    if (const auto last = last_exited_.find(threads_[index].tid);
        last != last_exited_.end() && last->second == index) {
        last_exited_.erase(last);
    }
    std::erase_if(departed_, [index](const auto& entry) { return entry.first == index; });
    ledger_.fold(index);
    threads_.remove(index);
    --exited_count_;
}

void Census::place_those_in_other() {
    for (const ThreadIndex index : threads_.indices()) {
        if (threads_[index].domain == kOtherDomain && threads_[index].host == Host::kernel) {
            place(index, window_.now());
        }
    }
}

void Census::sweep_cgroups() {
    IndexSet<CgroupIndex> in_use;
    const auto mark = [&in_use](const Process& process) {
        for (const CgroupIndex cgroup : process.lineage.cgroups.values) {
            in_use.insert(cgroup);
        }
    };
    for (const auto& [pid, process] : processes_) {
        mark(process);
    }
    for (const auto& [thread, process] : departed_) {
        mark(process);
    }
    cgroups_.sweep(std::move(in_use), window_.now());
    placement_.sweep();
}

}  // namespace ringside
