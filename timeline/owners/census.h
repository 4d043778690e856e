// Who is who: follows threads and processes from birth to exit, and decides their domains.
#pragma once

#include <cstring>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/observers.h"
#include "timeline/events/domain_events.h"
#include "timeline/events/events.h"
#include "timeline/owners/placement.h"
#include "timeline/store/ledger.h"

namespace ringside {

class Census {
public:
    struct Parts {
        const TimeWindow& window;
        ThreadTable& threads;
        DomainTable& domains;
        Ledger& ledger;
        Cgroups& cgroups;
    };

    Census(Parts parts, std::optional<Grouping> grouping)
        : window_(parts.window),
          threads_(parts.threads),
          ledger_(parts.ledger),
          cgroups_(parts.cgroups),
          placement_(grouping, parts.domains, parts.cgroups) {}

    // The thread that an event mentions, or kNoThread for the idle task and for nonsense.
    [[gnu::always_inline]] ThreadIndex identify(Task task) {
        const ThreadIndex index = threads_.find(task.tid);
        const bool known = index != kNoThread && threads_[index].pid != kNoPid;
        return known ? index : learn(task);
    }

    // The same for a reading, which can come just after the thread's exit.
    ThreadIndex identify_lately(Task task);
    // The thread that stands for a process in a reading.
    ThreadIndex main_thread(Pid pid) {
        return is_process(pid) ? identify_lately({pid, main_thread_of(pid)}) : kNoThread;
    }

    // Takes note of the name that an event gives for a thread. It ends at its first NUL.
    void name(ThreadIndex index, std::string_view name, Timestamp time) {
        const Thread::NameField& known = threads_[index].name_field;
        if (name.size() != known.size() ||
            std::memcmp(name.data(), known.data(), known.size()) != 0) {
            compare_name(index, name, time);
        }
    }

    void apply(const ThreadSeen& event);
    void apply(const Fork& event);
    void apply(const Rename& event);
    void apply(const NameHint& event);
    void apply(const ThreadExit& event);
    void apply(const WorkloadRoot& event);
    void apply(const CommandEnded& event);
    void apply(const CgroupJoined& event);
    void apply(const CgroupSeen& event);
    void apply(const CgroupSampled& event);
    void apply(const ContainerNamed& event);
    void apply(const GroupingChosen& event) { placement_.apply(event); }
    void apply(const GuestNamed& event);
    void apply(const CodeMapped& event);

    // The thread has run a guest, so its process has been a virtual machine all along.
    void mark_vcpu(ThreadIndex index, std::int32_t vcpu);

    // The thread has left its CPU for the last time, or its tid has been given to another.
    void mark_dead(ThreadIndex index);

    // A thread that is not this kernel's, and that no tid leads to.
    ThreadIndex add_vcpu(Host host, Tid stand_in, std::string name, std::int32_t vcpu);

    // Removes a thread that has exited. What it was charged stays in its domain.
    void fold(ThreadIndex index);
    void sweep_cgroups();
    // The table of domains has room again.
    void place_those_in_other();

    // Once for each thread, when it has been marked as exited.
    [[nodiscard]] Observers<ThreadIndex>& exit_observers() { return exit_observers_; }

    // False for recordings that name threads alone.
    [[nodiscard]] bool knows_processes() const { return !processes_.empty(); }

    // Of those that are still in the table.
    [[nodiscard]] std::size_t exited_count() const { return exited_count_; }

    [[nodiscard]] const std::unordered_map<Pid, Process>& processes() const { return processes_; }
    [[nodiscard]] const Placement& placement() const { return placement_; }
    [[nodiscard]] const std::optional<WorkloadRoot>& workload() const { return workload_; }
    [[nodiscard]] const std::optional<CommandEnded>& command_end() const { return command_end_; }

private:
    ThreadIndex learn(Task task);
    void compare_name(ThreadIndex index, std::string_view field, Timestamp time);
    void rename(ThreadIndex index, std::string_view name, Timestamp time);
    void tell_name(Process& process, const Rename& event);
    [[nodiscard]] Lineage lineage_from(Pid parent) const;
    Process* process_of(const ThreadIdentity& thread);
    void join(Process& process, Hierarchy hierarchy, CgroupIndex cgroup, Timestamp told,
              bool is_exact);
    void place(ThreadIndex index, Timestamp since);
    void place_again(const std::function<bool(const CgroupOwner&)>& is_concerned);
    void place_all(const Process& process, Timestamp since);
    void move_exited_siblings(ThreadIndex index, DomainIndex former);
    void mark_exited(ThreadIndex index);
    void leave_process(ThreadIndex index, Process& process);

    const TimeWindow& window_;
    ThreadTable& threads_;
    Ledger& ledger_;
    Cgroups& cgroups_;
    Placement placement_;
    std::optional<WorkloadRoot> workload_;
    std::optional<CommandEnded> command_end_;
    std::unordered_map<Pid, Process> processes_;
    // The last few that have ended, by their last threads. An exit's sample can follow its record.
    std::deque<std::pair<ThreadIndex, Process>> departed_;
    std::unordered_map<Tid, ThreadIndex> last_exited_;
    std::size_t exited_count_ = 0;
    bool tells_programs_ = false;  // In files of old kernels, an exec looks like any renaming.
    Observers<ThreadIndex> exit_observers_;
};

}  // namespace ringside
