#include "report/export/thread_spans.h"

#include <fmt/core.h>

#include "timeline/open_spans.h"

namespace ringside {
namespace {

// A vCPU keeps its state when Xen loses records, but its time is no longer counted.
Timestamp first_loss_in(const Model& model, CpuId cpu, Interval run) {
    Timestamp loss = run.end;
    model.xen.occupancy().for_each_stay(
        cpu, run, false, [&loss](ThreadIndex /*thread*/, DomainIndex holder, Interval stay) {
            loss = holder == kUnknownHolder ? stay.start : loss;
        });
    return loss;
}

}  // namespace

std::optional<ThreadSpan> span_until(const Model& model, const Thread& thread, Timestamp end) {
    const bool is_on_xen = thread.host == Host::xen && is_valid(thread.cpu);
    if (is_on_xen && thread.is_running()) {
        end = first_loss_in(model, thread.cpu, {thread.state_since, end});
    }
    // The first that is heard of such a vCPU is that it leaves its CPU.
    const bool ran_all_along = is_on_xen && thread.state_since == kTimeZero;
    const bool is_run = thread.is_running() || ran_all_along;
    const Interval inside = Interval{thread.state_since, end}.within(model.window.bounds());
    return known_if(!inside.empty() && (is_run || thread.state == RunState::waiting),
                    ThreadSpan{inside, is_run});
}

std::vector<ThreadIndex> threads_with_open_spans(const Model& model) {
    std::vector<ThreadIndex> threads;
    for (const OpenSpan& span : open_spans(model)) {
        if (span.thread != kNoThread && span.interval.end == kNever &&
            span.charge != Charge::gpu_wait) {
            threads.push_back(span.thread);
        }
    }
    return threads;
}

std::string label_of_thread(const Thread& thread) {
    return thread.name.empty() ? fmt::format("thread {}", number(thread.tid)) : thread.name;
}

}  // namespace ringside
