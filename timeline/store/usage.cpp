#include "timeline/store/usage.h"

#include <numeric>
#include <utility>

namespace ringside {

Usage& Usage::operator+=(const Usage& other) {
    for (const Charge charge : kEvery<Charge>) {
        (*this)[charge] += other[charge];
    }
    return *this;
}

Usage& Usage::operator-=(const Usage& other) {
    for (const Charge charge : kEvery<Charge>) {
        (*this)[charge] -= other[charge];
    }
    return *this;
}

Duration Usage::run_time() const {
    Duration run{};
    for (const Charge charge : kEvery<Charge>) {
        run += is_run_time(charge) ? (*this)[charge] : 0ns;
    }
    return run;
}

ModeTimes Usage::modes() const {
    ModeTimes modes;
    // Samples that came sooner than they were due leave that much less in doubt.
    const Duration doubt = std::max(
        (*this)[Charge::unsplit_weight] + std::min((*this)[Charge::kernel_weight], 0ns), 0ns);
    const auto divide = [&](Charge charge, std::initializer_list<Mode> parts, Mode unsplit) {
        // A weight that is inferred from missing samples can dip below zero.
        const auto weight_of = [this](Mode mode) {
            return std::max((*this)[weight_for(mode)], 0ns).count();
        };
        const std::int64_t all = std::transform_reduce(parts.begin(), parts.end(),
                                                       charge == Charge::task ? doubt.count() : 0,
                                                       std::plus{}, weight_of);
        Duration given{};
        for (std::int64_t passed = 0; const Mode mode : parts) {
            passed += weight_of(mode);
            const Duration through{all > 0 ? share_of((*this)[charge].count(), passed, all) : 0};
            modes[mode] = through - std::exchange(given, through);
        }
        modes[unsplit] = (*this)[charge] - given;
    };
    if ((*this)[Charge::guest] > 0ns) {
        divide(Charge::guest, {Mode::guest_user, Mode::guest_kernel}, Mode::guest_unsplit);
        divide(Charge::task, {Mode::user, Mode::kernel}, Mode::unsplit);
    } else {
        // With no events of entries and exits, only samples tell that a guest ran.
        divide(Charge::task, {Mode::user, Mode::kernel, Mode::guest_user, Mode::guest_kernel},
               Mode::unsplit);
    }
    const Duration in_monitor = std::max((*this)[Charge::monitor_weight], 0ns);
    const Duration sampled = in_monitor + std::max((*this)[Charge::hypervisor_weight], 0ns);
    const Duration monitor{sampled > 0ns ? share_of((*this)[Charge::hypervisor].count(),
                                                    in_monitor.count(), sampled.count())
                                         : 0};
    modes[Mode::user] += monitor;
    modes[Mode::hypervisor] = (*this)[Charge::hypervisor] - monitor;
    modes[Mode::irq] = (*this)[Charge::irq];
    modes[Mode::softirq] = (*this)[Charge::softirq];
    modes[Mode::idle] = (*this)[Charge::idle];
    return modes;
}

}  // namespace ringside
