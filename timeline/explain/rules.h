// What each kind of annotation is evidence of.
#pragma once

#include <optional>

#include "timeline/events/frame_events.h"
#include "timeline/sched/annotation.h"
#include "timeline/store/threads.h"

namespace ringside {

// Time that an annotation on a thread covers goes to `cause`, in the states that are set.
struct Rule {
    Cause cause;
    Reason reason;
    bool while_running = true;
    bool while_waiting = false;  // Who held the CPU is nearly always the better answer.
    bool while_asleep = true;

    [[nodiscard]] constexpr bool applies_in(RunState state) const {
        if (state == RunState::waiting) {
            return while_waiting;
        }
        return state == RunState::asleep ? while_asleep : while_running;
    }
};

// Where two cover the same time, the earlier row wins.
inline constexpr auto kRules = table_of<AnnotationKind, std::optional<Rule>>({
    std::nullopt,  // sample: it says where a thread ran, and not why.
    std::nullopt,  // unwound_stack: the same.
    Rule{.cause = Cause::io, .reason = Reason::page_faults, .while_asleep = false},  // major_fault
    std::nullopt,  // gpu_job: it is on an engine, and explains waits for that.
    std::nullopt,  // gpu_reading: the same.
    std::nullopt,  // zone: it names the time, whatever its cause.
    std::nullopt,  // pipeline_build: the same.
});

}  // namespace ringside
