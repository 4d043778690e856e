#include "sources/counters/count_splitter.h"

#include <algorithm>

namespace ringside {
namespace {

// The counter's own group reports a running thread more often than this, unless it is off the PMU.
constexpr Duration kLongestSilence = 25ms;
// Less time than this does not show who usually runs on a CPU.
constexpr Duration kLeastEvidence = 10ms;

}  // namespace

ThreadCount sum_of(const CountsByThread& counts) {
    ThreadCount sum;
    for (const auto& [thread, count] : counts) {
        sum += count;
    }
    return sum;
}

void CountSplitter::take(Record record) {
    ByteReader reader{record.body()};
    if (record.type() == PERF_RECORD_SAMPLE) {
        take_sample(reader);
    } else if (record.type() == PERF_RECORD_LOST) {
        is_in_gap_ = true;
        unpaired_.reset();
    } else if (record.type() == PERF_RECORD_EXIT) {
        const auto pid = reader.read<Pid>();
        reader.take(sizeof(Pid));
        exiting_ = {pid, reader.read<Tid>()};
    }
}

void CountSplitter::take_sample(ByteReader reader) {
    const auto pid = reader.read<Pid>();
    const auto tid = reader.read<Tid>();
    // A thread has lost its id by the time of its last switch.
    Sample sample{.thread = tid == kNoTid ? exiting_ : ThreadId{pid, tid},
                  .time = reader.read<Timestamp>(),
                  .group = reader.read<GroupReading>()};
    if (!charged_until_) {
        last_reading_.time = sample.time - sample.group.enabled;
        charged_until_ = last_reading_.time;
    }
    if (sample.group.members == GroupReading::kTrackingMembers) {
        take_tracking(sample);
    } else {
        sample.value = reader.read<std::int64_t>();
        take_reading(sample);
    }
}

void CountSplitter::take_reading(const Sample& sample) {
    const Sample before = std::exchange(last_reading_, sample);
    const bool is_switch = sample.group.switches != before.group.switches;
    if (is_switch && pair_up({.leaving = sample.thread, .is_from_tracking = false})) {
        --missed_switches_;
    }
    const Duration pause = std::max(sample.group.paused() - before.group.paused(), 0ns);
    if (!is_tracked_ && pause >= kShortestPause) {
        is_in_gap_ = true;
    }
    charge_time(sample);
    if (!spans_gap_ && missed_switches_ <= 0) {
        counts_[sample.thread] += {.value = std::max<std::int64_t>(sample.value - before.value, 0),
                                   .counted = std::max(sample.time - before.time - pause, 0ns)};
    }
    spans_gap_ = false;
    missed_switches_ = 0;
}

void CountSplitter::take_tracking(const Sample& sample) {
    const bool is_switch = sample.group.switches != tracked_switches_;
    tracked_switches_ = sample.group.switches;
    if (!is_tracked_) {
        is_tracked_ = true;
        is_in_gap_ = true;
    }
    if (!is_switch) {
        if (is_in_gap_ || sample.time - charged_until_.value_or(sample.time) >= kLongestSilence) {
            charge_time(sample);
        }
    } else if (!pair_up({.leaving = sample.thread, .is_from_tracking = true})) {
        ++missed_switches_;
        charge_time(sample);
    }
}

// Both groups report a switch, in either order. Returns whether this is the second report.
bool CountSplitter::pair_up(Switch next) {
    if (unpaired_ == Switch{next.leaving, !next.is_from_tracking}) {
        unpaired_.reset();
        return true;
    }
    unpaired_ = next;
    return false;
}

void CountSplitter::charge_time(const Sample& sample) {
    const Duration elapsed = std::max(sample.time - charged_until_.value_or(sample.time), 0ns);
    charged_until_ = sample.time;
    if (is_in_gap_) {
        unowned_ += elapsed;
        spans_gap_ = true;
        is_in_gap_ = false;
    } else {
        counts_[sample.thread].enabled += elapsed;
    }
}

// Assumes that the threads used the CPU in the gaps as they did around them.
void CountSplitter::share_out_unowned() {
    const Duration owned = sum_of(counts_).enabled;
    if (owned < kLeastEvidence) {
        return;
    }
    for (auto& [thread, count] : counts_) {
        count.enabled += Duration{share_of(unowned_.count(), count.enabled.count(), owned.count())};
    }
    unowned_ = 0ns;
}

CountsByThread CountSplitter::take_counts() {
    share_out_unowned();
    std::erase_if(counts_, [](const auto& entry) { return entry.first.second == kIdleTid; });
    return std::exchange(counts_, {});
}

}  // namespace ringside
