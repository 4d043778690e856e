// Finds the moments in which interrupts take much of a CPU, and tells the journal.
#pragma once

#include <vector>

#include "timeline/sched/journal.h"

namespace ringside {

class InterruptStorms {
public:
    InterruptStorms(const NameTable& names, Journal& journal) : names_(names), journal_(journal) {}

    // The CPU has served the interrupt of that name for so long.
    void add(CpuId cpu, Interval stay, std::uint32_t name) {
        const auto position = static_cast<std::size_t>(number(cpu));
        slices_.resize(std::max(slices_.size(), position + 1));
        Slice& slice = slices_[position];
        if (stay.start - slice.interval.start >= kSliceLength) {
            conclude(cpu, slice);
            slice = {.interval = stay};
        }
        slice.interval.end = stay.end;
        slice.busy += stay.length();
        slice.vote_for(name, stay.length());
    }

private:
    static constexpr Duration kSliceLength = 2ms;

    struct Slice {
        Interval interval{};
        Duration busy{};
        std::uint32_t leader = 0;
        Duration lead{};

        // Boyer and Moore's vote: a name that has most of the time ends up as the leader.
        void vote_for(std::uint32_t name, Duration time) {
            lead += name == leader ? time : -time;
            if (lead < 0ns) {
                leader = name;
                lead = -lead;
            }
        }
    };

    void conclude(CpuId cpu, const Slice& slice) {
        if (3 * slice.busy >= kSliceLength) {
            journal_.annotate(AnnotationKind::interrupt_storm, cpu,
                              {.interval = slice.interval,
                               .busy = slice.busy,
                               .name = std::make_shared<std::string>(names_[slice.leader])});
        }
    }

    const NameTable& names_;
    Journal& journal_;
    std::vector<Slice> slices_;  // By CPU.
};

}  // namespace ringside
