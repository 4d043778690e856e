#include "timeline/summary.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "timeline/timeline.h"
#include "timeline/totals.h"

namespace ringside {
namespace {

// False also if the whole stretch lies in a gap.
bool knows_run_time(const Timeline& timeline, const Totals& totals) {
    const auto was_seen = [](const auto& cpu) { return cpu.second != Usage{}; };
    return timeline.knows_run_time() &&
           (!timeline.coverage().switches || std::ranges::any_of(totals.cpus, was_seen));
}

TimeSummary time_of(const Timeline& timeline, const Usage& usage, bool is_known) {
    const Coverage& coverage = timeline.coverage();
    return {known_if(is_known, usage.run_time()),
            known_if(is_known && coverage.waits, usage[Charge::wait]),
            known_if(is_known, usage.modes()),
            known_if(coverage.gpu_waits, usage[Charge::gpu_wait])};
}

std::vector<CpuSummary> summarise_cpus(const Totals& totals) {
    std::vector<CpuSummary> cpus;
    for (const auto& [cpu, usage] : totals.cpus) {
        ModeTimes modes = usage.modes();
        Duration unknown =
            totals.window.length() - std::reduce(modes.values.begin(), modes.values.end());
        // One stretch can be told late of time that the stretch before it reported as unknown.
        while (unknown < 0ns) {
            Duration& largest = *std::ranges::max_element(modes.values);
            const Duration excess = std::min(largest, -unknown);
            largest -= excess;
            unknown += excess;
        }
        modes[Mode::unknown] = unknown;
        cpus.push_back({cpu, modes});
    }
    return cpus;
}

std::vector<ThreadSummary> summarise_threads(const Timeline& timeline, const Totals& totals) {
    const bool knows_any = knows_run_time(timeline, totals);
    std::vector<ThreadSummary> threads;
    for (std::size_t index = 0; index < totals.threads.size(); ++index) {
        if (const ThreadTotals& thread = totals.threads[index]; thread.is_active()) {
            // One that was sampled did run, so no run time means that it ran unseen.
            const bool is_known =
                knows_any && (thread.samples == 0 || thread.usage.run_time() > 0ns);
            threads.push_back({identity_of(timeline.threads().entries()[index], timeline.domains()),
                               time_of(timeline, thread.usage, is_known),
                               known_if(is_known, thread.switches)});
        }
    }
    std::ranges::stable_sort(threads, std::greater{},
                             [](const ThreadSummary& thread) { return thread.time.run; });
    return threads;
}

std::vector<DomainSummary> summarise_domains(const Timeline& timeline, const Totals& totals) {
    std::vector<bool> has_threads(totals.domains.size());
    for (std::size_t index = 0; index < totals.threads.size(); ++index) {
        if (totals.threads[index].is_active()) {
            has_threads[number(timeline.threads().entries()[index].domain)] = true;
        }
    }
    const bool is_known = knows_run_time(timeline, totals);
    std::vector<DomainSummary> domains;
    for (std::size_t position = 0; position < totals.domains.size(); ++position) {
        const auto index = static_cast<DomainIndex>(position);
        const Domain& domain = timeline.domains()[index];
        const Usage& usage = totals.domains[position];
        if (has_threads[position] || usage != Usage{} || totals.folded.contains(index) ||
            index == timeline.domains().workload()) {
            domains.push_back(
                {domain.id, domain.name, domain.kind, time_of(timeline, usage, is_known)});
        }
    }
    std::ranges::stable_sort(domains, std::greater{},
                             [](const DomainSummary& domain) { return domain.time.run; });
    return domains;
}

}  // namespace

Summary summarise(const Timeline& timeline, const Totals& totals) {
    const Interval window = totals.window;
    const Health& health = timeline.health();
    // A mark on the border of two stretches belongs to the earlier one.
    const Interval marked{window.start + (totals.is_first ? 0ns : 1ns), window.end};
    return {
        .window = window,
        .cpus = summarise_cpus(totals),
        .domains = summarise_domains(timeline, totals),
        .threads = summarise_threads(timeline, totals),
        .threads_folded = timeline.census().folded(),
        .gpus = summarise_gpus(timeline, totals),
        .engines = summarise_engines(timeline, totals),
        .displays = summarise_displays(timeline, totals),
        .samples = totals.samples,
        .marks = timeline.marks().within(marked),
        .marks_dropped = timeline.marks().dropped(),
        .health = {totals.counters, totals.self_cpu, health.gaps_within(window), health.sources()}};
}

Summary summarise(const Timeline& timeline) {
    return summarise(timeline, Totals::take(timeline, timeline.window().elapsed().end));
}

}  // namespace ringside
