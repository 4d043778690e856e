#include "timeline/sched/waker.h"

#include "timeline/events/gpu_drivers.h"

namespace ringside {

bool is_interrupt_of_timer(std::string_view name) {
    return name.contains("timer") || name.contains("TIMER");
}

Waker waker_in(const WakeContext& context) {
    const std::string_view name = context.interrupt;
    if (is_interrupt_of_timer(name)) {
        return Waker::timer;
    }
    // Intel's drivers finish in a tasklet, or in irq_work, which cannot be traced.
    const bool is_deferred = name.empty() || name == "TASKLET" || name == "HI";
    if (is_interrupt_of_gpu(is_deferred ? context.irq_before : name)) {
        return Waker::gpu;
    }
    if (name.empty()) {
        return context.is_unnamed_timer ? Waker::timer : Waker::unknown;
    }
    return name == "NET_RX" ? Waker::network : Waker::device;
}

}  // namespace ringside
