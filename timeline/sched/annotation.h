// Evidence: a dated remark on a thread, a CPU, a disk or a GPU's engine, which the journal keeps.
#pragma once

#include <memory>
#include <string>
#include <variant>

#include "base/ids.h"
#include "base/time.h"
#include "timeline/events/wait_events.h"
#include "timeline/store/indices.h"

namespace ringside {

// Each has a row in explain/rules.h, which says what it is evidence of.
enum class AnnotationKind : std::uint8_t {
    // On a thread.
    sample,
    unwound_stack,
    sleep_stack,
    reclaim,
    reclaim_at_limit,
    compaction,
    major_fault,
    disk_use,      // One of its requests has been completed.
    stop_request,  // On a process's main thread.
    zone,
    pipeline_build,
    // On an engine.
    gpu_job,
    gpu_reading,
    // On a disk.
    disk_request,
    // On a CPU.
    steal,
    interrupt_storm,
    // On the machine: most of what was paged in was of this kind.
    refaults,
    swap_ins,
    count
};

using Subject = std::variant<ThreadHandle, CpuId, EngineIndex, DiskId>;
inline constexpr CpuId kWholeMachine = kNoCpu;

struct Annotation {
    Interval interval;  // Empty for an instant.
    // Whose doing it was, where that is not the subject's own.
    ThreadHandle thread{};
    Pid pid = kNoPid;
    StackIndex stack = kNoStack;
    // Of a reading, which does not say when in its interval that was. Of a sample, its period.
    Duration busy{};
    std::shared_ptr<const std::string> name{};  // Of its file, its zone or its interrupt.
    DiskId disk = kNoDisk;
    WaitKind wait{};
};

}  // namespace ringside
