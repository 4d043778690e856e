// Each kind of note's fields, in the order in which they are stored. Add new ones at the end.
#pragma once

#include <tuple>

#include "capture/recording/notes.h"

namespace ringside {

inline auto fields(WindowOpened& note) {
    return std::tie(note.warm_up);
}

inline auto fields(WindowClosed& /*note*/) {
    return std::tie();
}

inline auto fields(InPidNamespace& /*note*/) {
    return std::tie();
}

inline auto fields(Coverage& note) {
    return std::tie(note.switches, note.waits, note.own_switches, note.polled,
                    note.user_only_period, note.only_some_cpus, note.gpu_waits, note.migrations,
                    note.interrupts, note.guests, note.halts, note.quotas, note.relayed_presents,
                    note.polled_presents, note.hides_quotas, note.unwound_stacks, note.disks,
                    note.reclaim, note.idle_exits);
}

inline auto fields(CpuListed& note) {
    return std::tie(note.cpu);
}

inline auto fields(SourceStatus& note) {
    return std::tie(note.name, note.state, note.reason);
}

inline auto fields(SelfUsage& note) {
    return std::tie(note.cpu_time);
}

inline auto fields(GapBegan& note) {
    return std::tie(note.cpu, note.channel, note.reason, note.since);
}

inline auto fields(GapEnded& note) {
    return std::tie(note.cpu, note.channel, note.lost);
}

inline auto fields(Mark& note) {
    return std::tie(note.text);
}

inline auto fields(ThreadSeen& note) {
    return std::tie(note.task.pid, note.task.tid, note.parent, note.is_kernel, note.name,
                    note.program, note.goes_by_title);
}

inline auto fields(ThreadExit& note) {
    return std::tie(note.task.pid, note.task.tid);
}

inline auto fields(WorkloadRoot& note) {
    return std::tie(note.pid, note.name, note.may_be_wrapper);
}

inline auto fields(CpuReading& note) {
    return std::tie(note.start, note.cpu, note.user, note.kernel, note.irq, note.softirq,
                    note.idle);
}

inline auto fields(ThreadReading& note) {
    return std::tie(note.start, note.task.pid, note.task.tid, note.run, note.wait, note.user,
                    note.kernel, note.switches);
}

inline auto fields(GpuFound& note) {
    return std::tie(note.device, note.name, note.driver, note.may_own_rings, note.card,
                    note.is_polled);
}

inline auto fields(EngineReading& note) {
    return std::tie(note.interval, note.device, note.engine, note.capacity, note.unowned,
                    note.has_stalls, note.event_wait, note.semaphore_wait);
}

inline auto fields(ClientReading& note) {
    return std::tie(note.interval, note.device, note.engine, note.pid, note.busy);
}

inline auto fields(SensorReading& note) {
    return std::tie(note.interval, note.device, note.sensor, note.value);
}

inline auto fields(ThrottleReading& note) {
    return std::tie(note.interval, note.device, note.reasons);
}

inline auto fields(PowerReading& note) {
    return std::tie(note.interval, note.device, note.state);
}

inline auto fields(MemoryReading& note) {
    return std::tie(note.device, note.pid, note.bytes, note.has_shared, note.shared_bytes);
}

inline auto fields(HierarchyFound& note) {
    return std::tie(note.root, note.hierarchy);
}

inline auto fields(CgroupFound& note) {
    return std::tie(note.id, note.path);
}

inline auto fields(CgroupSeen& note) {
    return std::tie(note.read, note.pid, note.hierarchy, note.path, note.is_home);
}

inline auto fields(ContainerNamed& note) {
    return std::tie(note.key, note.name, note.origin.name_space, note.origin.pod, note.origin.image,
                    note.cgroup);
}

inline auto fields(QuotaReading& note) {
    return std::tie(note.hierarchy, note.path, note.throttled, note.since);
}

inline auto fields(GuestNamed& note) {
    return std::tie(note.pid, note.name);
}

inline auto fields(StealReading& note) {
    return std::tie(note.interval, note.cpu, note.stolen);
}

inline auto fields(XenDomainNamed& note) {
    return std::tie(note.domain, note.name);
}

inline auto fields(XenRunstate& note) {
    return std::tie(note.at, note.cpu, note.vcpu.domain, note.vcpu.number, note.from, note.to);
}

inline auto fields(XenLoss& note) {
    return std::tie(note.at, note.cpu, note.count);
}

inline auto fields(XenVcpuReading& note) {
    return std::tie(note.interval, note.vcpu.domain, note.vcpu.number, note.run);
}

inline auto fields(XenCpuReading& note) {
    return std::tie(note.interval, note.cpu, note.idle);
}

inline auto fields(CounterChosen& note) {
    return std::tie(note.counter, note.domain, note.is_on);
}

inline auto fields(CounterCoverage& note) {
    return std::tie(note.interval, note.counter, note.meaning, note.unit, note.enabled,
                    note.counted, note.is_level, note.is_partial);
}

inline auto fields(CounterReading& note) {
    return std::tie(note.interval, note.counter, note.task.pid, note.task.tid, note.value,
                    note.enabled, note.counted);
}

inline auto fields(CodeMapped& note) {
    return std::tie(note.pid, note.start, note.end, note.offset, note.code.kind, note.code.path,
                    note.code.inode, note.code.build_id);
}

inline auto fields(Symbol& note) {
    return std::tie(note.code.kind, note.code.path, note.code.inode, note.start, note.end,
                    note.name, note.code.build_id);
}

inline auto fields(Present& note) {
    return std::tie(note.at, note.task.pid, note.task.tid, note.source, note.window,
                    note.is_relayed, note.timing);
}

inline auto fields(SurfaceEvent& note) {
    return std::tie(note.at, note.pid, note.change);
}

inline auto fields(WiresRead& note) {
    return std::tie(note.until);
}

inline auto fields(CommandEnded& note) {
    return std::tie(note.exit_status, note.signal, note.left_running);
}

inline auto fields(XenDomainEnded& note) {
    return std::tie(note.domain);
}

inline auto fields(GroupingChosen& note) {
    return std::tie(note.grouping);
}

inline auto fields(AttentionChosen& note) {
    return std::tie(note.starts_list, note.domain, note.attention);
}

inline auto fields(StackUnwound& note) {
    return std::tie(note.at, note.task.pid, note.task.tid, note.mode, note.address, note.chain,
                    note.file);
}

inline auto fields(DiskNamed& note) {
    return std::tie(note.disk, note.name);
}

inline auto fields(ResidentReading& note) {
    return std::tie(note.pid, note.resident_bytes, note.cgroup, note.limit_bytes);
}

inline auto fields(PagingReading& note) {
    return std::tie(note.interval, note.major_faults, note.read, note.refaulted, note.swapped_in);
}

inline auto fields(PressureReading& note) {
    return std::tie(note.interval, note.pid, note.resource, note.stalled);
}

inline auto fields(SleepSampled& note) {
    return std::tie(note.at, note.task.pid, note.task.tid, note.kind, note.file, note.address,
                    note.chain);
}

inline auto fields(SystemReading& note) {
    return std::tie(note.interval, note.sensor, note.value);
}

inline auto fields(SensorMissing& note) {
    return std::tie(note.sensor, note.reason);
}

inline auto fields(SettingFound& note) {
    return std::tie(note.setting, note.value);
}

inline auto fields(CpuPlaced& note) {
    return std::tie(note.cpu, note.node, note.cache, note.kind);
}

inline auto fields(TracepointOpened& note) {
    return std::tie(note.format, note.ids);
}

inline auto fields(StepsEnded& note) {
    return std::tie(note.task.pid, note.task.tid, note.step, note.threshold, note.bounds);
}

inline auto fields(StepsRead& note) {
    return std::tie(note.until);
}

inline auto fields(ZoneEnded& note) {
    return std::tie(note.interval, note.task.pid, note.task.tid, note.name, note.is_relayed);
}

inline auto fields(ValuePlotted& note) {
    return std::tie(note.at, note.name, note.value);
}

inline auto fields(PipelineBuilt& note) {
    return std::tie(note.interval, note.task.pid, note.task.tid);
}

inline auto fields(RunDescribed& note) {
    return std::tie(note.command, note.started, note.cpu, note.kernel, note.memory_bytes);
}

inline auto fields(GraphicsDescribed& note) {
    return std::tie(note.pid, note.trait, note.value);
}

inline auto fields(WindowEnded& /*note*/) {
    return std::tie();
}

}  // namespace ringside
