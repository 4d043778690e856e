// Snapshot::trim_to_window: no part of a stretch may exceed its whole.
#include <algorithm>

#include "query/summary/snapshot.h"

namespace ringside {
namespace {

// The share of each part that is kept, so that parts that add up to `sum` fit into `whole`.
class Fit {
public:
    Fit(Duration sum, Duration whole) : sum_(sum), whole_(std::max(whole, 0ns)) {}

    void operator()(Duration& part) const {
        if (sum_ > whole_) {
            part = Duration{share_of(part.count(), whole_.count(), sum_.count())};
        }
    }

private:
    Duration sum_;
    Duration whole_;
};

void cut(Duration& part, Duration whole) {
    part = std::clamp(part, 0ns, std::max(whole, 0ns));
}

void fit_tallies(Tallies& tallies, TallyKind kind, Duration whole) {
    const std::vector<Tallies::Entry> entries = tallies.of(kind);
    Duration sum{};
    for (const auto& [key, tally] : entries) {
        sum += std::max(tally.time, 0ns);
    }
    const Fit fit{sum, whole};
    for (const auto& [key, tally] : entries) {
        fit(tallies[key].time);
    }
}

void fit_run_time(Usage& usage, Duration whole) {
    const Fit fit{usage.run_time(), whole};
    for (const Charge charge : kEvery<Charge>) {
        if (is_run_time(charge)) {
            fit(usage[charge]);
        }
    }
}

void fit_parts(Usage& usage) {
    cut(usage[Charge::throttled], usage[Charge::wait]);
    cut(usage[Charge::halt_poll], usage.modes()[Mode::hypervisor]);
}

// What a thread loses, its domain loses too.
void trim_threads(Snapshot& stretch) {
    const Duration length = stretch.window.length();
    for (const ThreadIndex index : stretch.threads.indices()) {
        Usage& usage = stretch.threads[index].usage;
        Usage excess = usage;
        fit_run_time(usage, length);
        cut(usage[Charge::wait], length - usage.run_time());
        cut(usage[Charge::gpu_wait], length);
        excess -= usage;
        Usage& of_domain = stretch.domains[stretch.threads[index].domain].usage;
        for (const Charge charge : kEvery<Charge>) {
            of_domain[charge] -= std::min(excess[charge], std::max(of_domain[charge], 0ns));
        }
    }
}

void trim_domains(Snapshot& stretch) {
    std::map<DomainIndex, std::int64_t> vcpus;
    for (const ThreadIndex index : stretch.threads.indices()) {
        // A vCPU's number may be unknown, so any thread may be one.
        ++vcpus[stretch.threads[index].domain];
    }
    const Duration length = stretch.window.length();
    const auto cpus =
        static_cast<std::int64_t>(std::max(stretch.cpus.size(), stretch.kernel_cpu_count));
    for (const DomainIndex index : stretch.domains.indices()) {
        DomainState& domain = stretch.domains[index];
        if (!stretch.is_polled) {  // Readings also tell of CPUs that are not listed.
            fit_run_time(domain.usage, length * cpus);
        }
        fit_parts(domain.usage);
        fit_tallies(domain.tallies, TallyKind::delay, domain.usage[Charge::wait]);
        fit_tallies(domain.tallies, TallyKind::exit,
                    length * std::max<std::int64_t>(vcpus[index], 1));
    }
}

std::vector<Duration*> busy_times_on(Snapshot& stretch, EngineIndex engine) {
    std::vector<Duration*> times{&stretch.engines[number(engine)].totals.unowned.busy};
    const auto add = [&](EngineUses& uses) {
        if (const auto use = uses.find(engine); use != uses.end()) {
            times.push_back(&use->second.busy);
        }
    };
    for (const ThreadIndex index : stretch.threads.indices()) {
        add(stretch.threads[index].engines);
    }
    for (const DomainIndex index : stretch.domains.indices()) {
        add(stretch.domains[index].folded_engine_use);
    }
    return times;
}

void trim_engine(Snapshot& stretch, EngineIndex index) {
    const Duration length = stretch.window.length();
    EngineState& engine = stretch.engines[number(index)];
    EngineTotals& totals = engine.totals;
    const Fit readings{totals.polled, length};
    for (Duration* time : {&totals.all.busy, &totals.event_wait, &totals.semaphore_wait}) {
        readings(*time);
        cut(*time, length * engine.capacity);
    }
    readings(totals.polled);
    // Jobs of several clients can be in flight at once, so only each one's time is bounded.
    for (Duration* time : busy_times_on(stretch, index)) {
        readings(*time);
        cut(*time, totals.all.busy);
    }
}

}  // namespace

void Snapshot::trim_to_window() {
    const Duration length = window.length();
    trim_threads(*this);
    trim_domains(*this);
    for (auto& [id, cpu] : cpus) {
        cut(cpu.usage[Charge::steal], length);
        fit_tallies(cpu.interrupts, TallyKind::interrupt, length);
    }
    for (std::size_t position = 0; position < engines.size(); ++position) {
        trim_engine(*this, static_cast<EngineIndex>(position));
    }
    for (GpuSnapshot& gpu : gpus) {
        cut(gpu.asleep, length);
    }
}

}  // namespace ringside
