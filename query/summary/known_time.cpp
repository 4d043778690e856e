#include "query/summary/known_time.h"

#include <cmath>

namespace ringside {
namespace {

ChannelKind channel_of(Host host) {
    return host == Host::xen ? ChannelKind::xen : ChannelKind::sched;
}

Duration missed_on(const Snapshot& snapshot, ChannelKind channel, CpuId cpu) {
    const MissedByCpu& missed = snapshot.missed[channel];
    const auto time_of = [&](CpuId id) { return missed.contains(id) ? missed.at(id) : 0ns; };
    return std::min(time_of(kNoCpu) + (cpu == kNoCpu ? 0ns : time_of(cpu)),
                    snapshot.window.length());
}

std::int64_t cpus_of(const Snapshot& snapshot, ChannelKind channel) {
    const bool is_of_xen = channel == ChannelKind::xen || snapshot.kernel_cpu_count == 0;
    const std::size_t count = is_of_xen ? snapshot.cpus.size() : snapshot.kernel_cpu_count;
    return std::max<std::int64_t>(static_cast<std::int64_t>(count), 1);
}

// On average over the CPUs that the thread has run on.
Duration missed_where_it_ran(const Snapshot& snapshot, const ThreadSnapshot& thread) {
    double sum = 0;
    int count = 0;
    for (const auto& [id, cpu] : snapshot.cpus) {
        if (thread.cpus_run_on.may_hold(id)) {
            sum += static_cast<double>(missed_on(snapshot, channel_of(thread.host), id).count());
            ++count;
        }
    }
    return Duration{std::llround(sum / std::max(count, 1))};
}

}  // namespace

Duration mean_missed(const Snapshot& snapshot, ChannelKind channel) {
    double on_single_cpus = 0;
    for (const auto& [cpu, missed] : snapshot.missed[channel]) {
        on_single_cpus += cpu == kNoCpu ? 0 : static_cast<double>(missed.count());
    }
    const Duration mean{
        std::llround(on_single_cpus / static_cast<double>(cpus_of(snapshot, channel)))};
    return std::min(mean + missed_on(snapshot, channel, kNoCpu), snapshot.window.length());
}

Duration known_anywhere(const Snapshot& snapshot, ChannelKind channel) {
    Duration least = snapshot.cpus.empty() ? 0ns : snapshot.window.length();
    for (const auto& [id, cpu] : snapshot.cpus) {
        least = std::min(least, missed_on(snapshot, channel, id));
    }
    return snapshot.window.length() - least;
}

KnownRunTime::KnownRunTime(const Snapshot& snapshot) : snapshot_(snapshot) {
    for (const Host host : kEvery<Host>) {
        mean_missed_[host] = mean_missed(snapshot, channel_of(host));
    }
    for (const ThreadIndex index : snapshot.threads.indices()) {
        const ThreadSnapshot& thread = snapshot.threads[index];
        const Duration known = of(thread);
        if (const Duration run = thread.usage.run_time(); run > 0ns && known > 0ns) {
            Sums& sums = domains_[thread.domain];
            sums.run += seconds_of(run);
            sums.shares += seconds_of(run) / seconds_of(known);
            sums.longest = std::max(sums.longest, known);
        }
    }
}

// For its run time before it came to its last CPU, each of its CPUs is as likely as another.
Duration KnownRunTime::of(const ThreadSnapshot& thread) const {
    const Duration length = snapshot_.window.length();
    if (thread.is_polled && thread.host == Host::kernel) {
        return length;
    }
    const Duration run = thread.usage.run_time();
    Duration missed = mean_missed_[thread.host];
    if (missed > 0ns && thread.last_cpu != kNoCpu && run > 0ns) {
        missed = missed_where_it_ran(snapshot_, thread);
        const Duration there = missed_on(snapshot_, channel_of(thread.host), thread.last_cpu);
        const Duration run_there = std::clamp(thread.run_on_last_cpu, 0ns, run);
        missed += Duration{share_of((there - missed).count(), run_there.count(), run.count())};
    }
    return std::min(std::max(length - missed, run + thread.usage[Charge::wait]), length);
}

Duration KnownRunTime::of(DomainIndex domain) const {
    const auto sums = domains_.find(domain);
    if (sums != domains_.end()) {
        // To the microsecond, so that rounding does not make a whole window look short.
        const auto mean = std::chrono::round<Duration>(
            std::chrono::duration<double>{sums->second.run / sums->second.shares});
        return sums->second.longest - mean < 1us ? sums->second.longest : mean;
    }
    const DomainState& state = snapshot_.domains[domain];
    const bool is_polled = snapshot_.is_polled && state.kind != DomainKind::workload;
    return snapshot_.window.length() - (is_polled ? 0ns : mean_missed_[state.host]);
}

}  // namespace ringside
