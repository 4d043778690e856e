#include "timeline/sched/journal.h"

#include <ranges>

#include "timeline/events/gpu_drivers.h"

namespace ringside {
namespace {

constexpr std::size_t kLongestList = 1 << 16;  // Of entries or annotations, for one subject.

Waker waker_in(std::string_view interrupt) {
    if (interrupt.empty() || interrupt.contains("timer") || interrupt.contains("TIMER")) {
        return Waker::timer;
    }
    return is_interrupt_of_gpu(interrupt) ? Waker::gpu : Waker::device;
}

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
    Log& log = logs_[threads_.handle_of(index).generation];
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

// A wait on a fence's descriptor has no event. But the job's end comes just before the wake-up.
EngineIndex Journal::engine_that_woke(const Thread& thread, const WakeContext& context) const {
    const Timestamp since =
        std::max(context.interrupt_began.value_or(context.time - 500us), thread.state_since);
    for (const auto& [engine, jobs] : annotations_[AnnotationKind::gpu_job]) {
        if (!jobs.empty() && jobs.back().pid == thread.pid && jobs.back().interval.end >= since) {
            return std::get<EngineIndex>(engine);
        }
    }
    return kNoEngine;
}

void Journal::note_wake(ThreadIndex index, const WakeContext& context) {
    const Thread& thread = threads_[index];
    if (thread.state != RunState::asleep && thread.state_since != kTimeZero) {
        return;
    }
    JournalEntry entry{.interval = {thread.state_since, context.time},
                       .state = RunState::asleep,
                       .is_uninterruptible = thread.sleeps_uninterruptibly};
    const bool by_thread = !context.in_interrupt && context.current != kNoThread;
    if (!by_thread || threads_[context.current].is_kernel || thread.waits_for_gpu) {
        entry.engine = engine_that_woke(thread, context);
    }
    if (entry.engine != kNoEngine || thread.waits_for_gpu) {
        entry.waker = Waker::gpu;
    } else if (by_thread) {
        entry.waker = Waker::thread;
        entry.other = threads_.handle_of(context.current);
    } else if (context.in_interrupt && (context.in_hard_interrupt || !context.interrupt.empty())) {
        // Nameless, a hard interrupt that ends such a sleep is a timer's. A soft one may be any.
        entry.waker = waker_in(context.interrupt);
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
