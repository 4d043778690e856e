#include "timeline/engines.h"

#include <algorithm>

namespace ringside {

void Engines::apply(const GpuFound& event) {
    const bool known = std::ranges::count(gpus_, event.device, &GpuFound::device) != 0;
    if (!known && gpus_.size() < kEngineLimit) {
        gpus_.push_back(event);
    }
}

EngineIndex Engines::find_or_add(EngineName name) {
    const auto found = std::ranges::find_if(engines_, [name](const Engine& engine) {
        return engine.name == name.name && engine.device == name.device;
    });
    const auto position = static_cast<std::size_t>(found - engines_.begin());
    if (position >= kEngineLimit) {
        return kNoEngine;
    }
    if (found == engines_.end()) {
        engines_.push_back({.device = std::string{name.device},
                            .name = std::string{name.name},
                            .unowned_history = History{shape_}});
        overtaken_before_.push_back(kDawn);
    }
    return static_cast<EngineIndex>(position);
}

void Engines::give_up_older_half() {
    std::vector<Timestamp> times;
    times.reserve(jobs_.size());
    for (const auto& [key, job] : jobs_) {
        times.push_back(job.first_seen);
    }
    const auto middle = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, middle);
    const auto given_up =
        std::erase_if(jobs_, [&](const auto& entry) { return entry.second.first_seen <= *middle; });
    parts_.health.count(Counter::incomplete_jobs, static_cast<std::int64_t>(given_up));
}

Engines::Job& Engines::start_job(JobKey key, Timestamp time) {
    if (jobs_.size() >= kJobLimit) {
        give_up_older_half();
    }
    const auto [entry, is_new] = jobs_.insert_or_assign(key, Job{.first_seen = time});
    parts_.health.count(Counter::incomplete_jobs, is_new ? 0 : 1);
    return entry->second;
}

void Engines::apply(const JobQueued& event) {
    Job& job = start_job(event.key, event.time);
    job.submitter = parts_.census.identify(event.submitter);
    if (job.submitter != kNoThread) {
        job.submitter_serial = parts_.threads[job.submitter].serial;
    }
}

void Engines::apply(const JobHandedOver& event) {
    const auto found = jobs_.find(event.key);
    const bool queued = found != jobs_.end() && !found->second.handed_over;
    Job& job = queued ? found->second : start_job(event.key, event.time);
    job.engine = find_or_add(event.engine);
    job.handed_over = event.time;
    if (being_handed_over_.size() >= kJobLimit) {
        being_handed_over_.clear();
    }
    being_handed_over_[event.scheduler] = event.key;
}

void Engines::apply(const HandOverEnded& event) {
    if (const auto key = being_handed_over_.extract(event.scheduler)) {
        if (const auto job = jobs_.find(key.mapped());
            job != jobs_.end() && job->second.handed_over) {
            job->second.handed_over = event.time;
        }
    }
}

void Engines::apply(const JobDone& event) {
    const auto found = jobs_.find(event.key);
    if (found == jobs_.end()) {
        return;  // It began before the capture did, and the event does not name its engine.
    }
    const Job& job = found->second;
    if (job.handed_over && job.engine != kNoEngine) {
        finish(job, {*job.handed_over, event.time});
    } else {
        parts_.health.count(Counter::incomplete_jobs);
    }
    jobs_.erase(found);
}

ThreadIndex Engines::submitter_of(const Job& job) const {
    const bool listed =
        job.submitter != kNoThread && parts_.threads[job.submitter].serial == job.submitter_serial;
    return listed ? job.submitter : kNoThread;
}

void Engines::finish(const Job& job, Interval on_ring) {
    Engine& engine = engines_[number(job.engine)];
    const Interval executing{std::max(on_ring.start, engine.last_end), on_ring.end};
    engine.last_end = on_ring.end;
    Timestamp& overtaken = overtaken_before_[number(job.engine)];
    overtaken = std::max(overtaken, on_ring.start);

    const Interval inside = executing.within(parts_.window.bounds());
    const EngineUse use{inside.length(), parts_.window.contains(on_ring.end) ? 1 : 0};
    if (use.is_none()) {
        return;
    }
    engine.total += use;
    const ThreadIndex submitter = submitter_of(job);
    if (listener_ != nullptr) {
        listener_->job_ended({inside.start, job.engine, submitter}, inside.end);
    }
    if (submitter != kNoThread) {
        parts_.ledger.charge_engine(submitter, job.engine, executing);
        parts_.threads[submitter].engines[job.engine].jobs += use.jobs;
    } else {
        engine.unowned += use;
        engine.unowned_history.add(Spread::solid(inside));
    }
}

std::vector<OpenJob> Engines::executing() const {
    std::map<EngineIndex, OpenJob> oldest;
    for (const auto& [key, job] : jobs_) {
        if (!job.handed_over || job.engine == kNoEngine ||
            *job.handed_over < std::max(overtaken_before_[number(job.engine)], doubted_until_)) {
            continue;
        }
        const OpenJob open{*job.handed_over, job.engine, submitter_of(job)};
        OpenJob& known = oldest.try_emplace(job.engine, open).first->second;
        known = open.start < known.start ? open : known;
    }
    std::vector<OpenJob> jobs;
    for (auto [engine, job] : oldest) {
        job.start = std::max(job.start, engines_[number(engine)].last_end);
        jobs.push_back(job);
    }
    return jobs;
}

std::optional<std::string> Engines::device_of(const Engine& engine) const {
    if (!engine.device.empty()) {
        return engine.device;
    }
    if (std::ranges::count(gpus_, true, &GpuFound::has_job_events) == 1) {
        return std::ranges::find(gpus_, true, &GpuFound::has_job_events)->device;
    }
    return std::nullopt;
}

}  // namespace ringside
