// How much memory each process and domain holds, who has been taking it, and under which limit.
#pragma once

#include <deque>
#include <map>

#include "timeline/owners/census.h"
#include "timeline/sched/journal.h"

namespace ringside {

struct MemoryLimit {
    std::string cgroup;
    std::optional<std::int64_t> bytes;
};

class MemoryUse {
public:
    struct Parts {
        const TimeWindow& window;
        const ThreadTable& threads;
        DomainTable& domains;
        Census& census;
        Journal& journal;
    };

    struct Growth {
        Timestamp time;
        ThreadHandle process;  // Its main thread.
        std::int64_t bytes;
    };

    explicit MemoryUse(Parts parts) : parts_(parts) {}

    void apply(const ResidentReading& event);
    void apply(const ThreadExit& event);
    void apply(const PagingReading& event);

    [[nodiscard]] std::optional<MemoryLimit> limit_of(Pid pid) const;
    // What each process has gained since some seconds before `time`, the most first. Only those
    // under the limit of `cgroup` count, unless that is empty.
    [[nodiscard]] std::vector<Growth> takers_around(Timestamp time, std::string_view cgroup) const;
    [[nodiscard]] std::vector<ResidentReading> latest_readings() const;

private:
    struct Holder {
        ResidentReading latest;
        DomainHandle domain;  // Whose sum has it.
    };

    void withdraw(const Holder& holder);

    Parts parts_;
    std::map<Pid, Holder> holders_;
    std::map<DomainHandle, std::int64_t> sums_;
    std::deque<Growth> growths_;
    std::optional<Timestamp> first_reading_;
};

}  // namespace ringside
