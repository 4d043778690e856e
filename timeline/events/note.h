// Notes: the events that ringside's own sources tell, where the kernel's records do not.
#pragma once

#include <variant>
#include <vector>

#include "timeline/events/attention.h"
#include "timeline/events/domain_events.h"
#include "timeline/events/events.h"
#include "timeline/events/frame_events.h"
#include "timeline/events/gpu_events.h"
#include "timeline/events/program_events.h"
#include "timeline/events/run_events.h"
#include "timeline/events/system_events.h"
#include "timeline/events/wait_events.h"

namespace ringside {

// The capture was made inside a pid namespace.
struct InPidNamespace {};

// A driver has come since the start, and has brought this tracepoint. perf cannot read a stream
// that describes an event in its middle, so a note does.
struct TracepointOpened {
    ByteBuffer format{};  // See format_bytes.h.
    std::vector<std::uint64_t> ids{};
};

// A note's kind is its position here, counted from 1. Recordings store it: add new ones at the end.
using Note = std::variant<
    WindowOpened, WindowClosed, Coverage, CpuListed, SourceStatus, SelfUsage, GapBegan, GapEnded,
    Mark, InPidNamespace, ThreadSeen, ThreadExit, WorkloadRoot, CpuReading, ThreadReading, GpuFound,
    EngineReading, ClientReading, SensorReading, ThrottleReading, PowerReading, MemoryReading,
    HierarchyFound, CgroupFound, CgroupSeen, ContainerNamed, QuotaReading, GuestNamed, StealReading,
    XenDomainNamed, XenRunstate, XenLoss, XenVcpuReading, XenCpuReading, CounterChosen,
    CounterCoverage, CounterReading, CodeMapped, Symbol, Present, SurfaceEvent, WiresRead,
    CommandEnded, XenDomainEnded, GroupingChosen, AttentionChosen, StackUnwound, DiskNamed,
    ResidentReading, PagingReading, PressureReading, SleepSampled, SystemReading, SensorMissing,
    SettingFound, CpuPlaced, TracepointOpened, StepsEnded, StepsRead, ZoneEnded, ValuePlotted,
    PipelineBuilt, RunDescribed, GraphicsDescribed, WindowEnded>;
using Notes = std::vector<Note>;

[[nodiscard]] inline Notes notes_of(const AttentionList& list) {
    Notes notes{AttentionChosen{}};
    for (const auto& [domain, attention] : list) {
        notes.emplace_back(AttentionChosen{false, domain, attention});
    }
    return notes;
}

}  // namespace ringside
