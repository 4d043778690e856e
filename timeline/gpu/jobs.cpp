#include "timeline/gpu/jobs.h"

#include <algorithm>

namespace ringside {

void Jobs::give_up_older_half() {
    std::vector<Timestamp> times;
    times.reserve(jobs_.size());
    for (const auto& [key, job] : jobs_) {
        times.push_back(job.first_seen);
    }
    const auto middle = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, middle);
    const auto is_old = [last = *middle](const auto& entry) {
        return entry.second.first_seen <= last;
    };
    for (const auto& entry : jobs_) {
        const Job& job = entry.second;
        // Nothing is amiss on an engine whose events never tell of an end.
        const bool end_was_due = job.engine == kNoEngine || !job.counted_as_submitted ||
                                 parts_.engines[job.engine].counts_ends;
        if (is_old(entry) && end_was_due) {
            parts_.health.count(Counter::incomplete_jobs);
            ++parts_.limits[Limit::gpu_jobs];
        }
    }
    std::erase_if(jobs_, is_old);
}

Jobs::Job& Jobs::start_job(JobKey key, Timestamp time) {
    if (jobs_.size() >= kLimits[Limit::gpu_jobs].size) {
        give_up_older_half();
    }
    const auto [entry, is_new] = jobs_.insert_or_assign(key, Job{.first_seen = time});
    parts_.health.count(Counter::incomplete_jobs, is_new ? 0 : 1);
    return entry->second;
}

void Jobs::set_submitter(Job& job, Task task) {
    job.submitter = parts_.threads.handle_of(parts_.census.identify(task));
}

ThreadIndex Jobs::submitter_of(const Job& job) const {
    return parts_.threads.find(job.submitter);
}

void Jobs::set_engine(Job& job, EngineName name) {
    const Gpus::Match gpu = parts_.gpus.match(name);
    job.is_ignored = gpu.is_ambiguous && gpu.is_polled;
    // The jobs of several GPUs, taken as one ring's, are not any engine's busy time.
    job.quality = gpu.is_ambiguous ? Quality::in_flight : job.quality;
    const EngineIndex engine =
        job.is_ignored ? kNoEngine : parts_.engines.find_or_add(gpu.device, name.name);
    if (job.counted_as_submitted && engine != job.engine) {
        // It was submitted to a class of engines, and one of them has been chosen.
        parts_.engines.count(job.engine, submitter_of(job), {.submitted = -1});
        job.counted_as_submitted = false;
    }
    job.engine = engine;
}

void Jobs::apply(const JobQueued& event) {
    // i915 tells of a submission twice, as it begins and as it ends.
    if (const auto known = jobs_.find(event.key);
        event.engine && known != jobs_.end() && known->second.queued) {
        return;
    }
    Job& job = start_job(event.key, event.time);
    job.queued = event.time;
    set_submitter(job, event.submitter);
    if (!event.engine) {
        return;
    }
    set_engine(job, *event.engine);
    if (job.engine != kNoEngine && parts_.window.contains(event.time)) {
        job.counted_as_submitted = true;
        parts_.engines[job.engine].counts_submissions = true;
        parts_.engines.count(job.engine, submitter_of(job), {.submitted = 1});
        if (!parts_.engines[job.engine].counts_ends) {
            parts_.engines.tick(job.engine, submitter_of(job), event.time);
        }
    }
}

// If the event tells of the job that the scheduler is handing over on this thread, the two become
// one, which goes by the key of whichever will tell its end.
bool Jobs::joins_scheduler_job(const JobHandedOver& event) {
    const auto hand_over = hand_overs_.find(event.current.tid);
    const auto found =
        hand_over == hand_overs_.end() ? jobs_.end() : jobs_.find(hand_over->second.key);
    if (found == jobs_.end()) {
        return false;
    }
    if (event.witness == Witness::fence) {
        return true;
    }
    if (hand_over->second.has_driver_event) {
        return false;
    }
    hand_over->second.has_driver_event = true;
    Job& job = found->second;
    if (const auto twin = jobs_.extract(event.key); twin && !job.queued) {
        job.queued = twin.mapped().queued;
        job.submitter = twin.mapped().submitter;
    }
    if (event.engine.device.contains(
            ':')) {  // A PCI address, which the scheduler's event may lack.
        set_engine(job, {event.engine.device, hand_over->second.engine});
    }
    job.handed_over = job.on_ring_since = event.time;
    if (event.witness == Witness::driver_with_end) {
        auto entry = jobs_.extract(found);
        hand_over->second.key = entry.key() = event.key;
        jobs_.insert(std::move(entry));
    }
    return true;
}

