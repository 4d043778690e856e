#include "query/summary/summary.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "query/summary/known_time.h"
#include "query/summary/snapshot.h"

namespace ringside {
namespace {

// A stretch can lie wholly in a gap.
EnumArray<Host, Known> known_within(const Snapshot& snapshot) {
    const auto was_seen = [](const auto& cpu) { return cpu.second.usage != Usage{}; };
    EnumArray<Host, Known> known = snapshot.known;
    if (known[Host::kernel][Quantity::occupants] && std::ranges::none_of(snapshot.cpus, was_seen)) {
        for (Known& of_host : known.values) {
            of_host = of_host.without_run_time();
        }
    }
    return known;
}

TimeSummary time_of(const Usage& usage, const Known& known, Duration known_time) {
    return {known_if(known[Quantity::run_time], usage.run_time()),
            known_if(known[Quantity::waits], usage[Charge::wait]),
            known_if(known[Quantity::run_time], usage.modes()),
            known_if(known[Quantity::gpu_waits], usage[Charge::gpu_wait]),
            throttled_time_in(usage, known),
            known_if(known[Quantity::halt_polls], usage[Charge::halt_poll]),
            known[Quantity::run_time] ? known_time : 0ns};
}

// One interval can be told late of time that the interval before it reported as unknown.
void trim_largest(ModeTimes& modes, Duration excess) {
    while (excess > 0ns) {
        Duration& largest = *std::ranges::max_element(modes.values);
        const Duration cut = std::min(largest, excess);
        largest -= cut;
        excess -= cut;
    }
}

std::vector<CpuSummary> summarise_cpus(const Snapshot& snapshot) {
    const Known& known = snapshot.known[Host::kernel];
    const Duration length = snapshot.window.length();
    std::vector<CpuSummary> cpus;
    for (const auto& [id, cpu] : snapshot.cpus) {
        ModeTimes modes = cpu.usage.modes();
        const Duration charged = std::reduce(modes.values.begin(), modes.values.end());
        const Duration trimmed = std::max(charged - length, 0ns);
        trim_largest(modes, trimmed);
        modes[Mode::unknown] = std::max(length - charged, 0ns);
        cpus.push_back(
            {id, modes, trimmed, known_if(known[Quantity::steal], cpu.usage[Charge::steal]),
             known_if(known[Quantity::interrupts],
                      named_tallies(snapshot.event_names, cpu.interrupts, TallyKind::interrupt))});
        if (const auto place = snapshot.system.places.find(id);
            place != snapshot.system.places.end() &&
            !snapshot.known[Host::xen][Quantity::run_time]) {
            cpus.back().place = place->second;
        }
    }
    return cpus;
}

std::vector<ThreadSummary> summarise_threads(const Snapshot& snapshot,
                                             const KnownRunTime& known_time) {
    const EnumArray<Host, Known> known_by_host = known_within(snapshot);
    std::vector<ThreadSummary> threads;
    for (const ThreadIndex index : snapshot.threads.indices()) {
        const ThreadSnapshot& thread = snapshot.threads[index];
        if (!thread.is_active() || snapshot.domains[thread.domain].attention != Attention::active) {
            continue;
        }
        Known known = known_by_host[thread.host];
        // One that was sampled did run, so no run time means that it ran unseen.
        if (thread.samples > 0 && thread.usage.run_time() <= 0ns) {
            known = known.without_run_time();
        }
        threads.push_back({snapshot.identity_of(thread),
                           time_of(thread.usage, known, known_time.of(thread)),
                           known_if(known[Quantity::switches], thread.switches),
                           known_if<std::int64_t>(thread.vcpu >= 0, thread.vcpu)});
    }
    std::ranges::stable_sort(threads, std::greater{},
                             [](const ThreadSummary& thread) { return thread.time.run; });
    return threads;
}

std::int64_t count_unmapped(const EventProfile& profile) {
    std::int64_t samples = 0;
    for (const HotFunction& function : profile.functions) {
        samples += function.name == kUnmapped ? function.samples : 0;
    }
    return samples;
}

void finish_profiles(Summary& summary, std::span<const SampledEvent> events) {
    if (!events.empty()) {
        summary.main_event = events[number(main_profile_of(events))].name;
    }
    for (const SampledEvent& event : events) {
        for (const Mode mode : kEvery<Mode>) {
            summary.samples[mode] += event.counts[mode];
        }
    }
    for (DomainSummary& domain : summary.domains) {
        if (!domain.profiles) {
            continue;
        }
        for (EventProfile& profile : *domain.profiles) {
            summary.unmapped_samples += count_unmapped(profile);
            profile.shorten(Summary::kFunctionLimit);
        }
    }
}

void add_details(DomainSummary& summary, const Snapshot& snapshot, const DomainState& domain,
                 const Known& known) {
    const auto exits = named_tallies(snapshot.event_names, domain.tallies, TallyKind::exit);
    if (known[Quantity::exits] || !exits.empty() || domain.kind != DomainKind::vm) {
        summary.exits = exits;
    }
    if (known[Quantity::delays]) {
        summary.delayed_by = delays_in(snapshot.domains, domain.tallies, known);
    }
    const bool was_sampled = std::ranges::any_of(snapshot.sampled_events, &SampledEvent::samples);
    if (known[Quantity::functions] && was_sampled && snapshot.stacks) {
        summary.profiles = profiles_in(*snapshot.stacks, domain.tallies, snapshot.sampled_events);
    }
    summary.off_cpu = off_cpu_of(domain, known);
    summary.counters = counters_in(domain, domain.tallies, snapshot.event_counters, known);
}

// Unlike the modes of its whole usage, these do not shift when a domain is folded into it.
ModeTimes additive_modes(const DomainState& domain) {
    Usage own = domain.usage;
    own -= domain.folded_usage;
    ModeTimes modes = own.modes();
    for (const Mode mode : kEvery<Mode>) {
        modes[mode] += domain.folded_modes[mode];
    }
    return modes;
}

std::vector<DomainSummary> summarise_parts_of_other(const Snapshot& snapshot,
                                                    const KnownRunTime& known_time) {
    const EnumArray<Host, Known> known = known_within(snapshot);
    std::vector<DomainSummary> parts;
    for (const DomainIndex index : snapshot.domains.indices()) {
        const DomainState& domain = snapshot.domains[index];
        if ((index != kOtherDomain && domain.attention != Attention::ignored) ||
            domain.usage == Usage{}) {
            continue;
        }
        TimeSummary time = time_of(domain.usage, known[domain.host], known_time.of(index));
        if (time.modes) {
            time.modes = additive_modes(domain);
        }
        parts.push_back({domain.id, domain.name, domain.kind, time, domain.attention});
    }
    return parts;
}

// A recording of KVM's events alone has nothing else of a guest.
bool has_exits(const Snapshot& snapshot, const DomainState& domain) {
    return domain.kind == DomainKind::vm &&
           !named_tallies(snapshot.event_names, domain.tallies, TallyKind::exit).empty();
}

// One of samples alone has nothing else of a program whose process went on to run another.
bool has_samples(const DomainState& domain) {
    return std::ranges::any_of(domain.tallies.of(TallyKind::stack),
                               [](const Tallies::Entry& entry) { return entry.second.count > 0; });
}

std::vector<DomainSummary> summarise_domains(const Snapshot& snapshot,
                                             const KnownRunTime& known_time) {
    IndexSet<DomainIndex> has_threads;
    for (const ThreadIndex index : snapshot.threads.indices()) {
        if (snapshot.threads[index].is_active()) {
            has_threads.insert(snapshot.threads[index].domain);
        }
    }
    const EnumArray<Host, Known> known = known_within(snapshot);
    std::vector<DomainSummary> domains;
    const auto add = [&](DomainIndex index, const Usage& usage) {
        const DomainState& domain = snapshot.domains[index];
        if (!has_threads.contains(index) && usage == Usage{} && !has_exits(snapshot, domain) &&
            domain.folded_engine_use.is_none() && !domain.is_listed_when_idle &&
            !has_samples(domain)) {
            return;
        }
        domains.push_back({domain.id, domain.name, domain.kind,
                           time_of(usage, known[domain.host], known_time.of(index)),
                           domain.attention});
        domains.back().origin = domain.origin;
        if (domain.attention == Attention::active) {
            add_details(domains.back(), snapshot, domain, known[domain.host]);
        }
    };
    Usage other;  // It takes in those that are ignored.
    for (const DomainIndex index : snapshot.domains.indices()) {
        const DomainState& domain = snapshot.domains[index];
        if (index == kOtherDomain || domain.attention == Attention::ignored) {
            other += domain.usage;
        } else {
            add(index, domain.usage);
        }
    }
    add(kOtherDomain, other);
    std::ranges::stable_sort(domains, std::greater{},
                             [](const DomainSummary& domain) { return domain.time.run; });
    return domains;
}

std::map<std::string, Generation> generations_of(const Snapshot& snapshot) {
    std::map<std::string, Generation> generations;
    for (const DomainIndex index : snapshot.domains.indices()) {
        generations[snapshot.domains[index].id] = snapshot.domains.handle_of(index).generation;
    }
    return generations;
}

}  // namespace

Summary summarise(const Snapshot& snapshot) {
    const KnownRunTime known_time{snapshot};
    Summary summary{.window = snapshot.window,
                    .cpus = summarise_cpus(snapshot),
                    .domains = summarise_domains(snapshot, known_time),
                    .parts_of_other = summarise_parts_of_other(snapshot, known_time),
                    .domain_generations = generations_of(snapshot),
                    .threads = summarise_threads(snapshot, known_time),
                    .gpus = summarise_gpus(snapshot),
                    .engines = summarise_engines(snapshot),
                    .displays = summarise_displays(snapshot),
                    .frames = summarise_frames(snapshot),
                    .folded_frames = snapshot.folded_frames,
                    .has_folded_workload = snapshot.has_folded_workload,
                    .missing_frames = snapshot.missing_frames,
                    .has_workload = snapshot.has_workload,
                    .command_end = snapshot.command_end,
                    .marks = snapshot.marks,
                    .plots = snapshot.plots,
                    .zones = snapshot.zones,
                    .health = {snapshot.counters, snapshot.self_cpu, snapshot.gaps,
                               snapshot.sources, snapshot.limits}};
    for (const ChannelKind channel : kEvery<ChannelKind>) {
        summary.health.missed[channel] = mean_missed(snapshot, channel);
    }
    summary.system = summarise_system(snapshot.system);
    summary.run = summarise_run(snapshot, summary);
    summary.health.is_in_gap = snapshot.is_in_gap;
    std::ranges::stable_sort(summary.zones, std::greater{}, &ZoneFigures::total);
    finish_profiles(summary, snapshot.sampled_events);
    return summary;
}

Summary summarise(const Model& model) {
    return summarise(Snapshot::take(model));
}

}  // namespace ringside
