// Who is who: follows threads and processes from birth to exit, and decides their domains.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "timeline/events.h"
#include "timeline/ledger.h"

namespace ringside {

class Census {
public:
    // Past this many exited threads, the less busy half stays only in its domains' totals.
    static constexpr std::size_t kExitedLimit = 20000;

    Census(ThreadTable& threads, DomainTable& domains, Ledger& ledger)
        : threads_(threads), domains_(domains), ledger_(ledger) {}

    // The thread that an event mentions, or kNoThread for the idle task and for nonsense.
    ThreadIndex identify(Task task) {
        const ThreadIndex index = threads_.find(task.tid);
        const bool known = index != kNoThread && threads_[index].pid != kNoPid;
        return known ? index : learn(task);
    }

    // The thread that stands for a process in a reading, which can come just after its exit.
    ThreadIndex main_thread(Pid pid);

    // Takes note of the name that an event gives for a thread.
    void name(ThreadIndex index, std::string_view name, Timestamp time) {
        if (!name.empty() && threads_[index].name != name) {
            rename(index, name, time);
        }
    }

    void apply(const ThreadSeen& event);
    void apply(const Fork& event);
    void apply(const Rename& event);
    void apply(const NameHint& event);
    void apply(const WorkloadRoot& event);
    void apply(const Membership& event);

    // A thread runs on for a moment after this, so its tid still leads to it.
    void mark_exited(ThreadIndex index);

    // False for recordings that name threads alone.
    [[nodiscard]] bool knows_processes() const { return !processes_.empty(); }

    // How many exited threads have been folded into their domains.
    [[nodiscard]] std::int64_t folded() const { return folded_; }

private:
    // What a process hands down to its children.
    struct Lineage {
        bool known = false;  // False if neither a fork nor /proc has told where it comes from.
        bool is_kernel = false;
        bool in_workload = false;
        std::optional<DomainIndex> assigned{};
    };

    struct Process {
        std::string name;
        Lineage lineage;
        std::unordered_set<ThreadIndex> threads;
    };

    ThreadIndex learn(Task task);
    void rename(ThreadIndex index, std::string_view name, Timestamp time);
    [[nodiscard]] Lineage lineage_from(Pid parent) const;
    Process* process_of(const Thread& thread);
    DomainIndex choose_domain(const Thread& thread, const Process* process);
    void place(ThreadIndex index, Timestamp since);
    void place_all(const Process& process, Timestamp since);
    void fold_least_busy();

    ThreadTable& threads_;
    DomainTable& domains_;
    Ledger& ledger_;
    std::unordered_map<Pid, Process> processes_;
    std::vector<ThreadIndex> exited_;
    std::int64_t folded_ = 0;
};

}  // namespace ringside
