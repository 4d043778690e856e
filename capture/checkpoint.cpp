#include "capture/checkpoint.h"

#include <algorithm>

#include "sources/counters/counter_choices.h"
#include "timeline/model.h"

namespace ringside {
namespace {

// Every thread that can have been alive at `start`. One that was born later does no harm: its
// fork replaces it.
void note_threads(const Model& model, Timestamp start, Notes& notes) {
    std::vector<ThreadHandle> threads;
    for (const ThreadIndex index : model.threads.indices()) {
        const Thread& thread = model.threads[index];
        if (thread.pid != kNoPid && (!thread.exited || thread.state_since >= start)) {
            threads.push_back(model.threads.handle_of(index));
        }
    }
    std::ranges::sort(threads);
    for (const ThreadHandle handle : threads) {
        const Thread& thread = model.threads[handle.index];
        const Domain& domain = model.domains[thread.domain];
        if (thread.in_workload) {
            WorkloadRoot root = model.census.workload().value_or(WorkloadRoot{});
            root.pid = thread.pid;
            notes.emplace_back(std::move(root));
        }
        ThreadSeen seen{kTimeZero,
                        {thread.pid, thread.tid},
                        kNoPid,
                        domain.kind == DomainKind::kernel,
                        thread.name};
        if (const auto process = model.census.processes().find(thread.pid);
            process != model.census.processes().end() && thread.tid == main_thread_of(thread.pid)) {
            seen.program = process->second.naming.program();
            seen.goes_by_title = process->second.naming.goes_by_title();
        }
        notes.emplace_back(std::move(seen));
    }
}

void note_owners(const Model& model, Notes& notes) {
    for (const auto& [root, hierarchy] : model.cgroups.roots()) {
        notes.emplace_back(HierarchyFound{root, hierarchy});
    }
    for (const auto& [id, path] : model.cgroups.paths_by_id()) {
        notes.emplace_back(CgroupFound{id, path});
    }
    for (const auto& [key, path] : model.cgroups.homes()) {
        notes.emplace_back(CgroupSeen{.read = kTimeZero, .path = path, .is_home = true});
    }
    for (const auto& [key, named] : model.census.placement().container_names()) {
        notes.emplace_back(named);
    }
    for (const auto& [pid, process] : model.census.processes()) {
        for (const Hierarchy hierarchy : kEvery<Hierarchy>) {
            if (const CgroupIndex cgroup = process.lineage.cgroups[hierarchy];
                cgroup != kRootCgroup) {
                notes.emplace_back(
                    CgroupSeen{kTimeZero, pid, hierarchy, model.cgroups[cgroup].path});
            }
        }
        if (!process.guest_name.empty()) {
            notes.emplace_back(GuestNamed{pid, process.guest_name});
        }
    }
    for (const CgroupIndex index : model.cgroups.all().indices()) {
        if (const Cgroup& cgroup = model.cgroups[index]; cgroup.has_quota) {
            notes.emplace_back(QuotaReading{kTimeZero, cgroup.hierarchy, cgroup.path});
        }
    }
    for (const auto& [domain, name] : model.xen.names()) {
        notes.emplace_back(XenDomainNamed{domain, name});
    }
}

void note_code(const Model& model, Notes& notes) {
    std::ranges::move(model.spaces.mappings(), std::back_inserter(notes));
    const auto& codes = model.profile.table().codes;
    for (const CodeIndex index : codes.indices()) {
        const Code& code = codes[index];
        for (const auto& [start, function] : code.functions) {
            notes.emplace_back(Symbol{code.id, start, function.end, function.name});
        }
    }
}

void note_machine(const Model& model, Notes& notes) {
    notes.emplace_back(model.run.described());
    std::ranges::copy(model.run.graphics(), std::back_inserter(notes));
    for (const auto& [disk, name] : model.disks.names()) {
        notes.emplace_back(DiskNamed{disk, name});
    }
    std::ranges::move(model.memory.latest_readings(), std::back_inserter(notes));
    for (const auto& [cpu, place] : model.system.places()) {
        notes.emplace_back(place);
    }
    for (const SystemSensor sensor : kEvery<SystemSensor>) {
        notes.emplace_back(SensorMissing{sensor, model.system.missing()[sensor]});
    }
    for (const Setting setting : kEvery<Setting>) {
        notes.emplace_back(SettingFound{setting, model.system.settings()[setting]});
    }
}

}  // namespace

Notes checkpoint_without_code(const Model& model, Timestamp start) {
    Notes notes{Coverage{model.coverage}};
    std::ranges::move(notes_of(model.domains.attention()), std::back_inserter(notes));
    for (const Gpu& gpu : model.gpus.all()) {
        notes.emplace_back(gpu.identity);
    }
    std::ranges::copy(model.health.sources(), std::back_inserter(notes));
    note_threads(model, start, notes);
    note_owners(model, notes);
    note_machine(model, notes);
    CounterChoices counters;
    for (const EventCounter& counter : model.counters.all()) {
        counters[counter.name] = counter.scope;
    }
    std::ranges::copy(counters.steps(), std::back_inserter(notes));
    for (const Gap& gap : model.health.gaps_within({start, start + 1ns})) {
        notes.emplace_back(GapBegan{kTimeZero, gap.cpu, gap.channel, gap.reason});
    }
    return notes;
}

Notes checkpoint_of(const Model& model, Timestamp start) {
    Notes notes = checkpoint_without_code(model, start);
    note_code(model, notes);
    return notes;
}

}  // namespace ringside
