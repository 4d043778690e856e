// Snapshot::since: takes each sum of one snapshot off the same sum of a later one.
#include <algorithm>

#include "query/summary/snapshot.h"
#include "timeline/store/sample_key.h"

namespace ringside {
namespace {

template <class Value>
void take_off(Value& value, const Value& earlier) {
    value = std::max(value - earlier, Value{});
}

template <class Enum, class Value>
void take_off_each(EnumArray<Enum, Value>& values, const EnumArray<Enum, Value>& earlier) {
    for (const Enum key : kEvery<Enum>) {
        take_off(values[key], earlier[key]);
    }
}

void take_off(EngineUse& use, const EngineUse& earlier) {
    take_off(use.busy, earlier.busy);
    take_off(use.jobs, earlier.jobs);
    take_off(use.submitted, earlier.submitted);
    take_off(use.queued, earlier.queued);
    take_off(use.ring_wait, earlier.ring_wait);
}

void take_off(EngineUses& uses, const EngineUses& earlier) {
    for (const auto& [engine, use] : earlier) {
        take_off(uses[engine], use);
    }
}

void take_off(DomainState& domain, const DomainState& earlier) {
    domain.folded_usage = {};  // Only the whole run has a use for these.
    domain.folded_modes = {};
    take_off_each(domain.usage, earlier.usage);
    domain.tallies -= earlier.tallies;
    take_off(domain.folded_engine_use, earlier.folded_engine_use);
}

void take_off(ThreadSnapshot& thread, const ThreadSnapshot& earlier) {
    take_off_each(thread.usage, earlier.usage);
    take_off(thread.switches, earlier.switches);
    take_off(thread.samples, earlier.samples);
    take_off(thread.engines, earlier.engines);
}

void take_off(EngineState& engine, const EngineState& earlier) {
    take_off(engine.totals.all, earlier.totals.all);
    take_off(engine.totals.unowned, earlier.totals.unowned);
    take_off(engine.totals.polled, earlier.totals.polled);
    take_off(engine.totals.event_wait, earlier.totals.event_wait);
    take_off(engine.totals.semaphore_wait, earlier.totals.semaphore_wait);
    take_off(engine.totals.context_switches, earlier.totals.context_switches);
}

void take_off(WeightedSum& total, const WeightedSum& earlier) {
    total.sum -= earlier.sum;
    take_off(total.covered, earlier.covered);
}

void take_off(SystemSnapshot& system, const SystemSnapshot& earlier) {
    for (const SystemSensor sensor : kEvery<SystemSensor>) {
        take_off(system.sums[sensor], earlier.sums[sensor]);
    }
    system.pressure -= earlier.pressure;
}

void take_off(GpuSnapshot& gpu, const GpuSnapshot& earlier) {
    for (const Sensor sensor : kEvery<Sensor>) {
        take_off(gpu.sensors[sensor], earlier.sensors[sensor]);
    }
    take_off(gpu.asleep, earlier.asleep);
}

void take_off(DisplaySnapshot& display, const DisplaySnapshot& earlier) {
    take_off(display.totals.vblanks, earlier.totals.vblanks);
    take_off(display.totals.flips, earlier.totals.flips);
    take_off(display.totals.driver_flips, earlier.totals.driver_flips);
    take_off(display.totals.spanned, earlier.totals.spanned);
    take_off(display.totals.periods, earlier.totals.periods);
}

void take_off(CounterState& counter, const CounterState& earlier) {
    counter.totals -= earlier.totals;
}

void take_off(SampledEvent& event, const SampledEvent& earlier) {
    take_off_each(event.counts, earlier.counts);
}

void take_off(FrameTotals& frames, const FrameTotals& earlier) {
    take_off(frames.presents, earlier.presents);
    take_off(frames.stutters, earlier.stutters);
    take_off(frames.slowdowns, earlier.slowdowns);
    take_off(frames.unexplained, earlier.unexplained);
    take_off(frames.time, earlier.time);
    take_off_each(frames.bound_by, earlier.bound_by);
    take_off_each(frames.lost, earlier.lost);
    take_off(frames.gpu, earlier.gpu);
    take_off(frames.gpu_frames, earlier.gpu_frames);
    take_off(frames.cpu_watched, earlier.cpu_watched);
    take_off(frames.gpu_watched, earlier.gpu_watched);
    take_off(frames.gpu_watched_frames, earlier.gpu_watched_frames);
    take_off(frames.gpu_hidden_frames, earlier.gpu_hidden_frames);
    for (const auto& [length, count] : earlier.lengths) {
        take_off(frames.lengths[length], count);
    }
}

void take_off(StreamSnapshot& stream, const StreamSnapshot& earlier) {
    take_off(stream.totals, earlier.totals);
}

// These lists only grow, so each earlier row has a later one.
template <class Row>
void take_off_each(std::vector<Row>& rows, const std::vector<Row>& earlier) {
    for (std::size_t position = 0; position < earlier.size(); ++position) {
        take_off(rows[position], earlier[position]);
    }
}

template <class Index, class Row>
void take_off_each(SlotTable<Index, Row>& rows, const SlotTable<Index, Row>& earlier) {
    for (const Index index : earlier.indices()) {
        if (rows.contains(earlier.handle_of(index))) {
            take_off(rows[index], earlier[index]);
        }
    }
}

// Folding moves an entry's whole past to its heir, and that past is not of the stretch. So what
// the model has folded since the earlier snapshot is folded in that one too.
void fold_threads(Snapshot& earlier, const Snapshot& later) {
    for (const ThreadIndex index : earlier.threads.indices()) {
        if (!later.threads.contains(earlier.threads.handle_of(index))) {
            const ThreadSnapshot& thread = earlier.threads[index];
            earlier.domains[thread.domain].folded_engine_use += thread.engines;
        }
    }
}

void fold_domains(Snapshot& earlier, const Snapshot& later) {
    for (const DomainIndex index : earlier.domains.indices()) {
        if (!later.domains.contains(earlier.domains.handle_of(index))) {
            earlier.domains[kOtherDomain].absorb(earlier.domains[index]);
            earlier.domains.remove(index);
        }
    }
    const auto heir_of = [&](DomainIndex holder) {
        return is_domain(holder) && !earlier.domains.contains(holder) ? kOtherDomain : holder;
    };
    for (const DomainIndex index : earlier.domains.indices()) {
        earlier.domains[index].tallies.rekey<DomainIndex>(TallyKind::delay, heir_of);
    }
}

void fold_stacks(Snapshot& earlier, const Snapshot& later) {
    if (!earlier.stacks || !later.stacks) {
        return;
    }
    const auto is_there = [&](StackIndex stack) {
        return later.stacks->stacks.contains(earlier.stacks->stacks.handle_of(stack));
    };
    const auto heir_of = [&](StackIndex stack) { return earlier.stacks->heir_of(stack, is_there); };
    for (const DomainIndex index : earlier.domains.indices()) {
        pass_samples_to_heirs(earlier.domains[index].tallies, heir_of);
    }
}

void fold_streams(Snapshot& earlier, const Snapshot& later) {
    for (const StreamIndex index : earlier.streams.indices()) {
        if (!later.streams.contains(earlier.streams.handle_of(index))) {
            earlier.folded_frames.add(earlier.streams[index].totals);
        }
    }
}

// A thread that turns out to have been another domain's takes its past along, and that past is not
// of the stretch either.
void leave_moved_past(Snapshot& later, const Snapshot& earlier) {
    for (const ThreadIndex index : earlier.threads.indices()) {
        if (!later.threads.contains(earlier.threads.handle_of(index))) {
            continue;
        }
        const ThreadSnapshot& before = earlier.threads[index];
        const ThreadSnapshot& now = later.threads[index];
        if (now.domain == before.domain || now.joined >= earlier.window.end) {
            continue;
        }
        Usage past = before.usage;
        take_off_each(past, now.usage_at_joining);
        later.domains[now.domain].usage -= past;
        later.domains[earlier.domains.contains(before.domain) ? before.domain : kOtherDomain]
            .usage += past;
    }
}

// A thread can change its domain and be folded within one stretch, and take its past with it.
void cut_folded_use_to_engines(Snapshot& stretch) {
    for (const DomainIndex index : stretch.domains.indices()) {
        for (auto& [engine, use] : stretch.domains[index].folded_engine_use) {
            const EngineUse& all = stretch.engines[number(engine)].totals.all;
            use.busy = std::min(use.busy, all.busy);
            use.jobs = std::min(use.jobs, all.jobs);
        }
    }
}

}  // namespace

Snapshot Snapshot::since(Snapshot earlier) const {
    fold_threads(earlier, *this);
    fold_domains(earlier, *this);
    fold_stacks(earlier, *this);
    fold_streams(earlier, *this);

    Snapshot later = *this;
    later.window.start = earlier.window.end;
    for (const auto& [cpu, before] : earlier.cpus) {
        take_off_each(later.cpus[cpu].usage, before.usage);
        later.cpus[cpu].interrupts -= before.interrupts;
    }
    for (const ChannelKind channel : kEvery<ChannelKind>) {
        for (const auto& [cpu, before] : earlier.missed[channel]) {
            take_off(later.missed[channel][cpu], before);
        }
    }
    leave_moved_past(later, earlier);
    take_off_each(later.domains, earlier.domains);
    take_off_each(later.threads, earlier.threads);
    take_off_each(later.event_counters, earlier.event_counters);
    take_off_each(later.engines, earlier.engines);
    cut_folded_use_to_engines(later);
    take_off_each(later.gpus, earlier.gpus);
    take_off(later.system, earlier.system);
    take_off_each(later.displays, earlier.displays);
    take_off_each(later.streams, earlier.streams);
    take_off(later.folded_frames.presents, earlier.folded_frames.presents);
    take_off(later.folded_frames.stutters, earlier.folded_frames.stutters);
    take_off_each(later.sampled_events, earlier.sampled_events);
    take_off_each(later.counters, earlier.counters);
    if (later.self_cpu) {
        take_off(*later.self_cpu, earlier.self_cpu.value_or(0ns));
    }
    return later;
}

}  // namespace ringside
