#include "sources/counters/cpu_counter.h"

#include <sys/ioctl.h>

#include <algorithm>

namespace ringside {
namespace {

constexpr Duration kShortestReadPeriod = 500us;
constexpr Duration kTrackingPeriod = 50ms;
// Tracking doubles the cost of a switch, so it ends once the PMU has not been shared for this long.
constexpr Duration kTrackingLinger = 1s;

perf_event_attr group_reader(std::uint64_t config, std::int64_t period) {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = config;
    attributes.sample_period = static_cast<std::uint64_t>(period);
    attributes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ;
    attributes.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return attributes;
}

Result<> control_event(const UniqueFd& event, unsigned long request, int argument = 0) {
    if (ioctl(event.get(), request, argument) != 0) {
        return fail_system(errno, "cannot start it");
    }
    return {};
}

}  // namespace

Duration next_read_period(Duration period, const ThreadCount& threads, Duration enabled,
                          Duration running) {
    const Duration longer = std::min(period * 2, kLongestReadPeriod);
    // The timer would keep waking a CPU that is nearly idle.
    if (running <= 0ns || threads.enabled <= enabled / 10) {
        return longer;
    }
    const double on_pmu = seconds_of(running) / seconds_of(enabled);
    const double usable = seconds_of(threads.counted) / seconds_of(threads.enabled) / on_pmu;
    if (usable < 0.5) {
        return std::max(period / 2, kShortestReadPeriod);
    }
    return usable > 0.8 ? longer : period;
}

CpuCounter::CpuCounter(Readers readers, UniqueFd counter, std::optional<Readers> tracking,
                       Ring ring)
    : readers_(std::move(readers)),
      counter_(std::move(counter)),
      tracking_(std::move(tracking)),
      ring_(std::move(ring)),
      splitter_(tracking_.has_value()) {}

Result<CpuCounter::Readers> CpuCounter::open_readers(CpuId cpu, Duration period, Rights& rights) {
    perf_event_attr leader = group_reader(PERF_COUNT_SW_CONTEXT_SWITCHES, 1);
    leader.disabled = 1;
    leader.task = 1;
    UniqueFd switches = TRY(rights.open_event(leader, kNoTid, cpu));
    perf_event_attr timer = group_reader(PERF_COUNT_SW_CPU_CLOCK, period.count());
    timer.exclude_idle = 1;
    UniqueFd clock = TRY(rights.open_member(timer, cpu, switches.get()));
    return Readers{std::move(switches), std::move(clock)};
}

Result<CpuCounter> CpuCounter::open(CpuId cpu, const perf_event_attr& counter, Rights& rights) {
    Readers readers = TRY(open_readers(cpu, kLongestReadPeriod, rights));
    UniqueFd member = TRY(rights.open_member(counter, cpu, readers.switches.get()));
    std::optional<Readers> tracking;
    if (counter.type != PERF_TYPE_SOFTWARE) {
        tracking = TRY(open_readers(cpu, kTrackingPeriod, rights));
    }
    Ring ring = TRY(Ring::map(readers.switches.get(), RingSize::at_most(kCounterRingBytes), false));
    CpuCounter opened{std::move(readers), std::move(member), std::move(tracking), std::move(ring)};
    TRY(opened.start());
    return opened;
}

Result<> CpuCounter::start() {
    const int ring = readers_.switches.get();
    TRY(control_event(readers_.clock, PERF_EVENT_IOC_SET_OUTPUT, ring));
    if (tracking_) {
        TRY(control_event(tracking_->switches, PERF_EVENT_IOC_SET_OUTPUT, ring));
        TRY(control_event(tracking_->clock, PERF_EVENT_IOC_SET_OUTPUT, ring));
        TRY(control_event(tracking_->switches, PERF_EVENT_IOC_ENABLE));
    }
    return control_event(readers_.switches, PERF_EVENT_IOC_ENABLE);
}

std::size_t CpuCounter::drain() {
    std::size_t bytes = 0;
    ring_.refresh();
    while (const auto record = ring_.front()) {
        splitter_.take(*record);
        bytes += record->bytes.size();
        ring_.pop(record->bytes);
    }
    ring_.release();
    return bytes;
}

CpuCounter::Counts CpuCounter::take_counts() {
    drain();
    Counts counts{splitter_.take_counts()};
    struct {
        GroupReading group;
        std::int64_t value = 0;
    } now;
    if (read(readers_.switches.get(), &now, sizeof now) != sizeof now) {
        return counts;
    }
    const GroupReading before = std::exchange(taken_, now.group);
    counts.enabled = now.group.enabled - before.enabled;
    counts.running = now.group.running - before.running;
    adjust_tracking(counts);
    adjust_read_period(counts);
    return counts;
}

void CpuCounter::adjust_tracking(const Counts& counts) {
    if (!tracking_) {
        return;
    }
    const bool was_on = unshared_for_ < kTrackingLinger;
    const bool is_shared = counts.enabled - counts.running >= kShortestPause;
    unshared_for_ = is_shared ? 0ns : unshared_for_ + counts.enabled;
    const bool is_on = unshared_for_ < kTrackingLinger;
    if (is_on && !was_on) {
        ioctl(tracking_->switches.get(), PERF_EVENT_IOC_ENABLE, 0);
    } else if (was_on && !is_on) {
        ioctl(tracking_->switches.get(), PERF_EVENT_IOC_DISABLE, 0);
        drain();
        splitter_.end_tracking();
    }
}

void CpuCounter::adjust_read_period(const Counts& counts) {
    if (!tracking_) {
        return;
    }
    const Duration period =
        next_read_period(read_period_, sum_of(counts.threads), counts.enabled, counts.running);
    auto nanoseconds = static_cast<std::uint64_t>(period.count());
    if (period != read_period_ &&
        ioctl(readers_.clock.get(), PERF_EVENT_IOC_PERIOD, &nanoseconds) == 0) {
        read_period_ = period;
    }
}

}  // namespace ringside
