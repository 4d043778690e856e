#include "timeline/sched/journal.h"

#include <ranges>

namespace ringside {
namespace {

constexpr std::size_t kLongestList = 1 << 16;  // Of entries or annotations, for one subject.
// From a fence's signal to the wake-up of the last of its waiters.
constexpr Duration kTimeToWake = 100us;

}  // namespace

void Journal::keep_from(JournalReader reader, Timestamp time) {
    needed_from_[reader] = time;
    const Timestamp needed = std::ranges::min(needed_from_.values);
    is_on_ = needed != kNever;
    forget_before(needed);
}

void Journal::forget_before(Timestamp time) {
    const auto drop_old = [time](auto& list) {
        while (!list.empty() && list.front().interval.end < time) {
            list.pop_front();
        }
    };
    entry_count_ = 0;
    for (auto& [thread, log] : logs_) {
        drop_old(log.entries);
        entry_count_ += log.entries.size();
    }
    std::erase_if(logs_, [time](const auto& entry) {
        return entry.second.entries.empty() && entry.second.cut_until < time;
    });
    for (auto& lists : annotations_.values) {
        for (auto& [subject, list] : lists) {
            drop_old(list);
        }
        std::erase_if(lists, [](const auto& entry) { return entry.second.empty(); });
    }
}

const Journal::Log* Journal::log_of(ThreadIndex index) const {
    const auto found = logs_.find(threads_.handle_of(index).generation);
    return found == logs_.end() ? nullptr : &found->second;
}

void Journal::cut_to(Log& log, std::size_t length) {
    if (log.entries.size() <= length) {
        return;
    }
    const auto first_kept = log.entries.end() - static_cast<std::ptrdiff_t>(length);
    log.cut_until = std::prev(first_kept)->interval.end;
    entry_count_ -= log.entries.size() - length;
    log.entries.erase(log.entries.begin(), first_kept);
}

// The longest logs give way, so that threads that switch all the time lose only their own past.
void Journal::make_room() {
    const std::size_t wanted = kLimits[Limit::journal].size * 3 / 4;
    for (std::size_t length = kLongestList / 2; entry_count_ > wanted; length /= 2) {
        for (auto& [thread, log] : logs_) {
            cut_to(log, length);
        }
    }
}

void Journal::append(ThreadIndex index, const JournalEntry& entry) {
    const ThreadHandle thread = threads_.handle_of(index);
    Log& log = logs_[thread.generation];
    log.thread = thread;
    log.entries.push_back(entry);
    ++entry_count_;
    cut_to(log, kLongestList);
    if (entry_count_ > kLimits[Limit::journal].size) {
        make_room();
    }
}

void Journal::note_state(ThreadIndex index, Timestamp end) {
    constexpr Duration kWorthNaming = 100us;
    const Thread& thread = threads_[index];
    const Interval interval{thread.state_since, end};
    if (interval.empty() || thread.state == RunState::unknown) {
        return;
    }
    JournalEntry entry{
        .interval = interval,
        .state = thread.state == RunState::running_own ? RunState::on_cpu : thread.state,
        .cpu = thread.cpu};
    if (thread.state != RunState::waiting || interval.length() < kWorthNaming) {
        append(index, entry);
        return;
    }
    pieces_.clear();
    occupancy_.for_each_stay(thread.cpu, interval, false,
                             [&](ThreadIndex other, DomainIndex holder, Interval part) {
                                 entry.interval = part;
                                 entry.other = threads_.handle_of(other);
                                 entry.cpu_was_idle = holder == kIdleHolder;
                                 pieces_.push_back(entry);
                             });
    for (const JournalEntry& piece : std::views::reverse(pieces_)) {
        append(index, piece);
    }
}

Waker Journal::waker_of(const WakeContext& context) const {
    const bool by_thread = !context.in_interrupt && context.current != kNoThread;
    if (by_thread && !threads_[context.current].is_kernel) {
        return Waker::thread;
    }
    // Syncobjs and fences' descriptors have no events of their own, but the signal has.
    const auto signal = last_signals_.find(context.cpu);
    if (signal != last_signals_.end() && context.time - signal->second.time < kTimeToWake &&
        signal->second.time >= context.interrupt_began.value_or(kTimeZero)) {
        return signal->second.by_display ? Waker::display : Waker::gpu;
    }
    if (by_thread) {
        return Waker::thread;
    }
    return context.in_interrupt ? waker_in(context) : Waker::unknown;
}

// A job's end comes just before the wake-up. Unless that is known to be a GPU's, only a job of the
// sleeper's own process is evidence enough.
EngineIndex Journal::engine_that_woke(const Thread& thread, const WakeContext& context,
                                      bool is_by_gpu) const {
    const Timestamp since =
        std::max(context.interrupt_began.value_or(context.time - 500us), thread.state_since);
    EngineIndex found = kNoEngine;
    for (const auto& [engine, jobs] : annotations_[AnnotationKind::gpu_job]) {
        if (jobs.empty() || jobs.back().interval.end < since) {
            continue;
        }
        if (jobs.back().pid == thread.pid) {
            return std::get<EngineIndex>(engine);
        }
        found = is_by_gpu ? std::get<EngineIndex>(engine) : kNoEngine;
    }
    return found;
}

void Journal::note_wake(ThreadIndex index, const WakeContext& context) {
    const Thread& thread = threads_[index];
    if (thread.state != RunState::asleep && thread.state_since != kTimeZero) {
        return;
    }
    JournalEntry entry{.interval = {thread.state_since, context.time},
                       .state = RunState::asleep,
                       .waker = thread.waits_for_gpu ? Waker::gpu : waker_of(context),
                       .is_uninterruptible = thread.sleeps_uninterruptibly,
                       .stop = thread.stop};
    const bool by_program = entry.waker == Waker::thread && !threads_[context.current].is_kernel;
    if (!by_program && entry.waker != Waker::display) {
        entry.engine = engine_that_woke(thread, context, entry.waker == Waker::gpu);
        entry.waker = entry.engine == kNoEngine ? entry.waker : Waker::gpu;
    }
    if (entry.waker == Waker::thread) {
        entry.other = threads_.handle_of(context.current);
    }
    append(index, entry);
}

void Journal::annotate(AnnotationKind kind, const Subject& subject, const Annotation& annotation) {
    if (!is_on_) {
        return;
    }
    Annotations& list = annotations_[kind][subject];
    // One can be told late, as a GPU job is that overtook others.
    list.insert(
        std::ranges::upper_bound(list, annotation.interval.end, {},
                                 [](const Annotation& other) { return other.interval.end; }),
        annotation);
    if (list.size() > kLongestList) {
        list.pop_front();
    }
}

void Journal::apply(const MajorFault& event) {
    if (const ThreadIndex index = threads_.find(event.task.tid); index != kNoThread) {
        annotate(AnnotationKind::major_fault, threads_.handle_of(index),
                 {{event.time - kFaultWork, event.time}});
    }
}

void Journal::apply(const Signalled& event) {
    if (is_on_) {
        last_signals_.insert_or_assign(event.cpu, event);
    }
}

void Journal::apply(const StealReading& event) {
    if (event.stolen > 0ns) {
        annotate(AnnotationKind::steal, event.cpu,
                 {.interval = event.interval, .busy = event.stolen});
    }
}

Duration Journal::longest_run_in(Pid pid, Interval interval) const {
    Duration longest{};
    for (const auto& [generation, log] : logs_) {
        if (!threads_.contains(log.thread) || threads_[log.thread.index].pid != pid) {
            continue;
        }
        const Thread& thread = threads_[log.thread.index];
        Duration run =
            thread.is_running() ? interval.within({thread.state_since, kNever}).length() : 0ns;
        for (const JournalEntry& entry : overlapping(log.entries, interval)) {
            run += entry.state == RunState::on_cpu ? entry.interval.within(interval).length() : 0ns;
        }
        longest = std::max(longest, run);
    }
    return longest;
}

const Journal::Annotations& Journal::annotations(AnnotationKind kind,
                                                 const Subject& subject) const {
    static const Annotations kNone;
    const auto found = annotations_[kind].find(subject);
    return found == annotations_[kind].end() ? kNone : found->second;
}

void Journal::list_stacks(IndexSet<StackIndex>& stacks) const {
    for (const auto& lists : annotations_.values) {
        for (const auto& [subject, list] : lists) {
            for (const Annotation& annotation : list) {
                if (annotation.stack != kNoStack) {
                    stacks.insert(annotation.stack);
                }
            }
        }
    }
}

}  // namespace ringside
