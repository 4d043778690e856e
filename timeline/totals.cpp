#include "timeline/totals.h"

#include <algorithm>

#include "timeline/timeline.h"

namespace ringside {
namespace {

template <class Value>
void take_off(Value& value, const Value& earlier) {
    value = std::max(value - earlier, Value{});
}

void take_off(EngineUse& use, const EngineUse& earlier) {
    take_off(use.busy, earlier.busy);
    take_off(use.jobs, earlier.jobs);
}

template <class Enum, class Value>
void take_off_each(EnumArray<Enum, Value>& values, const EnumArray<Enum, Value>& earlier) {
    for (const Enum key : kEvery<Enum>) {
        take_off(values[key], earlier[key]);
    }
}

void take_off_each(EngineUses& uses, const EngineUses& earlier) {
    for (const auto& [engine, use] : earlier) {
        take_off(uses[engine], use);
    }
}

void copy_tables(Totals& totals, const Timeline& timeline) {
    for (const CpuTrack* track : timeline.cpus().all()) {
        totals.cpus[track->id] = track->usage;
    }
    for (std::size_t position = 0; position < timeline.domains().size(); ++position) {
        const auto index = static_cast<DomainIndex>(position);
        const Domain& domain = timeline.domains()[index];
        totals.domains.push_back(domain.usage);
        if (!domain.folded_engine_use.empty()) {
            totals.folded[index] = domain.folded_engine_use;
        }
    }
    for (const Thread& thread : timeline.threads().entries()) {
        totals.threads.push_back(
            {thread.serial, thread.usage, thread.switches, thread.samples, thread.engines});
    }
    for (const Engine& engine : timeline.engines().all()) {
        const auto index = static_cast<EngineIndex>(totals.engines.size());
        totals.engines[index] = engine.total;
        totals.unowned[index] = engine.unowned;
    }
}

void add_what_is_open(Totals& totals, const Timeline& timeline) {
    for (const OpenSpan& span : timeline.open_spans()) {
        const Duration length = span.interval.within(totals.window).length();
        if (span.cpu != kNoCpu) {
            totals.cpus[span.cpu][span.charge] += length;
        }
        if (span.domain) {
            totals.threads[number(span.thread)].usage[span.charge] += length;
            totals.domains[number(*span.domain)][span.charge] += length;
        }
    }
    for (const OpenJob& job : timeline.engines().executing()) {
        const Duration length = Interval{job.start, kNever}.within(totals.window).length();
        EngineUses& owner = job.submitter == kNoThread
                                ? totals.unowned
                                : totals.threads[number(job.submitter)].engines;
        owner[job.engine].busy += length;
        totals.engines[job.engine].busy += length;
    }
}

}  // namespace

bool ThreadTotals::is_active() const {
    return usage != Usage{} || switches > 0 || samples > 0 ||
           std::ranges::any_of(engines, [](const auto& use) { return !use.second.is_none(); });
}

Totals Totals::take(const Timeline& timeline, Timestamp end) {
    Totals totals;
    totals.window = {timeline.window().elapsed().start, end};
    totals.samples = timeline.samples();
    totals.counters = timeline.health().counters();
    totals.self_cpu = timeline.health().self_cpu();
    copy_tables(totals, timeline);
    add_what_is_open(totals, timeline);
    return totals;
}

Totals Totals::since(const Totals& earlier) const {
    Totals later = *this;
    later.window.start = earlier.window.end;
    later.is_first = false;
    for (const auto& [cpu, usage] : earlier.cpus) {
        take_off_each(later.cpus[cpu], usage);
    }
    for (std::size_t domain = 0; domain < earlier.domains.size(); ++domain) {
        take_off_each(later.domains[domain], earlier.domains[domain]);
    }
    for (std::size_t index = 0; index < earlier.threads.size(); ++index) {
        ThreadTotals& thread = later.threads[index];
        if (const ThreadTotals& before = earlier.threads[index]; before.serial == thread.serial) {
            take_off_each(thread.usage, before.usage);
            take_off(thread.switches, before.switches);
            take_off(thread.samples, before.samples);
            take_off_each(thread.engines, before.engines);
        }
    }
    take_off_each(later.engines, earlier.engines);
    take_off_each(later.unowned, earlier.unowned);
    later.folded.clear();  // Folding moves a thread's whole past, which is not of this stretch.
    take_off_each(later.samples, earlier.samples);
    take_off_each(later.counters, earlier.counters);
    if (later.self_cpu) {
        take_off(*later.self_cpu, earlier.self_cpu.value_or(0ns));
    }
    return later;
}

}  // namespace ringside
