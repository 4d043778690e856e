#include "perf/interrupt_decoder.h"

#include "timeline/timeline.h"

namespace ringside {
namespace {

TraceHandler bind_edge(Binding& binding, InterruptEdge edge) {
    return [&timeline = binding.timeline, edge](const TraceRecord& record) {
        timeline.apply(Interrupt{record.time, record.cpu, record.current, edge});
    };
}

// An entry whose exit was not recorded would swallow all time up to the next switch.
TraceHandler bind_entry(Binding& binding, const InterruptTracepoints& pair) {
    const auto edge = pair.is_soft ? InterruptEdge::softirq_entry : InterruptEdge::irq_entry;
    return [&timeline = binding.timeline, &exit_bound = binding.is_bound(pair.exit.name),
            edge](const TraceRecord& record) {
        if (exit_bound) {
            timeline.apply(Interrupt{record.time, record.cpu, record.current, edge});
        }
    };
}

}  // namespace

TraceHandler decode_interrupt_event(Binding& binding) {
    for (const InterruptTracepoints& pair : kInterruptTracepoints) {
        if (binding.format.name == pair.entry.name) {
            return bind_entry(binding, pair);
        }
        if (binding.format.name == pair.exit.name) {
            return bind_edge(binding,
                             pair.is_soft ? InterruptEdge::softirq_exit : InterruptEdge::irq_exit);
        }
    }
    return {};
}

}  // namespace ringside