void Jobs::apply(const JobHandedOver& event) {
    const bool may_be_twin =
        event.witness != Witness::scheduler && event.witness != Witness::independent;
    if (may_be_twin && joins_scheduler_job(event)) {
        return;
    }
    // The scheduler's keys are used again, but a driver may put one job on the ring many times.
    const auto found = jobs_.find(event.key);
    const bool is_known =
        found != jobs_.end() && (!found->second.handed_over || event.witness != Witness::scheduler);
    Job& job = is_known ? found->second : start_job(event.key, event.time);
    job.quality = event.quality;
    job.gpu_context = event.gpu_context;
    set_engine(job, event.engine);
    job.handed_over = job.handed_over.value_or(event.time);
    job.on_ring_since = job.on_ring_since.value_or(event.time);
    if (event.is_submission && job.submitter == ThreadHandle{}) {
        set_submitter(job, event.current);
    }
    if (event.expects_end && job.engine != kNoEngine) {
        parts_.engines.accepts(job.engine, job.quality);
        parts_.engines[job.engine].counts_ends = true;
    }
    if (event.witness == Witness::scheduler) {
        if (hand_overs_.size() >= kLimits[Limit::gpu_jobs].size) {
            hand_overs_.clear();
        }
        HandOver& hand_over = hand_overs_[event.current.tid];
        hand_over.key = event.key;
        hand_over.engine = event.engine.name;
        hand_over.has_driver_event = false;
    }
}

void Jobs::apply(const HandOverEnded& event) {
    const auto hand_over = hand_overs_.extract(event.scheduler);
    if (!hand_over || hand_over.mapped().has_driver_event) {
        return;
    }
    if (const auto job = jobs_.find(hand_over.mapped().key);
        job != jobs_.end() && job->second.handed_over) {
        job->second.handed_over = job->second.on_ring_since = event.time;
    }
}

OpenJob Jobs::describe(const Job& job, Timestamp start) const {
    const Timestamp handed_over = job.handed_over.value_or(start);
    return {start, job.engine, submitter_of(job),
            job.queued ? std::optional{handed_over - *job.queued} : std::nullopt,
            job.started.value_or(start) - handed_over};
}

void Jobs::leave_ring(Job& job, Timestamp time, std::optional<Duration> measured) {
    if (!job.on_ring_since || !parts_.engines.accepts(job.engine, job.quality)) {
        return;
    }
    Ring& ring = rings_[job.engine];
    Interval span{std::max(*job.on_ring_since, parts_.engines[job.engine].polled_until), time};
    ring.overtaken_before = std::max(ring.overtaken_before, span.start);
    job.on_ring_since.reset();
    if (measured) {
        span.start = std::max(span.start, ring.time.taken_until());
        span.end = std::min(span.start + *measured, time);
    }
    ring.time.claim(span, [&](Interval part) {
        job.started = job.started.value_or(part.start);
        parts_.engines.charge(job.engine, submitter_of(job), Spread::solid(part));
        if (parts_.journal.is_on() && job.quality == Quality::traced && !part.empty()) {
            const ThreadIndex submitter = submitter_of(job);
            const Pid pid = submitter == kNoThread ? kNoPid : parts_.threads[submitter].pid;
            parts_.journal.annotate(AnnotationKind::gpu_job, job.engine,
                                    {part, job.submitter, pid});
        }
        const Interval shown = part.within(parts_.window.bounds());
        if (!observers_.empty() && !shown.empty()) {
            observers_.notify(describe(job, shown.start), shown.end);
        }
    });
    const auto previous = std::exchange(ring.last_context, job.gpu_context);
    parts_.engines[job.engine].counts_switches |= job.gpu_context.has_value();
    if (previous && previous != job.gpu_context && parts_.window.contains(time)) {
        ++parts_.engines[job.engine].totals.context_switches;
    }
}

void Jobs::finish(Job& job, Timestamp time, std::optional<Duration> measured) {
    if (job.engine == kNoEngine) {
        parts_.health.count(Counter::incomplete_jobs, job.is_ignored ? 0 : 1);
        return;
    }
    leave_ring(job, time, measured);
    parts_.engines[job.engine].counts_ends = true;
    if (!parts_.window.contains(time)) {
        return;
    }
    const Timestamp handed_over = job.handed_over.value_or(time);
    const auto length_of = [&](Interval span) {
        return span.within(parts_.window.bounds()).length();
    };
    parts_.engines.count(
        job.engine, submitter_of(job),
        {.jobs = 1,
         .queued = length_of({job.queued.value_or(handed_over), handed_over}),
         .ring_wait = length_of({handed_over, job.started.value_or(handed_over)})});
    parts_.engines.tick(job.engine, submitter_of(job), time);
}

