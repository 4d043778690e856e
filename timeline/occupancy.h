// Who has held each CPU of late.
#pragma once

#include <vector>

#include "timeline/threads.h"

namespace ringside {

class Occupancy {
public:
    static constexpr std::size_t kKept = 1024;

    explicit Occupancy(const ThreadTable& threads) : threads_(threads) {}

    // With kNoThread, `holder` says whether the CPU is idle or its occupant is unknown.
    void begin(CpuId cpu, Timestamp time, ThreadIndex thread, DomainIndex holder) {
        const auto position = static_cast<std::size_t>(number(cpu));
        if (position >= logs_.size()) {
            logs_.resize(position + 1);
        }
        Log& log = logs_[position];
        if (log.count == 0) {
            log.ring.resize(kKept);
        } else {
            close_newest(log);
            time = std::max(time, log.at(log.count - 1).since);
        }
        log.at(log.count) = {time, time, log.count, thread, holder};
        ++log.count;
    }

    // Calls `visit` with the thread, domain and time of each stay inside `interval`, newest first.
    // With `by_domain`, one domain's stays in a row come as one.
    void for_each_stay(CpuId cpu, Interval interval, bool by_domain, const auto& visit) const {
        const auto position = static_cast<std::size_t>(number(cpu));
        const Log* log = position < logs_.size() ? &logs_[position] : nullptr;
        for (std::uint64_t next = log ? log->count : 0;
             next > 0 && log->count - next < kKept && !interval.empty();) {
            const Stay& stay = log->at(next - 1);
            const Timestamp since = by_domain ? stay.run_since : stay.since;
            if (since < interval.end) {
                visit(stay.thread, next == log->count ? holder_now(stay) : stay.holder,
                      Interval{std::max(since, interval.start), interval.end});
                interval.end = since;
            }
            next = by_domain ? stay.run_first : next - 1;
        }
        if (!interval.empty()) {
            visit(kNoThread, kUnknownHolder, interval);
        }
    }

private:
    struct Stay {
        Timestamp since;
        Timestamp run_since;  // Of the first of the stays in a row that its domain has had.
        std::uint64_t run_first;
        ThreadIndex thread;
        DomainIndex holder;
    };

    struct Log {
        std::vector<Stay> ring;
        std::uint64_t count = 0;

        Stay& at(std::uint64_t number) { return ring[number % kKept]; }
        [[nodiscard]] const Stay& at(std::uint64_t number) const { return ring[number % kKept]; }
    };

    [[nodiscard]] DomainIndex holder_now(const Stay& stay) const {
        return stay.thread == kNoThread ? stay.holder : threads_[stay.thread].domain;
    }

    // Its thread may have got its name, or run another program, since it came.
    void close_newest(Log& log) const {
        Stay& newest = log.at(log.count - 1);
        newest.holder = holder_now(newest);
        if (log.count > 1 && log.at(log.count - 2).holder == newest.holder) {
            newest.run_since = log.at(log.count - 2).run_since;
            newest.run_first = log.at(log.count - 2).run_first;
        }
    }

    const ThreadTable& threads_;
    std::vector<Log> logs_;
};

}  // namespace ringside
