#include "report/export/pftrace_tasks.h"

#include "base/text.h"
#include "report/export/thread_spans.h"

namespace ringside::pftrace {
namespace {

// The ids after that of the stand-ins' process are their threads', and then come Xen's domains.
constexpr Pid kStandInProcess{kTidLimit};
constexpr std::int32_t kFirstStandIn = kTidLimit + 1;
constexpr std::int32_t kFirstXenDomain = kFirstStandIn + kCpuLimit;

}  // namespace

Tasks::Entry Tasks::entry_of(const Thread& thread) const {
    Entry entry{thread.tid, label_of_thread(thread), thread.pid, ""};
    const auto& processes = model_.census.processes();
    if (thread.host == Host::xen) {
        entry.pid = Pid{kFirstXenDomain + number(thread.domain)};
        entry.process_name = model_.domains[thread.domain].name;
    } else if (const auto process = processes.find(thread.pid); process != processes.end()) {
        entry.process_name = process->second.naming.choose(process->second.name).name;
    } else if (thread.tid == main_thread_of(thread.pid)) {
        entry.process_name = thread.program.empty() ? thread.name : thread.program;
    }
    return entry;
}

void Tasks::write(const Entry& entry, Timestamp time) {
    packets_.add(Sequence::main, time, [&entry](Message<TracePacket>& packet) {
        Message<ProcessTree> tree{packet, TracePacket::process_tree};
        if (!entry.process_name.empty()) {
            Message<TreeProcess> process{tree, ProcessTree::processes};
            process.add_int32(TreeProcess::pid, number(entry.pid));
            process.add_string(TreeProcess::cmdline, valid_utf8(entry.process_name));
        }
        Message<TreeThread> thread{tree, ProcessTree::threads};
        thread.add_int32(TreeThread::tid, number(entry.tid));
        thread.add_string(TreeThread::name, valid_utf8(entry.name));
        thread.add_int32(TreeThread::tgid, number(entry.pid));
    });
}

void Tasks::introduce(ThreadIndex index, Timestamp time) {
    told_.resize(std::max<std::size_t>(told_.size(), number(index) + std::size_t{1}));
    Told& told = told_[number(index)];
    const Thread& thread = model_.threads[index];
    const Generation generation = model_.threads.handle_of(index).generation;
    if (told.generation == generation && told.pid == thread.pid && told.name == thread.name) {
        return;
    }
    told = {generation, thread.pid, thread.name};
    // A thread whose process is not known is named by its switches alone.
    if (const Entry entry = entry_of(thread); entry.pid != kNoPid) {
        write(entry, time);
    }
}

Tid Tasks::introduce_stand_in(CpuId cpu, Timestamp time) {
    const Tid tid{kFirstStandIn + number(cpu)};
    if (stand_ins_.insert(cpu).second) {
        write({tid, std::string{kNotRecorded}, kStandInProcess, std::string{kNotRecorded}}, time);
    }
    return tid;
}

}  // namespace ringside::pftrace
