#include "query/summary/snapshot.h"

#include "query/summary/missing_frames.h"
#include "timeline/open_spans.h"

namespace ringside {
namespace {

void copy_owners(Snapshot& snapshot, const Model& model) {
    for (const CpuTrack* track : model.cpus().all()) {
        snapshot.cpus[track->id] = {track->usage, track->interrupts};
    }
    snapshot.domains = model.domains.transformed<DomainState>(
        [&](DomainIndex index) -> const DomainState& { return model.domains[index]; });
    snapshot.threads = model.threads.transformed<ThreadSnapshot>([&](ThreadIndex index) {
        const Thread& thread = model.threads[index];
        return ThreadSnapshot{.task = {thread.pid, thread.tid},
                              .name = thread.name,
                              .domain = thread.domain,
                              .host = thread.host,
                              .vcpu = thread.vcpu,
                              .has_its_tid = model.threads.find(thread.tid) == index,
                              .usage = thread.usage,
                              .switches = thread.switches,
                              .samples = thread.samples,
                              .engines = thread.engines,
                              .joined = thread.joined,
                              .usage_at_joining = thread.usage_at_joining,
                              .last_cpu = thread.last_cpu,
                              .cpus_run_on = thread.cpus_run_on,
                              .run_on_last_cpu = thread.usage.run_time() - thread.run_elsewhere,
                              .is_polled = model.coverage.polled &&
                                           !(model.coverage.own_switches && thread.in_workload)};
    });
    snapshot.event_counters.assign(model.counters.all().begin(), model.counters.all().end());
    snapshot.event_names = model.names.all();
    snapshot.sampled_events = model.sampler.events();
}

void copy_gpus(Snapshot& snapshot, const Model& model, Timestamp since) {
    for (const Engine& engine : model.engines.all()) {
        if (engine.exists()) {
            snapshot.existing_engines.insert(static_cast<EngineIndex>(snapshot.engines.size()));
        }
        snapshot.engines.push_back(engine);
    }
    for (const Gpu& gpu : model.gpus.all()) {
        snapshot.gpus.push_back({.latest = latest_of(model, gpu, since), .asleep = gpu.asleep});
        for (const auto& [sensor, track] : gpu.sensors) {
            snapshot.gpus.back().sensors[sensor] = track.total;
        }
    }
    for (const DisplayTrack& display : model.displays.all()) {
        snapshot.displays.push_back({display.crtc, display.totals});
    }
    snapshot.display_evidence = model.displays.evidence();
}

void copy_frames(Snapshot& snapshot, const Model& model, Interval stretch) {
    snapshot.streams = model.streams.transformed<StreamSnapshot>([&](StreamIndex index) {
        const FrameStream& stream = model.streams[index];
        return StreamSnapshot{
            .who = stream.process.now(model.threads, model.domains),
            .source = stream.source,
            .in_workload = stream.in_workload,
            .totals = stream.totals,
            .has_gaps = model.frames.gaps().has_interrupted(stream.source, stretch),
            .step = stream.step};
    });
    snapshot.folded_frames = model.streams.folded();
    snapshot.has_folded_workload = model.streams.has_folded_workload();
}

void copy_health(Snapshot& snapshot, const Model& model) {
    for (const Host host : kEvery<Host>) {
        snapshot.known[host] = known_in(model, host);
    }
    snapshot.counters = model.health.counters();
    snapshot.self_cpu = model.health.self_cpu();
    for (const ChannelKind channel : kEvery<ChannelKind>) {
        snapshot.missed[channel] = model.health.missed_time().within(channel, snapshot.window);
        snapshot.is_in_gap[channel] = model.health.missed_time().is_in_gap(channel);
    }
    snapshot.kernel_cpu_count = model.kernel_cpus.all().size();
    snapshot.is_polled = model.coverage.polled;
    snapshot.limits = model.limits;
    snapshot.missing_frames = explain_missing_frames(model);
    snapshot.sources = sources_of(model, snapshot.missing_frames);
    // Scripts can look for these two among the sources.
    for (const Limit limit : {Limit::domains, Limit::windows}) {
        if (model.limits[limit] > 0) {
            snapshot.sources.push_back(
                {std::string{kLimits[limit].key}, Availability::on, "the table has been full"});
        }
    }
    snapshot.command_end = model.census.command_end();
    snapshot.has_workload = model.census.workload().has_value();
}

void copy_lists(Snapshot& snapshot, const Model& model, const Snapshot* earlier) {
    const Interval stretch{earlier ? earlier->window.end : snapshot.window.start,
                           snapshot.window.end};
    // A mark on the border of two stretches belongs to the earlier one.
    snapshot.marks = model.marks.within({stretch.start + (earlier ? 1ns : 0ns), stretch.end});
    snapshot.plots = earlier || stretch.end < model.window.elapsed().end
                         ? model.plots.within({stretch.start + (earlier ? 1ns : 0ns), stretch.end})
                         : model.plots.totals();
    snapshot.zones = earlier || stretch.end < model.window.elapsed().end
                         ? model.zones.within({stretch.start + (earlier ? 1ns : 0ns), stretch.end})
                         : model.zones.totals();
    snapshot.gaps = model.health.gaps_within(stretch);
    snapshot.stacks = std::make_shared<StackTable>(model.profile.table());
    const FrameTotals none;
    for (const StreamIndex index : model.streams.indices()) {
        const bool was_there =
            earlier != nullptr && earlier->streams.contains(model.streams.handle_of(index));
        snapshot.streams[index].list_stutters(model, model.streams[index], stretch.start,
                                              was_there ? earlier->streams[index].totals : none);
    }
}

void add_open_span(Snapshot& snapshot, const Model& model, const OpenSpan& span) {
    const Interval inside = span.interval.within(snapshot.window);
    if (span.cpu != kNoCpu) {
        snapshot.cpus[span.cpu].usage[span.charge] += inside.length();
    }
    if (!span.domain) {
        return;
    }
    DomainState& domain = snapshot.domains[*span.domain];
    ThreadSnapshot& thread = snapshot.threads[span.thread];
    thread.usage[span.charge] += inside.length();
    thread.run_on_last_cpu += is_run_time(span.charge) ? inside.length() : 0ns;
    domain.usage[span.charge] += inside.length();
    if (span.charge == Charge::wait) {
        span.holders->for_each_stay(model.threads[span.thread].cpu, inside, true,
                                    [&](ThreadIndex /*thread*/, DomainIndex holder, Interval part) {
                                        domain.tallies[delay_by(holder)].time += part.length();
                                    });
    }
}

void add_open_hold_ups(Snapshot& snapshot, const Model& model) {
    for (const ThreadIndex index : model.threads.indices()) {
        const Thread& thread = model.threads[index];
        if (const auto hold_up = hold_up_of(thread); hold_up && !thread.exited) {
            snapshot.domains[thread.domain].tallies[tally_key_of(*hold_up)].time +=
                Interval{thread.state_since, kNever}.within(snapshot.window).length();
        }
    }
}

void add_open_job(Snapshot& snapshot, const OpenJob& job) {
    const Duration length = Interval{job.start, kNever}.within(snapshot.window).length();
    EngineTotals& engine = snapshot.engines[number(job.engine)].totals;
    EngineUse& owner = job.submitter == kNoThread
                           ? engine.unowned
                           : snapshot.threads[job.submitter].engines[job.engine];
    owner.busy += length;
    engine.all.busy += length;
}

}  // namespace

bool ThreadSnapshot::is_active() const {
    return usage != Usage{} || switches > 0 || samples > 0 || !engines.is_none();
}

Snapshot Snapshot::take(const Model& model, Timestamp end, Detail detail, const Snapshot* earlier) {
    Snapshot snapshot;
    snapshot.window = {model.window.elapsed().start, end};
    copy_owners(snapshot, model);
    const Interval stretch{earlier ? earlier->window.end : snapshot.window.start, end};
    copy_gpus(snapshot, model, stretch.start);
    copy_frames(snapshot, model, stretch);
    copy_health(snapshot, model);
    snapshot.system = SystemSnapshot::take(model);
    snapshot.run = model.run;
    snapshot.warm_up = model.window.warm_up();
    add_open_hold_ups(snapshot, model);
    if (detail == Detail::all) {
        copy_lists(snapshot, model, earlier);
    }
    for (const OpenSpan& span : open_spans(model)) {
        add_open_span(snapshot, model, span);
    }
    for (const OpenJob& job : model.jobs.executing()) {
        add_open_job(snapshot, job);
    }
    return snapshot;
}

Snapshot Snapshot::take(const Model& model, Detail detail) {
    return take(model, model.window.elapsed().end, detail);
}

}  // namespace ringside
