// What has been charged to a CPU, a thread or a domain. Every part simply adds up; the estimate of
// user and kernel time is made only when someone asks.
#pragma once

#include <cstdint>

#include "base/enum_array.h"
#include "base/time.h"
#include "timeline/events/mode.h"

namespace ringside {

enum class Charge : std::uint8_t {
    task,  // On a CPU and outside interrupts.
    irq,
    softirq,
    idle,
    wait,           // Runnable, but not on a CPU.
    user_weight,    // Evidence that task time was spent in user mode: only the ratio matters.
    kernel_weight,  // The same for kernel mode.
    gpu_wait,       // Waiting for a GPU's fence, asleep or spinning.
    guest,          // Inside a virtual machine.
    hypervisor,     // In the kernel, between two entries to one.
    guest_user_weight,
    guest_kernel_weight,
    halt_poll,       // Part of the hypervisor's time.
    throttled,       // Part of the wait.
    steal,           // Of a CPU. It overlaps the rest.
    unsplit_weight,  // Task time that was too short for a sample to be due.
    // Where exits to the program that runs a guest are not recorded, its time is in `hypervisor`.
    // These two tell it from the kernel's.
    hypervisor_weight,
    monitor_weight,
    count
};

[[nodiscard]] constexpr bool is_run_time(Charge charge) {
    return charge == Charge::task || charge == Charge::irq || charge == Charge::softirq ||
           charge == Charge::guest || charge == Charge::hypervisor;
}

[[nodiscard]] constexpr Charge weight_for(Mode mode) {
    if (mode == Mode::guest_user || mode == Mode::guest_kernel) {
        return mode == Mode::guest_user ? Charge::guest_user_weight : Charge::guest_kernel_weight;
    }
    return mode == Mode::user ? Charge::user_weight : Charge::kernel_weight;
}

// The weight of one sample whose period is not known, and of one event in a history of counts.
inline constexpr Duration kSampleWeight = 1ms;

struct Usage : EnumArray<Charge, Duration> {
    Usage& operator+=(const Usage& other);
    Usage& operator-=(const Usage& other);

    // From switch-in to switch-out, interrupts included.
    [[nodiscard]] Duration run_time() const;

    // The same time by mode. Task and guest time are divided by the weights, or are unsplit.
    [[nodiscard]] ModeTimes modes() const;
};

// An amount that lies evenly over an interval. With an empty interval, it lies at its start.
struct Spread {
    Interval interval;
    Duration amount;

    // Time that fills its interval.
    static constexpr Spread solid(Interval interval) { return {interval, interval.length()}; }

    // One event.
    static constexpr Spread tick(Timestamp time) { return {{time, time}, kSampleWeight}; }

    [[nodiscard]] constexpr Duration amount_before(Timestamp time) const {
        if (time <= interval.start) {
            return 0ns;
        }
        const std::int64_t passed = (time - interval.start).count();
        const std::int64_t length = interval.length().count();
        if (length == 0 || passed >= length) {
            return amount;
        }
        return Duration{share_of(amount.count(), passed, length)};
    }

    // The part inside `bounds`.
    [[nodiscard, gnu::always_inline]] constexpr Spread within(Interval bounds) const {
        if (interval.start >= bounds.start && interval.end < bounds.end) {
            return *this;
        }
        const Duration inside =
            bounds.empty() ? 0ns : amount_before(bounds.end) - amount_before(bounds.start);
        return {interval.within(bounds), inside};
    }

    [[nodiscard]] constexpr Spread negated() const { return {interval, -amount}; }
};

}  // namespace ringside
