#include "query/knowledge.h"

#include <map>

#include "timeline/model.h"

namespace ringside {
namespace {

// Whose gaps hide each of this kernel's quantities.
constexpr auto kChannelOf = table_of<Quantity, std::optional<ChannelKind>>({
    ChannelKind::sched,    // run_time
    ChannelKind::sched,    // switches
    ChannelKind::sched,    // waits
    ChannelKind::sched,    // delays
    ChannelKind::sched,    // throttled_time
    std::nullopt,          // all_quotas
    ChannelKind::kvm,      // halt_polls
    ChannelKind::kvm,      // exits
    ChannelKind::samples,  // functions
    std::nullopt,          // counters
    ChannelKind::gpu,      // gpu_waits
    ChannelKind::gpu,      // gpu_jobs
    ChannelKind::sched,    // occupants
    ChannelKind::irq,      // interrupts
    std::nullopt,          // steal
    ChannelKind::waits,    // disks
    ChannelKind::waits,    // reclaim
});

bool knows_run_time(const Model& model) {
    const Coverage& coverage = model.coverage;
    return (coverage.switches && !model.scheduler.misses_most_switches()) ||
           coverage.own_switches || coverage.polled || model.xen.is_present();
}

Known known_of_kernel(const Model& model) {
    const Coverage& coverage = model.coverage;
    Known known;
    known[Quantity::run_time] = true;
    known[Quantity::switches] = true;
    known[Quantity::waits] = coverage.waits;
    known[Quantity::delays] = coverage.waits && coverage.switches;
    known[Quantity::throttled_time] = known[Quantity::delays] && coverage.quotas;
    known[Quantity::all_quotas] = !coverage.hides_quotas;
    known[Quantity::halt_polls] = coverage.switches && coverage.halts;
    known[Quantity::exits] = coverage.guests;
    known[Quantity::functions] = true;
    known[Quantity::counters] = true;
    known[Quantity::gpu_waits] = coverage.gpu_waits;
    known[Quantity::gpu_jobs] = true;
    known[Quantity::occupants] = coverage.switches;
    // Under Xen, the CPUs that are listed are not this kernel's.
    known[Quantity::interrupts] =
        coverage.interrupts && coverage.switches && !model.xen.is_present();
    known[Quantity::steal] = model.cpus().knows_steal();
    known[Quantity::disks] = coverage.disks;
    known[Quantity::reclaim] = coverage.reclaim;
    return knows_run_time(model) ? known : known.without_run_time();
}

// Readings give only run time. The rest needs Xen's trace buffers.
Known known_of_xen(const Model& model) {
    Known known;
    known[Quantity::run_time] = model.xen.is_present();
    known[Quantity::all_quotas] = true;
    for (const Quantity traced :
         {Quantity::switches, Quantity::waits, Quantity::delays, Quantity::occupants}) {
        known[traced] = model.xen.is_traced();
    }
    return known;
}

struct GapChange {
    Timestamp time;
    CpuId cpu;
    int step;  // 1 as a gap begins, and -1 as it ends.
};

std::vector<GapChange> gap_changes(const Model& model, ChannelKind channel, Interval bounds) {
    std::vector<GapChange> changes;
    for (const Gap& gap : model.health.gaps_within(bounds)) {
        if (gap.affects(channel)) {
            changes.push_back({gap.interval.start, gap.cpu, 1});
            changes.push_back({gap.interval.end, gap.cpu, -1});
        }
    }
    std::ranges::stable_sort(changes, {}, &GapChange::time);
    return changes;
}

}  // namespace

Known Known::without_run_time() const {
    Known rest = *this;
    for (const Quantity quantity :
         {Quantity::run_time, Quantity::switches, Quantity::waits, Quantity::delays,
          Quantity::throttled_time, Quantity::halt_polls}) {
        rest[quantity] = false;
    }
    return rest;
}

Known known_in(const Model& model, Host host) {
    return host == Host::xen ? known_of_xen(model) : known_of_kernel(model);
}

std::optional<Duration> throttled_time_in(const Usage& usage, const Known& known) {
    const Duration throttled = usage[Charge::throttled];
    return known_if(
        known[Quantity::throttled_time] && (known[Quantity::all_quotas] || throttled > 0ns),
        throttled);
}

std::vector<Interval> known_parts(const Model& model, Quantity quantity, Host host,
                                  Interval bounds) {
    if (!known_in(model, host)[quantity]) {
        return {};
    }
    const std::optional<ChannelKind> channel = kChannelOf[quantity];
    if (!channel || host == Host::xen) {
        return {bounds};
    }
    const std::size_t cpu_count = std::max<std::size_t>(model.kernel_cpus.all().size(), 1);
    std::map<CpuId, int> open_gaps;
    std::vector<Interval> parts;
    Timestamp since = bounds.start;
    for (const GapChange& change : gap_changes(model, *channel, bounds)) {
        if (open_gaps.size() < cpu_count && !open_gaps.contains(kNoCpu)) {
            parts.push_back({since, change.time});
        }
        since = change.time;
        open_gaps[change.cpu] += change.step;
        if (open_gaps[change.cpu] == 0) {
            open_gaps.erase(change.cpu);
        }
    }
    parts.push_back({since, bounds.end});
    return parts;
}

std::vector<ChannelKind> channels_behind_modes(const Model& model) {
    if (model.xen.is_present()) {
        return {ChannelKind::xen};
    }
    return {ChannelKind::samples, ChannelKind::irq, ChannelKind::kvm, ChannelKind::sched};
}

}  // namespace ringside
