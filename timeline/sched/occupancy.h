// Who has held each CPU of late.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "timeline/store/domains.h"
#include "timeline/store/threads.h"

namespace ringside {

class Occupancy {
public:
    static constexpr std::size_t kKept = 1024;

    explicit Occupancy(const ThreadTable& threads) : threads_(threads) {}

    // With kNoThread, `holder` says whether the CPU is idle or its occupant is unknown.
    [[gnu::always_inline]] void begin(CpuId cpu, Timestamp time, ThreadIndex thread,
                                      DomainIndex holder) {
        const auto position = static_cast<std::size_t>(number(cpu));
        if (position >= logs_.size() || !logs_[position]) [[unlikely]] {
            open_log(position);
        }
        Log& log = *logs_[position];
        const std::uint64_t count = log.count++;
        if (count > 0) {
            close(log, count - 1);
            time = std::max(time, log.at(count - 1).since);
        }
        log.at(count) = {time, time, count, thread, holder};
    }

    // Calls `visit` with the thread, domain and time of each stay inside `interval`, newest first.
    // With `by_domain`, one domain's stays in a row come as one.
    [[gnu::always_inline]] void for_each_stay(CpuId cpu, Interval interval, bool by_domain,
                                              const auto& visit) const {
        const auto position = static_cast<std::size_t>(number(cpu));
        const Log* log = position < logs_.size() ? logs_[position].get() : nullptr;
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

    // The thread's stays were those of the domain that it is in now.
    void reassign(ThreadIndex thread) {
        for (const auto& log : logs_) {
            const std::uint64_t count = log ? log->count : 0;
            for (std::uint64_t number = count - std::min(count, kKept); number < count; ++number) {
                Stay& stay = log->at(number);
                stay.holder = stay.thread == thread ? holder_now(stay) : stay.holder;
                stay.run_since = stay.since;
                stay.run_first = number;
            }
        }
    }

    // After a sweep, the stays of threads and domains that have gone are their heirs'.
    void pass_to_heirs(const DomainTable& domains) {
        for (const auto& log : logs_) {
            if (!log) {
                continue;
            }
            for (Stay& stay : log->ring) {
                stay.thread = threads_.contains(stay.thread) ? stay.thread : kNoThread;
                stay.holder = domains.heir_of(stay.holder);
            }
        }
    }

    void prefetch(CpuId cpu) const {
        const auto position = static_cast<std::size_t>(number(cpu));
        if (const Log* log = position < logs_.size() ? logs_[position].get() : nullptr) {
            __builtin_prefetch(&log->at(log->count - 2));
            __builtin_prefetch(&log->at(log->count));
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
        std::uint64_t count = 0;
        std::array<Stay, kKept> ring{};

        Stay& at(std::uint64_t number) { return ring[number % kKept]; }
        [[nodiscard]] const Stay& at(std::uint64_t number) const { return ring[number % kKept]; }
    };

    [[gnu::noinline]] void open_log(std::size_t position) {
        logs_.resize(std::max(logs_.size(), position + 1));
        logs_[position] = std::make_unique<Log>();
    }

    [[nodiscard]] DomainIndex holder_now(const Stay& stay) const {
        return stay.thread == kNoThread ? stay.holder : threads_[stay.thread].domain;
    }

    // Its thread may have got its name, or run another program, since it came.
    [[gnu::always_inline]] void close(Log& log, std::uint64_t number) const {
        Stay& stay = log.at(number);
        stay.holder = holder_now(stay);
        if (const Stay& before = log.at(number - 1); number > 0 && before.holder == stay.holder) {
            stay.run_since = before.run_since;
            stay.run_first = before.run_first;
        }
    }

    const ThreadTable& threads_;
    std::vector<std::unique_ptr<Log>> logs_;
};

}  // namespace ringside