void Jobs::apply(const JobPreempted& event) {
    if (const auto found = jobs_.find(event.key);
        found != jobs_.end() && found->second.engine != kNoEngine) {
        leave_ring(found->second, event.time, std::nullopt);
    }
}

// A job that is not found began before the capture did, and its engine is not known.
void Jobs::apply(const JobDone& event) {
    const JobKey oldest{event.key.family, event.key.context, 0};
    const auto first = jobs_.lower_bound(event.ends_earlier_ones ? oldest : event.key);
    const auto last = jobs_.upper_bound(event.key);
    if (first == last) {
        return;
    }
    const EngineIndex engine = std::prev(last)->second.engine;
    for (auto entry = first; entry != last; ++entry) {
        Job& job = entry->second;
        if (!job.handed_over && job.engine != engine && engine != kNoEngine) {
            // It was merged into the last one before any engine of its class was chosen.
            set_engine(job, {parts_.engines[engine].device, parts_.engines[engine].name});
        }
        finish(job, event.time, event.measured);
    }
    jobs_.erase(first, last);
}

// Ends may go missing from here on, so no job so far can be assumed to be still executing.
void Jobs::apply(const GapEdge& event) {
    if (!event.affects(ChannelKind::gpu)) {
        return;
    }
    doubted_until_ = event.time;
    for (auto& [engine, ring] : rings_) {
        ring.time.close_before(event.time);
    }
}

void Jobs::compare_load(const std::string& device, Interval interval, double percent) {
    const auto device_of = [](const Gpu& gpu) -> const std::string& { return gpu.identity.device; };
    interval = interval.within(parts_.window.bounds());
    if (interval.empty() || std::ranges::count(parts_.gpus.all(), device, device_of) == 0) {
        return;
    }
    UntrackedLoad::Explained explained;
    for (const Engine& engine : parts_.engines.all()) {
        if (engine.device == device && engine.name != UntrackedLoad::kEngine) {
            explained.busy += engine.totals.all.busy;
            if (engine.quality == Quality::polled) {
                explained.until = std::min(explained.until, engine.polled_until);
            }
        }
    }
    for (const OpenJob& job : executing()) {
        if (parts_.engines[job.engine].device == device) {
            explained.busy += std::max(interval.end - job.start, 0ns);
        }
    }
    for (const Spread& rest : untracked_[device].add(interval, percent, explained)) {
        parts_.engines.apply(EngineReading{rest.interval, device,
                                           std::string{UntrackedLoad::kEngine}, 1, rest.amount});
    }
}

void Jobs::apply(const SensorReading& event) {
    if (event.sensor == Sensor::load) {
        compare_load(event.device, event.interval, event.value);
    }
}

void Jobs::apply(const PowerReading& event) {
    if (event.state == PowerState::asleep && untracked_.contains(event.device)) {
        compare_load(event.device, event.interval, 0);
    }
}

std::vector<OpenJob> Jobs::executing() const {
    std::map<EngineIndex, OpenJob> oldest;
    for (const auto& [key, job] : jobs_) {
        if (!job.on_ring_since || job.engine == kNoEngine ||
            parts_.engines[job.engine].quality != job.quality) {
            continue;
        }
        const auto ring = rings_.find(job.engine);
        const bool was_overtaken =
            ring != rings_.end() && *job.on_ring_since < ring->second.overtaken_before;
        if (!was_overtaken && *job.on_ring_since >= doubted_until_) {
            const OpenJob open = describe(job, *job.on_ring_since);
            OpenJob& known = oldest.try_emplace(job.engine, open).first->second;
            known = open.start < known.start ? open : known;
        }
    }
    std::vector<OpenJob> jobs;
    for (auto [engine, job] : oldest) {
        if (const auto ring = rings_.find(engine); ring != rings_.end()) {
            const Timestamp start = std::max(job.start, ring->second.time.taken_until());
            job.ring_wait += start - job.start;
            job.start = start;
        }
        jobs.push_back(job);
    }
    return jobs;
}

}  // namespace ringside
