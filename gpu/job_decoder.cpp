#include "gpu/job_decoder.h"

#include <algorithm>

#include "timeline/timeline.h"

namespace ringside {
namespace {

Field required_if_named(Binding& binding, std::string_view name) {
    return name.empty() ? Field{} : binding.required(name);
}

struct KeyFields {
    KeyFields(Binding& binding, const JobTracepoints& family)
        : context(binding.required(family.context_field)),
          sequence(required_if_named(binding, family.sequence_field)) {}

    JobKey operator()(Bytes raw) const { return {context.number(raw), sequence.number(raw)}; }

    Field context;
    Field sequence;
};

struct EngineFields {
    EngineFields(Binding& binding, const JobTracepoints& family)
        : device(required_if_named(binding, family.device_field)),
          name(binding.required(family.engine_field)) {}

    EngineName operator()(Bytes raw) {
        // In older kernels the field is a pointer into the kernel. It still tells rings apart.
        if (name.storage == Field::Storage::in_place && name.size <= sizeof(std::uint64_t)) {
            const auto known = std::ranges::find(pointers, name.number(raw));
            spelled = fmt::format("ring{}", known - pointers.begin());
            if (known == pointers.end() && pointers.size() < Engines::kEngineLimit) {
                pointers.push_back(name.number(raw));
            }
            return {{}, spelled};
        }
        return {device.text(raw), name.text(raw)};
    }

    Field device;
    Field name;
    std::vector<std::uint64_t> pointers;
    std::string spelled;
};

// The next fence of the scheduler's that its thread signals after a hand-over is that job's
// "scheduled" one. A signal inside an interrupt is some other job's end.
TraceHandler bind_fence_signal(Binding& binding) {
    constexpr std::uint64_t kInInterrupt = 0x08 | 0x10;  // TRACE_FLAG_HARDIRQ and _SOFTIRQ
    const Field driver = binding.optional("driver");
    const Field flags = binding.optional("common_flags");
    return [=, &timeline = binding.timeline](const TraceRecord& record) {
        if ((flags.number(record.raw) & kInInterrupt) == 0 &&
            driver.text(record.raw) == "drm_sched") {
            timeline.apply(HandOverEnded{record.time, record.current.tid});
        }
    };
}

}  // namespace

TraceHandler decode_job_event(Binding& binding) {
    Timeline& timeline = binding.timeline;
    const std::string& name = binding.format.name;
    if (name == kFenceSignalled.name) {
        return bind_fence_signal(binding);
    }
    for (const JobTracepoints& family : kJobTracepoints) {
        if (name == family.queued) {
            return [&timeline, key = KeyFields{binding, family}](const TraceRecord& record) {
                timeline.apply(JobQueued{record.time, key(record.raw), record.current});
            };
        }
        if (name == family.handed_over) {
            return [&timeline, key = KeyFields{binding, family},
                    engine = EngineFields{binding, family}](const TraceRecord& record) mutable {
                timeline.apply(JobHandedOver{record.time, key(record.raw), engine(record.raw),
                                             record.current.tid});
            };
        }
        if (name == family.done) {
            return [&timeline, key = KeyFields{binding, family}](const TraceRecord& record) {
                timeline.apply(JobDone{record.time, key(record.raw)});
            };
        }
    }
    return {};
}

}  // namespace ringside
