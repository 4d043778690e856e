// One counter on one CPU: the perf events and the ring that feed a CountSplitter.
#pragma once

#include "base/system/rights.h"
#include "perf/rings/ring.h"
#include "sources/counters/count_splitter.h"

namespace ringside {

inline constexpr std::size_t kCounterRingBytes = 256 << 10;

// A thread that runs on without a switch is read after this much counted time.
inline constexpr Duration kLongestReadPeriod = 10ms;

// The period to use next. It gets shorter while most readings span a missed switch.
[[nodiscard]] Duration next_read_period(Duration period, const ThreadCount& threads,
                                        Duration enabled, Duration running);

class CpuCounter {
public:
    struct Counts {
        CountsByThread threads;
        Duration enabled{};  // This and the next are the kernel's, and include idle time.
        Duration running{};
    };

    static Result<CpuCounter> open(CpuId cpu, const perf_event_attr& counter, Rights& rights);

    // Empties the ring, and returns how many bytes it held.
    std::size_t drain();
    // All since the last call.
    [[nodiscard]] Counts take_counts();

private:
    // Both events sample the whole group: one at each switch, and one on a timer.
    struct Readers {
        UniqueFd switches;
        UniqueFd clock;
    };

    CpuCounter(Readers readers, UniqueFd counter, std::optional<Readers> tracking, Ring ring);

    static Result<Readers> open_readers(CpuId cpu, Duration period, Rights& rights);
    Result<> start();
    void adjust_tracking(const Counts& counts);
    void adjust_read_period(const Counts& counts);

    Readers readers_;
    UniqueFd counter_;
    std::optional<Readers> tracking_;  // A software counter is never rotated, and needs none.
    Ring ring_;
    CountSplitter splitter_;
    GroupReading taken_;
    Duration unshared_for_{};
    Duration read_period_ = kLongestReadPeriod;
};

}  // namespace ringside
