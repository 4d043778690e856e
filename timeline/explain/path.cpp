#include "timeline/explain/path.h"

#include <ranges>

#include "timeline/explain/clues.h"
#include "timeline/explain/gpu_use.h"
#include "timeline/explain/rules.h"
#include "timeline/explain/zone_times.h"

namespace ringside {
namespace {

constexpr std::size_t kLongestChain = 64;
// Two servers that answer each other in turn would otherwise fill the chain.
constexpr std::size_t kLongestChainOfServers = 16;
// Bounds the work for one frame, however its threads hand it to and fro.
constexpr int kMostSteps = 50000;

// NOLINTBEGIN(misc-no-recursion): as deep as the chain, which is limited.
class Tracer {
public:
    Tracer(Evidence evidence, Timestamp dying_since, bool keeps_pieces)
        : evidence_(evidence), dying_since_(dying_since), keeps_pieces_(keeps_pieces) {}

    void follow(ThreadIndex thread, Interval interval);
    Blame take() { return std::move(blame_); }

private:
    void add(BlameKey key, Interval interval, const Venue& venue = {});
    void add_samples(BlameKey key, Interval run);
    void add_unknown(Doubt doubt, Interval interval);
    void add_held(Cause cause, ThreadIndex thread, Interval interval);
    void apply_rules(RunState state, Interval part, const auto& explain_rest, std::size_t row = 0);
    void apply_jobs(EngineIndex engine, Interval part, const auto& explain_rest);
    void apply_own_jobs(Interval part, const auto& explain_rest);
    [[nodiscard]] const JournalEntry* last_rest_of_server(const Journal::Log& log,
                                                          Interval interval) const;
    void explain(const JournalEntry& entry, Interval part);
    void explain_present_state(Interval part);
    void explain_open_sleep(Interval part);
    void explain_asleep(Interval sleep, Interval part, const auto& explain_rest);
    void explain_run(CpuId cpu, Interval part);
    [[nodiscard]] Interval take_off_storms(CpuId cpu, Interval part);
    void explain_wait_for_idle_cpu(CpuId cpu, Interval part);
    void explain_uninterruptible(const JournalEntry& entry, Interval part);
    void explain_disk_wait(Reason reason, Interval sleep, Interval part);
    [[nodiscard]] BlameKey key_for_fault(Timestamp time) const;
    void explain_wait(const JournalEntry& entry, Interval part);
    void explain_sleep(const JournalEntry& entry, Interval part);
    void explain_stop(Stop stop, Timestamp began, ThreadIndex continued_by, Interval part);
    void explain_interrupt(Waker waker, Interval part);
    void explain_gpu_wait(EngineIndex engine, Interval part);
    void explain_untraced_gpu_wait(Interval part);

    [[nodiscard]] Pid pid_of(ThreadIndex index) const { return evidence_.threads[index].pid; }
    [[nodiscard]] bool is_in_own_process(ThreadIndex index) const {
        return pid_of(index) == pid_of(chain_.front());
    }
    [[nodiscard]] Cause cause_for_job_of(Pid pid) const {
        const auto is_its = [&](ThreadIndex index) { return pid_of(index) == pid; };
        return std::ranges::any_of(chain_, is_its) ? Cause::gpu_bound : Cause::gpu_contended;
    }

    // The last thread of the chain that is a program's. The kernel's only pass things on.
    [[nodiscard]] ThreadIndex awaited() const {
        const auto backwards = std::views::reverse(chain_);
        const auto found = std::ranges::find_if(
            backwards, [this](ThreadIndex index) { return !evidence_.threads[index].is_kernel; });
        return found == backwards.end() ? chain_.front() : *found;
    }

    // These three are of the last thread of the chain.
    [[nodiscard]] ThreadHandle last() const { return evidence_.threads.handle_of(chain_.back()); }
    [[nodiscard]] const Journal::Annotations& annotations(AnnotationKind kind) const {
        return evidence_.journal.annotations(kind, last());
    }
    [[nodiscard]] Stop stop_in_sleep(Stop traced) const {
        const bool is_frozen = !looks_.empty() && looks_.back().thread == chain_.back() &&
                               looks_.back().kind == WaitKind::frozen;
        return is_frozen ? Stop::freezer : traced;
    }

