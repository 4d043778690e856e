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

// Where two cover the same time, the earlier row wins. Those with no rule are read in clues.h.
inline constexpr auto kRules = table_of<AnnotationKind, std::optional<Rule>>({
    std::nullopt,                             // sample: it says where a thread ran, and not why.
    std::nullopt,                             // unwound_stack: the same.
    std::nullopt,                             // sleep_stack: the same for where it slept.
    Rule{Cause::memory, Reason::reclaim},     // reclaim
    Rule{Cause::memory, Reason::reclaim},     // reclaim_at_limit
    Rule{Cause::memory, Reason::compaction},  // compaction
    Rule{.cause = Cause::io, .reason = Reason::page_faults, .while_asleep = false},  // major_fault
    std::nullopt,  // disk_use: it says which disk a sleep was for.
    std::nullopt,  // stop_request
    std::nullopt,  // zone: it names the time, whatever its cause.
    std::nullopt,  // pipeline_build: the same.
    std::nullopt,  // gpu_job: this and the rest are not on threads.
    std::nullopt,  // gpu_reading
    std::nullopt,  // disk_request
    std::nullopt,  // steal
    std::nullopt,  // interrupt_storm
    std::nullopt,  // refaults
    std::nullopt,  // swap_ins
});

}  // namespace ringside
