// The `gpu` channel: jobs that pass through the kernel's shared GPU scheduler.
#pragma once

#include <array>
#include <string_view>

#include "perf/event_catalogue.h"
#include "perf/tracepoints.h"

namespace ringside {

// One family of job events. A field name that is empty means that the family lacks it.
struct JobTracepoints {
    std::string_view system;
    std::string_view queued;  // Fires in the submitting thread.
    std::string_view handed_over;
    std::string_view done;
    std::string_view context_field;
    std::string_view sequence_field;
    std::string_view engine_field;
    std::string_view device_field;
};

inline constexpr std::array kJobTracepoints{
    // Linux 6.17 and later.
    JobTracepoints{"gpu_scheduler", "drm_sched_job_queue", "drm_sched_job_run",
                   "drm_sched_job_done", "fence_context", "fence_seqno", "name", "dev"},
    // Earlier kernels join the events by the address of the job's fence.
    JobTracepoints{"gpu_scheduler", "drm_sched_job", "drm_run_job", "drm_sched_process_job",
                   "fence", "", "name", ""},
};

// The event for the hand-over fires before the driver has the job. The scheduler signals the job's
// "scheduled" fence once it has, and that is the moment which the kernel's own accounting uses.
inline constexpr TracepointName kFenceSignalled{"dma_fence", "dma_fence_signaled"};

TraceHandler decode_job_event(Binding& binding);

}  // namespace ringside
