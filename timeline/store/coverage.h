// All that the stream's sources have said they can tell, taken together.
#pragma once

#include <algorithm>

#include "timeline/events/events.h"

namespace ringside {

class StreamCoverage : public Coverage {
public:
    void apply(const Coverage& event) {
        switches |= event.switches && !only_some_tasks_;
        waits |= event.waits && !only_some_tasks_;
        only_some_cpus |= event.only_some_cpus;
        own_switches |= event.own_switches;
        polled |= event.polled;
        gpu_waits |= event.gpu_waits;
        migrations |= event.migrations;
        interrupts |= event.interrupts;
        guests |= event.guests;
        halts |= event.halts;
        quotas |= event.quotas;
        hides_quotas |= event.hides_quotas;
        unwound_stacks |= event.unwound_stacks;
        disks |= event.disks;
        reclaim |= event.reclaim;
        idle_exits |= event.idle_exits;
        relayed_presents |= event.relayed_presents;
        polled_presents |= event.polled_presents;
        user_only_period = std::max(user_only_period, event.user_only_period);
    }

    void apply(const OnlySomeTasks& /*event*/) {
        only_some_tasks_ = true;
        // Wake-ups that come from other tasks are missing too.
        waits = waits && polled;
        switches = false;
    }

    void apply(const OwnSwitch& /*event*/) {
        apply(OnlySomeTasks{});
        own_switches = true;
    }

private:
    bool only_some_tasks_ = false;
};

}  // namespace ringside