    Evidence evidence_;
    Timestamp dying_since_;
    bool keeps_pieces_;
    std::vector<ThreadIndex> chain_;
    std::vector<SampledSleep> looks_;  // At the sleeps that the chain's threads are in.
    Blame blame_;
    int steps_ = 0;
};

// Where a path comes back to a thread, what lies between was only a detour.
std::vector<ThreadIndex> without_loops(const std::vector<ThreadIndex>& chain) {
    std::vector<ThreadIndex> direct;
    for (const ThreadIndex index : chain) {
        direct.erase(std::ranges::find(direct, index), direct.end());
        direct.push_back(index);
    }
    return direct;
}

void Tracer::add(BlameKey key, Interval interval, const Venue& venue) {
    if (interval.empty()) {
        return;
    }
    if (keeps_pieces_) {
        blame_.pieces.push_back({interval, awaited(), key.cause, venue.engine});
    }
    BlameShare& share = blame_[key];
    share.time += interval.length();
    if (interval.length() > share.longest.length()) {
        share.longest = interval;
        share.chain = without_loops(chain_);
        share.venue = venue;
    }
    for (const SampledSleep& look : looks_) {
        auto kept = std::ranges::find(share.sleeps, look.looked, &SampledSleep::looked);
        if (kept == share.sleeps.end()) {
            kept = share.sleeps.insert(kept, look);
        }
        kept->time += interval.length();
    }
}

void Tracer::add_samples(BlameKey key, Interval run) {
    for (const Annotation& sample : ending_in(annotations(AnnotationKind::sample), run)) {
        blame_[key].samples.push_back({sample.stack});
    }
    for (const Annotation& stack : ending_in(annotations(AnnotationKind::unwound_stack), run)) {
        blame_[key].unwound.push_back({stack.stack, stack.name});
    }
}

void Tracer::add_unknown(Doubt doubt, Interval interval) {
    const bool is_no_threads_doing = doubt == Doubt::idle_cpu || doubt == Doubt::idle_gpu;
    add({Cause::unknown, is_no_threads_doing ? kNoThread : awaited(), Reason::none, doubt},
        interval);
}

void Tracer::add_held(Cause cause, ThreadIndex thread, Interval interval) {
    add({cause, thread}, interval);
    if (is_in_own_process(thread)) {
        blame_.held[thread] += interval.length();
    }
}

// A thread of another process that was mostly at rest is serving others too. Whatever woke it
// before, only its last wake-up led to the answer. Null for any other thread.
const JournalEntry* Tracer::last_rest_of_server(const Journal::Log& log, Interval interval) const {
    if (is_in_own_process(chain_.back()) || chain_.size() > kLongestChainOfServers) {
        return nullptr;
    }
    const JournalEntry* latest = nullptr;
    Duration rest{};
    for (const JournalEntry& entry : overlapping(log.entries, interval)) {
        if (entry.is_idle()) {
            rest += entry.interval.within(interval).length();
            latest = &entry;
        }
    }
    return 2 * rest > interval.length() ? latest : nullptr;
}

void Tracer::follow(ThreadIndex thread, Interval interval) {
    chain_.push_back(thread);
    const Journal::Log* log = chain_.size() <= kLongestChain && steps_ < kMostSteps
                                  ? evidence_.journal.log_of(thread)
                                  : nullptr;
    if (log != nullptr) {
        blame_.lacked_room |= interval.start < log->cut_until;
        if (const JournalEntry* rest = last_rest_of_server(*log, interval)) {
            const Timestamp woken = std::min(rest->interval.end, interval.end);
            explain(*rest, {interval.start, woken});
            interval.start = woken;
        }
        for (const JournalEntry& entry : overlapping(log->entries, interval)) {
            const Interval part = entry.interval.within(interval);
            add_unknown(Doubt::no_record, {interval.start, part.start});
            explain(entry, part);
            interval.start = std::max(interval.start, part.end);
            ++steps_;
        }
    }
    // The journal has a state only once that has ended.
    const Interval open = interval.within({evidence_.threads[thread].state_since, kNever});
    explain_present_state(open);
    add_unknown(Doubt::no_record, {interval.start, std::min(interval.end, open.start)});
    chain_.pop_back();
}

// Gives each rule, from `row` on, what it covers of `part`.
void Tracer::apply_rules(RunState state, Interval part, const auto& explain_rest, std::size_t row) {
    if (part.empty()) {
        return;
    }
    if (row == kCountOf<AnnotationKind>) {
        explain_rest(part);
        return;
    }
    const auto kind = static_cast<AnnotationKind>(row);
    if (const std::optional<Rule> rule = kRules[kind]; rule && rule->applies_in(state)) {
        for (const Annotation& annotation : overlapping(annotations(kind), part)) {
            const Interval covered = annotation.interval.within(part);
            apply_rules(state, {part.start, covered.start}, explain_rest, row + 1);
            const BlameKey key = kind == AnnotationKind::major_fault
                                     ? key_for_fault(covered.end)
                                     : BlameKey{rule->cause, awaited(), rule->reason};
            add(key, covered);
            if (state == RunState::on_cpu) {
                add_samples(key, covered);
            }
            part.start = std::max(covered.start, covered.end);
        }
    }
    apply_rules(state, part, explain_rest, row + 1);
}

// Gives the engine's jobs what they cover of `part`.
void Tracer::apply_jobs(EngineIndex engine, Interval part, const auto& explain_rest) {
    const auto& jobs = evidence_.journal.annotations(AnnotationKind::gpu_job, engine);
    for (const Annotation& job : overlapping(jobs, part)) {
        const Interval busy = job.interval.within(part);
        explain_rest(Interval{part.start, busy.start});
        add({cause_for_job_of(job.pid), evidence_.threads.find(job.thread)}, busy, {engine});
        part.start = std::max(part.start, busy.end);
    }
    explain_rest(part);
}

// No picture can be shown, or handed back, until the process's own jobs have ended.
void Tracer::apply_own_jobs(Interval part, const auto& explain_rest) {
    if (const auto job = last_job_of(evidence_.journal, pid_of(chain_.front()), part)) {
        apply_jobs(job->engine, {part.start, job->time}, explain_rest);
        part.start = job->time;
    }
    explain_rest(part);
}

void Tracer::explain_asleep(Interval sleep, Interval part, const auto& explain_rest) {
    const Annotation* look = look_during(evidence_.journal, last(), sleep);
    if (look != nullptr) {
        looks_.push_back(
            {chain_.back(), look->interval.end, look->wait, look->stack, look->name, 0ns});
    }
    apply_rules(RunState::asleep, part, explain_rest);
    if (look != nullptr) {
        looks_.pop_back();
    }
}

void Tracer::explain_present_state(Interval part) {
    const Thread& thread = evidence_.threads[chain_.back()];
    if (thread.is_running()) {
        explain_run(thread.cpu, part);
    } else if (thread.state != RunState::asleep || thread.exited || dying_since_ == kNever) {
        add_unknown(Doubt::no_record, part);
    } else {
        explain_asleep({thread.state_since, kNever}, part,
                       [this](Interval rest) { explain_open_sleep(rest); });
    }
}

void Tracer::explain_open_sleep(Interval part) {
    const Thread& thread = evidence_.threads[chain_.back()];
    if (const Stop stop = stop_in_sleep(thread.stop); stop != Stop::none) {
        explain_stop(stop, thread.state_since, kNoThread, part);
    } else if (thread.waits_for_gpu) {
        explain_gpu_wait(kNoEngine, part);
    } else if (thread.makes_room) {
        add({Cause::memory, awaited(), Reason::reclaim}, part);
    } else if (thread.sleeps_uninterruptibly) {
        explain_disk_wait(Reason::none, {thread.state_since, part.end}, part);
    } else {
        add_unknown(Doubt::never_woken, part);
    }
}

void Tracer::explain(const JournalEntry& entry, Interval part) {
    if (entry.state == RunState::on_cpu) {
        explain_run(entry.cpu, part);
    } else if (entry.state == RunState::waiting) {
        apply_rules(entry.state, part, [&](Interval rest) { explain_wait(entry, rest); });
    } else {
        explain_asleep(entry.interval, part, [&](Interval rest) { explain_sleep(entry, rest); });
    }
}

// Returns as much of `part` as is left. Only its length means anything.
Interval Tracer::take_off_storms(CpuId cpu, Interval part) {
    Interval left = part;
    for (const Annotation& storm :
         overlapping(evidence_.journal.annotations(AnnotationKind::interrupt_storm, cpu), part)) {
        const Duration taken = Spread{storm.interval, storm.busy}.within(part).amount;
        const Timestamp end = std::exchange(left.end, std::max(left.start, left.end - taken));
        add({Cause::preempted, kNoThread, Reason::interrupts}, {left.end, end},
            {.interrupt = storm.name});
    }
    return left;
}

void Tracer::explain_run(CpuId cpu, Interval part) {
    blame_.running += part.length();
    if (evidence_.system.place_of(cpu).kind == CoreKind::efficiency) {
        blame_.on_efficiency_cores += part.length();
    }
    apply_rules(RunState::on_cpu, part, [&](Interval rest) {
        Interval own = take_off_storms(cpu, rest);
        const Duration stolen =
            std::min(stolen_from_run(evidence_.journal, last(), cpu, rest), own.length());
        add({Cause::preempted, kNoThread, Reason::steal}, {own.end - stolen, own.end});
        own.end -= stolen;
        blame_.running -= rest.length() - own.length();
        add_held(Cause::cpu_bound, chain_.back(), own);
        add_samples({Cause::cpu_bound, chain_.back()}, rest);
    });
}

void Tracer::explain_wait_for_idle_cpu(CpuId cpu, Interval part) {
    const Interval left = take_off_storms(cpu, part);
    if (was_stolen(evidence_.journal, cpu, left)) {
        add({Cause::preempted, kNoThread, Reason::steal}, left);
    } else {
        add_unknown(Doubt::idle_cpu, left);
    }
}

void Tracer::explain_wait(const JournalEntry& entry, Interval part) {
    const auto queue = [&](Interval piece) {
        if (entry.cpu_was_idle) {
            explain_wait_for_idle_cpu(entry.cpu, piece);
        } else {
            add({Cause::preempted, evidence_.threads.find(entry.other)}, piece);
        }
    };
    const CgroupHandle cgroup = evidence_.threads[chain_.back()].cgroup;
    if (const auto throttled = evidence_.throttling.throttled_part(cgroup, entry.cpu, part)) {
        queue({part.start, throttled->start});
        add({Cause::throttled, chain_.back()}, *throttled);
        part.start = throttled->end;
    }
    queue(part);
}

BlameKey Tracer::key_for_fault(Timestamp time) const {
    const Reason shortage = shortage_behind_fault(evidence_.journal, time);
    return shortage == Reason::none ? BlameKey{Cause::io, awaited(), Reason::page_faults}
                                    : BlameKey{Cause::memory, awaited(), shortage};
}

// The time in which the disk served another program, or another thread, is that one's doing.
void Tracer::explain_disk_wait(Reason reason, Interval sleep, Interval part) {
    const BlameKey own{Cause::io, awaited(), reason};
    const Venue venue{.disk = disk_awaited(evidence_.journal, last(), sleep)};
    const auto& requests = evidence_.journal.annotations(AnnotationKind::disk_request, venue.disk);
    for (const Annotation& request : overlapping(requests, part)) {
        const ThreadIndex other = evidence_.threads.find(request.thread);
        if (other != kNoThread && !evidence_.threads[other].is_kernel &&
            std::ranges::count(chain_, other) == 0) {
            const Interval held = request.interval.within(part);
            add(own, {part.start, held.start}, venue);
            add({Cause::io, other, Reason::busy_disk}, held, venue);
            part.start = held.end;
        }
    }
    add(own, part, venue);
}

void Tracer::explain_uninterruptible(const JournalEntry& entry, Interval part) {
    const Journal::Log& log = *evidence_.journal.log_of(chain_.back());
    const BlameKey key = leads_to_fault(evidence_.journal, log, entry.interval)
                             ? key_for_fault(entry.interval.end)
                             : BlameKey{Cause::io, awaited()};
    if (key.cause == Cause::io) {
        explain_disk_wait(key.reason, entry.interval, part);
    } else {
        add(key, part);
    }
}

void Tracer::explain_sleep(const JournalEntry& entry, Interval part) {
    const ThreadIndex waker = evidence_.threads.find(entry.other);
    const bool by_thread = entry.waker == Waker::thread;
    const bool by_program =
        by_thread && (waker == kNoThread || !evidence_.threads[waker].is_kernel);
    const bool may_be_killed = entry.interval.end > dying_since_;
    if (const Stop stop = stop_in_sleep(entry.stop); stop != Stop::none) {
        explain_stop(stop, entry.interval.start, may_be_killed ? kNoThread : waker, part);
    } else if (entry.waker == Waker::gpu) {
        explain_gpu_wait(entry.engine, part);
    } else if (entry.is_uninterruptible && !by_program && entry.waker != Waker::display) {
        explain_uninterruptible(entry, part);
    } else if (by_thread && may_be_killed) {
        add_unknown(Doubt::never_woken, part);
    } else if (by_thread && waker == kNoThread) {
        add({Cause::blocked}, part);  // By a thread that has been folded since.
    } else if (by_thread) {
        follow(waker, part);
    } else if (entry.waker == Waker::display || !is_in_own_process(awaited())) {
        apply_own_jobs(part, [&](Interval rest) { explain_interrupt(entry.waker, rest); });
    } else {
        explain_interrupt(entry.waker, part);
    }
}

void Tracer::explain_stop(Stop stop, Timestamp began, ThreadIndex continued_by, Interval part) {
    if (stop == Stop::debugger) {
        add({Cause::stopped, continued_by, Reason::debugger}, part);
        return;
    }
    const Reason reason = stop == Stop::signal ? Reason::signal : Reason::freezer;
    const ThreadTable& threads = evidence_.threads;
    const ThreadHandle main =
        threads.handle_of(threads.find(main_thread_of(pid_of(chain_.back()))));
    if (const auto sender = sender_of_stop(evidence_.journal, main, began)) {
        add({Cause::stopped, threads.find(*sender), reason}, part);
    } else {
        add({Cause::stopped, continued_by, reason, Doubt::no_sender}, part);
    }
}

void Tracer::explain_interrupt(Waker waker, Interval part) {
    if (waker == Waker::timer) {
        add_held(Cause::sleep, awaited(), part);
    } else if (waker == Waker::display) {
        add({Cause::display}, part);
    } else if (waker == Waker::device || waker == Waker::network) {
        add({Cause::io, awaited(), waker == Waker::network ? Reason::network : Reason::none}, part);
    } else {
        add_unknown(Doubt::no_waker, part);
    }
}

void Tracer::explain_gpu_wait(EngineIndex engine, Interval part) {
    if (engine == kNoEngine) {
        apply_own_jobs(part, [this](Interval rest) { explain_untraced_gpu_wait(rest); });
    } else {
        apply_jobs(engine, part, [this](Interval rest) { add_unknown(Doubt::idle_gpu, rest); });
    }
}

void Tracer::explain_untraced_gpu_wait(Interval part) {
    const PolledUse use = largest_polled_use(evidence_.journal, part);
    if (2 * use.busy > part.length()) {
        add({cause_for_job_of(use.pid), evidence_.threads.find(use.thread)}, part, {use.engine});
    } else {
        add({Cause::gpu_bound}, part);
    }
}
// NOLINTEND(misc-no-recursion)

}  // namespace

Blame follow_path(Evidence evidence, ThreadIndex thread, Interval interval, Timestamp dying_since,
                  bool keeps_pieces) {
    Tracer tracer{evidence, dying_since, keeps_pieces};
    tracer.follow(thread, interval);
    Blame blame = tracer.take();
    add_zone_times(blame, evidence.journal, evidence.threads, interval);
    return blame;
}

}  // namespace ringside
