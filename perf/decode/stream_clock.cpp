#include "perf/decode/stream_clock.h"

namespace ringside {

void StreamClock::add_cpu(CpuId cpu) {
    sink_.push(WindowOpened{now_});  // Only the first counts.
    if (!is_valid(cpu)) {
        return;
    }
    const auto position = static_cast<std::size_t>(number(cpu));
    if (position >= last_seen_.size()) {
        last_seen_.resize(position + 1, kNever);
    }
    last_seen_[position] = now_;
    sink_.push(CpuListed{cpu});
    if (overwrites_) {
        sink_.push(GapBegan{.time = kTimeZero,
                            .cpu = cpu,
                            .reason = GapReason::not_recorded,
                            .is_quiet = !has_overrun_});
        sink_.push(GapEnded{now_, cpu});
    }
}

void StreamClock::report_loss(CpuId cpu, Timestamp end, std::uint64_t count) {
    const auto position = static_cast<std::size_t>(number(cpu));
    const bool was_seen = position < last_seen_.size() && last_seen_[position] != kNever;
    if (has_notes_ || (overwrites_ && !was_seen)) {
        report_overrun();
        return;
    }
    const Timestamp unseen_since = is_valid(cpu) ? kTimeZero : now_;
    sink_.push(GapBegan{was_seen ? last_seen_[position] : unseen_since, cpu});
    advance(end == kNever ? now_ : end);
    note_cpu(cpu);
    sink_.push(GapEnded{now_, cpu, std::nullopt, count});
}

void StreamClock::report_cut() {
    for (std::size_t cpu = 0; cpu < last_seen_.size(); ++cpu) {
        sink_.push(GapBegan{last_seen_[cpu], static_cast<CpuId>(cpu), std::nullopt,
                            GapReason::not_recorded});
    }
}

}  // namespace ringside
