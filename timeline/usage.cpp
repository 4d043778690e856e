#include "timeline/usage.h"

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
    return (*this)[Charge::task] + (*this)[Charge::irq] + (*this)[Charge::softirq];
}

bool Usage::has_weights() const {
    return (*this)[Charge::user_weight] > 0ns || (*this)[Charge::kernel_weight] > 0ns;
}

ModeTimes Usage::modes() const {
    ModeTimes modes;
    modes[Mode::irq] = (*this)[Charge::irq];
    modes[Mode::softirq] = (*this)[Charge::softirq];
    modes[Mode::idle] = (*this)[Charge::idle];

    const Duration task = (*this)[Charge::task];
    if (!has_weights()) {
        modes[Mode::unsplit] = task;
        return modes;
    }
    // A weight that is inferred from missing samples can dip below zero.
    const Duration user = std::max((*this)[Charge::user_weight], 0ns);
    const Duration kernel = std::max((*this)[Charge::kernel_weight], 0ns);
    modes[Mode::user] = Duration{share_of(task.count(), user.count(), (user + kernel).count())};
    modes[Mode::kernel] = task - modes[Mode::user];
    return modes;
}

}  // namespace ringside
