// Charges time to threads and to their domains, and corrects the domains when it turns out that a
// thread belonged elsewhere. For that it keeps the exact spans of the recent past.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/observers.h"
#include "timeline/store/domains.h"
#include "timeline/store/threads.h"
#include "timeline/store/time_window.h"

namespace ringside {

class Ledger {
public:
    static constexpr std::size_t kSpansKept = std::size_t{1} << 16;

    Ledger(const TimeWindow& window, ThreadTable& threads, DomainTable& domains, HistoryShape shape)
        : window_(window), threads_(threads), domains_(domains), keeps_history_(shape.levels > 0) {}

    // Both cut what they are given to the window.
    [[gnu::always_inline]] void charge(ThreadIndex index, Charge charge, const Spread& spread) {
        ThreadAccount& thread = threads_.account(index);
        if (!window_.encloses(spread.interval) || spread.interval.start < thread.joined)
            [[unlikely]] {
            charge_in_parts(thread, charge, spread);
        } else if (spread.amount != 0ns) {
            thread.usage[charge] += spread.amount;
            add_to_domain(thread.domain, charge, spread);
            keep(thread, spread, thread.domain, charge, kNoEngine);
        }
    }
    void charge_engine(ThreadIndex index, EngineIndex engine, const Spread& busy);

    // The caller has cut it to the window. It moves only with all that the thread has done since
    // it last moved.
    [[gnu::always_inline]] void tally(ThreadIndex index, TallyKey key, Tally amount) {
        ThreadAccount& thread = threads_.account(index);
        domains_[thread.domain].tallies[key] += amount;
        if (thread.keeps_tallies && !threads_[index].exited) {
            keep_tally(thread, key, amount);
        }
    }

    // The same for the histogram of waits.
    [[gnu::always_inline]] void count_wait(ThreadIndex index, Duration length) {
        ThreadAccount& thread = threads_.account(index);
        const std::size_t bucket = bucket_for_wait(length);
        ++domains_[thread.domain].tallies.waits()[bucket];
        if (thread.keeps_tallies && !threads_[index].exited) {
            ++thread.tallies.waits()[bucket];
        }
    }

    [[gnu::always_inline]] void count_switches(ThreadIndex index, Timestamp time,
                                               std::int64_t count = 1) {
        threads_.account(index).switches += window_.contains(time) ? count : 0;
    }
    [[gnu::always_inline]] void note_cpu(ThreadIndex index, CpuId cpu) {
        if (ThreadAccount& thread = threads_.account(index); thread.last_cpu != cpu) {
            thread.last_cpu = cpu;
            thread.cpus_run_on.add(cpu);
            thread.run_elsewhere = thread.usage.run_time();
        }
    }

    void count_sample(ThreadIndex index) { ++threads_.account(index).samples; }
    void count_jobs(ThreadIndex index, EngineIndex engine, const EngineUse& counts) {
        threads_.account(index).engines[engine] += counts;
    }

    // The thread has belonged to `domain` since `since`. What it was charged after that moves as
    // far back as the exact spans reach. If `since` is not later than its previous move, the
    // totals since that move are right even beyond them.
    void move(ThreadIndex index, DomainIndex domain, Timestamp since);

    // A thread has turned out to have been a virtual machine's all along.
    [[nodiscard]] Observers<ThreadIndex>& guest_observers() { return guest_observers_; }

    // The thread will not turn out to have been another domain's.
    void drop_tallies(ThreadIndex index) { threads_.account(index).tallies.clear(); }
    void note_exit(ThreadIndex index);

    // Before a thread is removed: its domain takes over what only the thread had kept.
    void fold(ThreadIndex index);

    // After a sweep: what was charged to a domain or a stack that has gone is its heir's.
    void pass_domains_to_heirs();
    void pass_stacks_to_heirs(const std::function<StackIndex(StackIndex)>& heir_of);

private:
    struct Span {
        Spread spread;
        std::uint32_t earlier = 0;  // How many spans back the thread's previous one is, or 0.
        DomainIndex domain = kOtherDomain;
        EngineIndex engine = kNoEngine;  // If set, the span is GPU time and has no charge.
        Charge charge = Charge::task;
    };

    void post(ThreadAccount& thread, Span span);
    void charge_in_parts(ThreadAccount& thread, Charge charge, Spread spread);

    // A thread that has done this much is taken to be where it belongs.
    [[gnu::always_inline]] static void keep_tally(ThreadAccount& thread, TallyKey key,
                                                  Tally amount) {
        constexpr std::size_t kMostForAThread = 96;
        if (thread.tallies.size() >= kMostForAThread) [[unlikely]] {
            thread.keeps_tallies = false;
            thread.tallies.clear();
        } else {
            thread.tallies[key] += amount;
        }
    }

    void add_to_domain(const Span& span);

    [[gnu::always_inline]] void add_to_domain(DomainIndex index, Charge charge,
                                              const Spread& spread) {
        Domain& domain = domains_[index];
        domain.usage[charge] += spread.amount;
        if (const auto kept = keeps_history_ ? kept_as(charge) : std::nullopt) {
            domain.history[*kept].add(spread);
        }
    }

    void keep(ThreadAccount& thread, const Span& span) {
        keep(thread, span.spread, span.domain, span.charge, span.engine);
    }

    [[gnu::always_inline]] void keep(ThreadAccount& thread, const Spread& spread,
                                     DomainIndex domain, Charge charge, EngineIndex engine) {
        Span& span = spans_[span_count_ % kSpansKept];
        const std::uint64_t distance = ++span_count_ - thread.last_span;
        span.earlier = thread.last_span != 0 && distance < kSpansKept
                           ? static_cast<std::uint32_t>(distance)
                           : 0;
        span.spread.interval.start = spread.interval.start;
        span.spread.interval.end = spread.interval.end;
        span.spread.amount = spread.amount;
        span.domain = domain;
        span.engine = engine;
        span.charge = charge;
        thread.last_span = span_count_;
    }

    Usage move_spans(ThreadAccount& thread, DomainIndex domain, Timestamp since);
    void hand_over_delays(DomainIndex from, DomainIndex to, Duration moved_run);

    const TimeWindow& window_;
    ThreadTable& threads_;
    DomainTable& domains_;
    bool keeps_history_;
    std::vector<Span> spans_{kSpansKept};  // A ring. Span number n is at (n - 1) % kSpansKept.
    std::uint64_t span_count_ = 0;         // Also the number of the newest.
    Observers<ThreadIndex> guest_observers_;
};

}  // namespace ringside
