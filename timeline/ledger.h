// Charges time to threads and to their domains, and corrects the domains when it turns out that a
// thread belonged elsewhere. For that it keeps the exact spans of the recent past.
#pragma once

#include <cstdint>
#include <vector>

#include "timeline/domains.h"
#include "timeline/threads.h"
#include "timeline/time_window.h"

namespace ringside {

class Ledger {
public:
    static constexpr std::size_t kSpansKept = std::size_t{1} << 16;

    Ledger(const TimeWindow& window, ThreadTable& threads, DomainTable& domains)
        : window_(window), threads_(threads), domains_(domains) {}

    // Both cut what they are given to the window.
    void charge(ThreadIndex index, Charge charge, const Spread& spread);
    void charge_engine(ThreadIndex index, EngineIndex engine, const Spread& busy);

    // The caller has cut it to the window. It moves only with all that the thread has done since
    // it last moved.
    void tally(ThreadIndex index, TallyKey key, Tally amount);

    // The thread has belonged to `domain` since `since`. What it was charged after that moves as
    // far back as the exact spans reach. If `since` is not later than its previous move, the
    // totals since that move are right even beyond them.
    void move(ThreadIndex index, DomainIndex domain, Timestamp since);

private:
    struct Span {
        Spread spread;
        std::uint32_t earlier = 0;  // How many spans back the thread's previous one is, or 0.
        DomainIndex domain = kOtherDomain;
        EngineIndex engine = kNoEngine;  // If set, the span is GPU time and has no charge.
        Charge charge = Charge::task;
    };

    void post(Thread& thread, Span span);
    void keep(Thread& thread, Span span);
    void add_to_domain(const Span& span);
    Usage move_spans(Thread& thread, DomainIndex domain, Timestamp since);

    const TimeWindow& window_;
    ThreadTable& threads_;
    DomainTable& domains_;
    std::vector<Span> spans_;       // A ring. Span number n is at (n - 1) % kSpansKept.
    std::uint64_t span_count_ = 0;  // Also the number of the newest.
};

}  // namespace ringside
