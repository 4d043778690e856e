#include "timeline/profile/sampler.h"

namespace ringside {
namespace {

Tally tally_of(const Sample& sample) {
    return {1, Duration{sample.weight}};
}

// It points into the note.
Sample sample_of(const auto& note, Mode mode) {
    return {.time = note.at,
            .cpu = kNoCpu,
            .task = note.task,
            .mode = mode,
            .address = note.address,
            .chain = std::as_bytes(std::span{note.chain})};
}

std::shared_ptr<const std::string> shared_name(const std::string& name) {
    return name.empty() ? nullptr : std::make_shared<std::string>(name);
}

}  // namespace

SampledEvent& Sampler::event_of(ProfileIndex profile) {
    events_.resize(std::max<std::size_t>(events_.size(), number(profile) + 1U));
    return events_[number(profile)];
}

bool Sampler::is_active(DomainIndex domain) const {
    return parts_.domains[domain].attention == Attention::active;
}

void Sampler::apply(const ProfileNamed& event) {
    SampledEvent& named = event_of(event.profile);
    named.name = event.event;
    named.is_clock = event.is_clock;
}

void Sampler::apply(const Sample& event) {
    if (!parts_.window.contains(event.time)) {
        return;
    }
    SampledEvent& sampled = event_of(event.profile);
    ++sampled.counts[event.mode];
    const std::int64_t before = std::exchange(sampled.latest_weight, event.weight);
    sampled.has_even_weights &= before == 0 || before == event.weight;
    if (const ThreadIndex index = parts_.census.identify(event.task); index != kNoThread) {
        count_for_thread(index, event);
    } else {
        count_without_thread(event);
    }
}

void Sampler::count_for_thread(ThreadIndex index, const Sample& sample) {
    parts_.ledger.count_sample(index);
    if (sample.mode == Mode::guest_user || sample.mode == Mode::guest_kernel) {
        parts_.census.mark_vcpu(index, -1);
    }
    const Thread& thread = parts_.threads[index];
    if (!is_active(thread.domain)) {
        return;
    }
    const bool is_clock = events_[number(sample.profile)].is_clock;
    const SampleKey key{parts_.profile.add(sample, parts_.domains.handle_of(thread.domain)),
                        sample.profile,
                        is_clock && thread.in_workload && parts_.coverage.unwound_stacks};
    parts_.ledger.tally(index, key.tally_key(), tally_of(sample));
    observers_.notify(index, sample, key);
    if (is_clock) {
        parts_.journal.annotate(AnnotationKind::sample, parts_.threads.handle_of(index),
                                {.interval = {sample.time, sample.time},
                                 .stack = key.stack,
                                 .busy = Duration{sample.weight}});
    }
}

// The idle task has no thread, and neither has one that has lost its id on its way out.
void Sampler::count_without_thread(const Sample& sample) {
    const DomainIndex domain = sample.task.tid == kIdleTid && sample.mode == Mode::kernel
                                   ? parts_.domains.find_or_add(DomainKind::kernel, "idle")
                                   : kOtherDomain;
    if (is_active(domain)) {
        const SampleKey key{parts_.profile.add(sample, parts_.domains.handle_of(domain)),
                            sample.profile};
        parts_.domains[domain].tallies[key.tally_key()] += tally_of(sample);
        observers_.notify(kNoThread, sample, key);
    }
}

// kNoThread if nothing is kept of it at that time.
ThreadIndex Sampler::profiled_thread(Task task, Timestamp time) {
    const ThreadIndex index =
        parts_.window.contains(time) ? parts_.census.identify_lately(task) : kNoThread;
    return index != kNoThread && is_active(parts_.threads[index].domain) ? index : kNoThread;
}

StackIndex Sampler::add_stack(ThreadIndex index, const Sample& sample) {
    return parts_.profile.add(sample, parts_.domains.handle_of(parts_.threads[index].domain));
}

void Sampler::apply(const StackUnwound& event) {
    const ThreadIndex index = profiled_thread(event.task, event.at);
    if (index == kNoThread) {
        return;
    }
    const Sample sample = sample_of(event, event.mode);
    const SampleKey key{add_stack(index, sample), kUnwoundProfile};
    parts_.ledger.tally(index, key.tally_key(), tally_of(sample));
    observers_.notify(index, sample, key);
    parts_.journal.annotate(
        AnnotationKind::unwound_stack, parts_.threads.handle_of(index),
        {.interval = {event.at, event.at}, .stack = key.stack, .name = shared_name(event.file)});
}

// It is in no profile: those are of running.
void Sampler::apply(const SleepSampled& event) {
    const ThreadIndex index = profiled_thread(event.task, event.at);
    if (index == kNoThread || !parts_.journal.is_on()) {
        return;
    }
    const StackIndex stack =
        event.chain.empty() ? kNoStack : add_stack(index, sample_of(event, Mode::user));
    parts_.journal.annotate(AnnotationKind::sleep_stack, parts_.threads.handle_of(index),
                            {.interval = {event.at, event.at},
                             .stack = stack,
                             .name = shared_name(event.file),
                             .wait = event.kind});
}

}  // namespace ringside
