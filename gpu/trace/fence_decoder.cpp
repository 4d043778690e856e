#include "gpu/trace/fence_decoder.h"

#include <algorithm>

#include "base/text.h"
#include "gpu/trace/job_families.h"

namespace ringside {
namespace {

constexpr std::string_view kFenceBirths = "dma_fence_init dma_fence_emit fence_init fence_emit";
constexpr std::string_view kWaitBegins =
    "dma_fence_wait_start fence_wait_start i915_request_wait_begin i915_gem_request_wait_begin";
constexpr std::string_view kWaitEnds =
    "dma_fence_wait_end fence_wait_end i915_request_wait_end i915_gem_request_wait_end";

// The owners of fences that stand for no work of an engine's.
constexpr auto kNotWork = std::to_array<std::string_view>(
    {"drm_sched", "amd_sched", "dma_fence_array", "dma_fence_chain", "fence_array", "stub",
     "syncobjstub", "sw_sync", "amdkfd_fence", "amdgpu_eviction_fence", "amdgpu tlb fence", "xe",
     "dma-fence", "proxy", "NVIDIA"});

struct FenceFields {
    explicit FenceFields(Binding& binding)
        : driver(binding.required("driver")),
          timeline(binding.required("timeline")),
          context(binding.required("context")),
          sequence(binding.required("seqno")) {
        for (const JobFamily& family : kJobFamilies) {
            families.emplace_back(family.driver, binding.any_bound(fmt::format(
                                                     "{} {}", family.queued, family.handed_over)));
        }
    }

    [[nodiscard]] JobKey key(Bytes raw) const {
        return fence_key(context.number(raw), sequence.number(raw));
    }

    // Whether other events tell of the work. Intel's fences carry a PCI address as their driver.
    [[nodiscard]] bool is_told_elsewhere(Bytes raw) const {
        const std::string_view name = driver.text(raw);
        return std::ranges::any_of(families, [name](const auto& family) {
            const bool may_be_intel =
                family.first.empty() || family.first == "i915" || family.first == "xe";
            const bool is_own = family.first == name || (name.contains(':') && may_be_intel) ||
                                (name == "amdgpu" && family.first.empty());
            return is_own && family.second();
        });
    }

    [[nodiscard]] bool is_of_display(Bytes raw) const {
        const std::string_view line = timeline.text(raw);
        return line.starts_with("CRTC:") || line.starts_with("CONNECTOR:");
    }

    [[nodiscard]] bool is_work(Bytes raw) const {
        return std::ranges::count(kNotWork, driver.text(raw)) == 0 && !is_of_display(raw);
    }

    Field driver;
    Field timeline;
    Field context;
    Field sequence;
    std::vector<std::pair<std::string_view, std::function<bool()>>> families;
};

// Some drivers number a fence only when they emit it. The others never emit theirs.
TraceHandler bind_birth(Binding& binding) {
    return [&sink = binding.sink, fence = FenceFields{binding}](const TraceRecord& record) {
        if (fence.sequence.number(record.raw) != 0 && fence.is_work(record.raw) &&
            !fence.is_told_elsewhere(record.raw)) {
            sink.push(JobHandedOver{
                .time = record.time,
                .key = fence.key(record.raw),
                .engine = {{}, fence.timeline.text(record.raw), fence.driver.text(record.raw)},
                .current = record.current,
                .witness = Witness::fence,
                .quality = Quality::in_flight,
                .expects_end = false,
                .is_submission = true});
        }
    };
}

// The scheduler's event for a hand-over fires before the driver has the job. The next fence of the
// scheduler's that its thread signals is the job's "scheduled" one, and that is the moment which
// the kernel's own accounting uses. A signal inside an interrupt is some other job's end.
TraceHandler bind_signal(Binding& binding) {
    return [&sink = binding.sink, fence = FenceFields{binding},
            flags = binding.optional("common_flags")](const TraceRecord& record) {
        const bool is_schedulers = fence.driver.text(record.raw) == "drm_sched";
        if (is_schedulers && !is_in_interrupt(flags, record.raw)) {
            sink.push(HandOverEnded{record.time, record.current.tid});
        } else {
            sink.push(Signalled{record.time, record.cpu, fence.is_of_display(record.raw)});
        }
        // A file shows which events it has only as they occur, so a birth may have been misjudged.
        if (!is_schedulers && fence.is_told_elsewhere(record.raw)) {
            sink.push(JobDismissed{fence.key(record.raw)});
        } else {
            sink.push(JobDone{record.time, fence.key(record.raw)});
        }
    };
}

TraceHandler bind_wait(Binding& binding, bool begins) {
    binding.sink.push(Coverage{.gpu_waits = !begins});
    return [&sink = binding.sink, begins](const TraceRecord& record) {
        sink.push(GpuWait{record.time, record.current, begins});
    };
}

}  // namespace

TraceHandler decode_fence_event(Binding& binding) {
    const std::string& name = binding.format.name;
    if (is_listed(name, kFenceBirths)) {
        return bind_birth(binding);
    }
    if (is_listed(name, kFenceSignals)) {
        return bind_signal(binding);
    }
    if (is_listed(name, kWaitBegins) || is_listed(name, kWaitEnds)) {
        return bind_wait(binding, is_listed(name, kWaitBegins));
    }
    return {};
}

}  // namespace ringside
