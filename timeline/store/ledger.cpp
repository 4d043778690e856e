#include "timeline/store/ledger.h"

#include "timeline/store/sample_key.h"

namespace ringside {

void Ledger::charge_in_parts(ThreadAccount& thread, Charge charge, Spread spread) {
    const Spread inside = spread.within(window_.bounds());
    if (inside.amount != 0ns) {
        thread.usage[charge] += inside.amount;
        post(thread, {.spread = inside, .charge = charge});
    }
}

void Ledger::charge_engine(ThreadIndex index, EngineIndex engine, const Spread& busy) {
    const Spread inside = busy.within(window_.bounds());
    if (inside.amount != 0ns) {
        ThreadAccount& thread = threads_.account(index);
        thread.engines[engine].busy += inside.amount;
        post(thread, {.spread = inside, .engine = engine});
    }
}

void Ledger::post(ThreadAccount& thread, Span span) {
    // A span is charged when it ends, and the thread may have moved while it lasted.
    if (span.spread.interval.start < thread.joined) {
        Span before = span;
        before.spread = span.spread.within({kTimeZero, thread.joined});
        before.domain = thread.previous_domain;
        add_to_domain(before);
        keep(thread, before);
        if (span.engine == kNoEngine) {
            thread.usage_at_joining[span.charge] += before.spread.amount;
        }
        span.spread = span.spread.within({thread.joined, kNever});
        if (span.spread.amount == 0ns) {
            return;
        }
    }
    span.domain = thread.domain;
    add_to_domain(span);
    keep(thread, span);
}

void Ledger::add_to_domain(const Span& span) {
    if (span.engine != kNoEngine) {
        domains_.engine_history(span.domain, span.engine).add(span.spread);
        return;
    }
    add_to_domain(span.domain, span.charge, span.spread);
}

// Returns what moved. The part that came from the thread's present domain also goes into
// `usage_at_joining`, so that the caller can tell what the spans did not reach.
Usage Ledger::move_spans(ThreadAccount& thread, DomainIndex domain, Timestamp since) {
    Usage moved;
    std::vector<Span> left_behind;
    for (std::uint64_t at = thread.last_span; at != 0 && span_count_ - at < kSpansKept;) {
        Span& span = spans_[(at - 1) % kSpansKept];
        at = span.earlier == 0 ? 0 : at - span.earlier;
        const Spread part = span.spread.within({since, kNever});
        if (part.amount == 0ns) {
            continue;
        }
        if (span.engine == kNoEngine) {
            moved[span.charge] += part.amount;
            thread.usage_at_joining[span.charge] +=
                part.interval.start >= thread.joined ? part.amount : 0ns;
        }
        if (part.amount != span.spread.amount) {
            left_behind.push_back(span);
            left_behind.back().spread = span.spread.within({kTimeZero, since});
        }
        span.spread = part.negated();
        add_to_domain(span);
        span.spread = part;
        span.domain = domain;
        add_to_domain(span);
    }
    for (const Span& span : left_behind) {
        keep(thread, span);
    }
    return moved;
}

// Waits are kept by the domain that held the CPU, and not by its thread. So they follow in
// proportion to the run time that has moved.
void Ledger::hand_over_delays(DomainIndex from, DomainIndex to, Duration moved_run) {
    const Duration left = domains_[from].usage.run_time();
    const Duration moved = std::max(moved_run, 0ns);
    const auto hand_over = [&](Tallies& tallies) {
        const Duration all = tallies.at(delay_by(from)).time;
        if (all == 0ns) {
            return;
        }
        const Duration part =
            left <= 0ns ? all
                        : Duration{share_of(all.count(), moved.count(), (moved + left).count())};
        tallies[delay_by(from)].time -= part;
        tallies[delay_by(to)].time += part;
    };
    for (const DomainIndex index : domains_.indices()) {
        hand_over(domains_[index].tallies);
    }
    for (const ThreadIndex index : threads_.indices()) {
        hand_over(threads_.account(index).tallies);
    }
}

void Ledger::move(ThreadIndex index, DomainIndex domain, Timestamp since) {
    ThreadAccount& thread = threads_.account(index);
    if (thread.domain == domain && since >= thread.joined) {
        return;
    }
    Usage moved = since < window_.now() ? move_spans(thread, domain, since) : Usage{};
    if (since <= thread.joined) {
        Usage unreached = thread.usage;
        unreached -= thread.usage_at_joining;
        domains_[thread.domain].usage -= unreached;
        domains_[domain].usage += unreached;
        moved += unreached;
        domains_[thread.domain].tallies -= thread.tallies;
        domains_[domain].tallies += thread.tallies;
    } else {
        thread.tallies.clear();
        thread.keeps_tallies = true;
        thread.previous_domain = thread.domain;
    }
    const DomainIndex former = thread.domain;
    domains_[former].last_left = window_.now();
    thread.domain = domain;
    if (domains_[domain].kind == DomainKind::vm && former != domain && since <= thread.joined &&
        thread.usage.run_time() > 0ns) {
        hand_over_delays(former, domain, moved.run_time());
        guest_observers_.notify(index);
    }
    thread.joined = since;
    thread.usage_at_joining = thread.usage;
    thread.usage_at_joining -= moved;
}

void Ledger::note_exit(ThreadIndex index) {
    domains_[threads_[index].domain].last_left = window_.now();
}

void Ledger::fold(ThreadIndex index) {
    const Thread& thread = threads_[index];
    domains_[thread.domain].folded_engine_use += thread.engines;
}

void Ledger::pass_domains_to_heirs() {
    const auto heir_of = [this](DomainIndex holder) { return domains_.heir_of(holder); };
    for (Span& span : spans_) {
        span.domain = heir_of(span.domain);
    }
    for (const DomainIndex index : domains_.indices()) {
        domains_[index].tallies.rekey<DomainIndex>(TallyKind::delay, heir_of);
    }
    for (const ThreadIndex index : threads_.indices()) {
        ThreadAccount& thread = threads_.account(index);
        thread.previous_domain = heir_of(thread.previous_domain);
        thread.tallies.rekey<DomainIndex>(TallyKind::delay, heir_of);
    }
}

void Ledger::pass_stacks_to_heirs(const std::function<StackIndex(StackIndex)>& heir_of) {
    for (const DomainIndex index : domains_.indices()) {
        pass_samples_to_heirs(domains_[index].tallies, heir_of);
    }
    for (const ThreadIndex index : threads_.indices()) {
        pass_samples_to_heirs(threads_.account(index).tallies, heir_of);
    }
}

}  // namespace ringside
