#include "timeline/explain/path.h"

#include <ranges>

#include "timeline/explain/gpu_use.h"
#include "timeline/explain/rules.h"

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
    Tracer(Evidence evidence, Timestamp dying_since)
        : evidence_(evidence), dying_since_(dying_since) {}

    void follow(ThreadIndex thread, Interval interval);
    Blame take() { return std::move(blame_); }

private:
    void add(BlameKey key, Interval interval, EngineIndex engine = kNoEngine);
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
    void explain_run(Interval part);
    [[nodiscard]] bool leads_to_fault(const JournalEntry& sleep) const;
    void explain_wait(const JournalEntry& entry, Interval part);
    void explain_sleep(const JournalEntry& entry, Interval part);
    void explain_stop(Stop stop, ThreadIndex continued_by, Interval part);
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

    // Of the last thread of the chain.
    [[nodiscard]] const Journal::Annotations& annotations(AnnotationKind kind) const {
        return evidence_.journal.annotations(kind, evidence_.threads.handle_of(chain_.back()));
    }

    Evidence evidence_;
    Timestamp dying_since_;
    std::vector<ThreadIndex> chain_;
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

void Tracer::add(BlameKey key, Interval interval, EngineIndex engine) {
    if (interval.empty()) {
        return;
    }
    BlameShare& share = blame_[key];
    share.time += interval.length();
    if (interval.length() > share.longest) {
        share.longest = interval.length();
        share.chain = without_loops(chain_);
        share.engine = engine;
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
    const JournalEntry* last = nullptr;
    Duration rest{};
    for (const JournalEntry& entry : overlapping(log.entries, interval)) {
        if (entry.is_idle()) {
            rest += entry.interval.within(interval).length();
            last = &entry;
        }
    }
    return 2 * rest > interval.length() ? last : nullptr;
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
            add({rule->cause, awaited(), rule->reason}, covered);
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
        add({cause_for_job_of(job.pid), evidence_.threads.find(job.thread)}, busy, engine);
        part.start = std::max(part.start, busy.end);
    }
    explain_rest(part);
}

// No picture can be shown, or handed back, until the process's own jobs have ended.
void Tracer::apply_own_jobs(Interval part, const auto& explain_rest) {
    if (const auto last = last_job_of(evidence_.journal, pid_of(chain_.front()), part)) {
        apply_jobs(last->engine, {part.start, last->time}, explain_rest);
        part.start = last->time;
    }
    explain_rest(part);
}

void Tracer::explain_present_state(Interval part) {
    const Thread& thread = evidence_.threads[chain_.back()];
    if (thread.is_running()) {
        explain_run(part);
    } else if (thread.state != RunState::asleep || thread.exited || dying_since_ == kNever) {
        add_unknown(Doubt::no_record, part);
    } else {
        apply_rules(RunState::asleep, part, [this](Interval rest) { explain_open_sleep(rest); });
    }
}

void Tracer::explain_open_sleep(Interval part) {
    const Thread& thread = evidence_.threads[chain_.back()];
    if (thread.stop != Stop::none) {
        explain_stop(thread.stop, kNoThread, part);
    } else if (thread.waits_for_gpu) {
        explain_gpu_wait(kNoEngine, part);
    } else if (thread.sleeps_uninterruptibly) {
        add({Cause::io, awaited()}, part);
    } else {
        add_unknown(Doubt::never_woken, part);
    }
}

void Tracer::explain(const JournalEntry& entry, Interval part) {
    if (entry.state == RunState::on_cpu) {
        explain_run(part);
    } else if (entry.state == RunState::waiting) {
        apply_rules(entry.state, part, [&](Interval rest) { explain_wait(entry, rest); });
    } else {
        apply_rules(entry.state, part, [&](Interval rest) { explain_sleep(entry, rest); });
    }
}

void Tracer::explain_run(Interval part) {
    blame_.running += part.length();
    apply_rules(RunState::on_cpu, part, [this](Interval rest) {
        add_held(Cause::cpu_bound, chain_.back(), rest);
        BlameShare& share = blame_[{Cause::cpu_bound, chain_.back()}];
        for (const Annotation& sample : ending_in(annotations(AnnotationKind::sample), rest)) {
            share.samples.push_back({sample.stack});
        }
        for (const Annotation& stack :
             ending_in(annotations(AnnotationKind::unwound_stack), rest)) {
            share.unwound.push_back({stack.stack, stack.name});
        }
    });
}

void Tracer::explain_wait(const JournalEntry& entry, Interval part) {
    const auto queue = [&](Interval piece) {
        if (entry.cpu_was_idle) {
            add_unknown(Doubt::idle_cpu, piece);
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

// Whether a major fault ends in the run that follows, and at once.
bool Tracer::leads_to_fault(const JournalEntry& sleep) const {
    const Journal::Log& log = *evidence_.journal.log_of(chain_.back());
    const auto after =
        std::ranges::upper_bound(log.entries, sleep.interval.end, {},
                                 [](const JournalEntry& entry) { return entry.interval.end; });
    const auto run =
        std::ranges::find(after, log.entries.end(), RunState::on_cpu, &JournalEntry::state);
    const Timestamp limit = (run == log.entries.end() ? sleep.interval.end : run->interval.start) +
                            4 * Journal::kFaultWork;
    return !ending_in(annotations(AnnotationKind::major_fault), {sleep.interval.end, limit})
                .empty();
}

void Tracer::explain_sleep(const JournalEntry& entry, Interval part) {
    const ThreadIndex waker = evidence_.threads.find(entry.other);
    const bool by_thread = entry.waker == Waker::thread;
    const bool by_program =
        by_thread && (waker == kNoThread || !evidence_.threads[waker].is_kernel);
    const bool may_be_killed = entry.interval.end > dying_since_;
    if (entry.stop != Stop::none) {
        explain_stop(entry.stop, may_be_killed ? kNoThread : waker, part);
    } else if (entry.waker == Waker::gpu) {
        explain_gpu_wait(entry.engine, part);
    } else if (entry.is_uninterruptible && !by_program && entry.waker != Waker::display) {
        add({Cause::io, awaited(), leads_to_fault(entry) ? Reason::page_faults : Reason::none},
            part);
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

void Tracer::explain_stop(Stop stop, ThreadIndex continued_by, Interval part) {
    add({Cause::stopped, continued_by, stop == Stop::signal ? Reason::signal : Reason::debugger},
        part);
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
        add({cause_for_job_of(use.pid), evidence_.threads.find(use.thread)}, part, use.engine);
    } else {
        add({Cause::gpu_bound}, part);
    }
}
// NOLINTEND(misc-no-recursion)

}  // namespace

Blame follow_path(Evidence evidence, ThreadIndex thread, Interval interval, Timestamp dying_since) {
    Tracer tracer{evidence, dying_since};
    tracer.follow(thread, interval);
    return tracer.take();
}

}  // namespace ringside
