// How far the figures can be trusted: what was lost, where, and which sources are missing.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "timeline/events/events.h"
#include "timeline/events/health_counters.h"
#include "timeline/store/history.h"
#include "timeline/store/limits.h"
#include "timeline/store/missed_time.h"
#include "timeline/store/time_window.h"

namespace ringside {

inline constexpr auto kAvailabilityNames = names_of<Availability>({"on", "off", "unavailable"});

inline constexpr auto kGapReasonNames =
    names_of<GapReason>({"lost", "paused", "not_recorded", "shed", "offline"});

struct Gap {
    Interval interval;  // Ends at kNever while it lasts.
    CpuId cpu;
    std::optional<ChannelKind> channel;
    GapReason reason;
    bool is_quiet = false;

    [[nodiscard]] bool affects(ChannelKind kind) const { return !channel || channel == kind; }
    // Nothing runs on a CPU that is offline, so nothing is missed there.
    [[nodiscard]] bool hides(ChannelKind kind) const {
        return affects(kind) && reason != GapReason::offline && !is_quiet;
    }
};

// A gap has begun or ended, and Health knows. Parts that follow a channel lose track here.
struct GapEdge {
    Timestamp time;
    CpuId cpu;
    std::optional<ChannelKind> channel;

    [[nodiscard]] bool affects(ChannelKind kind) const { return !channel || channel == kind; }
};

// Whether the user could have a source that is missing.
[[nodiscard]] bool is_mendable(const SourceStatus& source);

// A line for each reason that a source gives, with the sources that share it: "sched, irq: ...".
[[nodiscard]] std::vector<std::string> explain_sources(const std::vector<SourceStatus>& sources);

class Health {
public:
    Health(const TimeWindow& window, LimitsReached& limits, HistoryShape shape)
        : window_(window), limits_(limits), self_history_(shape) {}

    void count(Counter counter, std::int64_t amount = 1) { counters_[counter] += amount; }

    void apply(const Counted& event) {
        if (!event.time || window_.is_within_limits(*event.time)) {
            count(event.counter, event.amount);
        }
    }
    void apply(const SourceStatus& event);
    void apply(const SelfUsage& event);
    void apply(const GapBegan& event);
    void apply(const GapEnded& event);

    // Whether a gap of `kind` is open on the CPU.
    [[nodiscard]] bool is_blind(CpuId cpu, ChannelKind kind) const;

    // Whether records of `kind` went missing on any CPU in that time.
    [[nodiscard]] bool has_missed(ChannelKind kind, Interval interval) const;
    [[nodiscard]] const MissedTime& missed_time() const { return missed_time_; }

    [[nodiscard]] const EnumArray<Counter, std::int64_t>& counters() const { return counters_; }
    [[nodiscard]] const std::vector<SourceStatus>& sources() const { return sources_; }
    [[nodiscard]] const std::optional<SelfUsage>& self_usage() const { return self_usage_; }
    [[nodiscard]] std::optional<Duration> self_cpu() const { return self_cpu_; }
    [[nodiscard]] const History& self_history() const { return self_history_; }

    // Cut to `bounds`, in the order of their starts.
    [[nodiscard]] std::vector<Gap> gaps_within(Interval bounds) const;

private:
    const TimeWindow& window_;
    LimitsReached& limits_;
    EnumArray<Counter, std::int64_t> counters_;
    std::vector<SourceStatus> sources_;
    std::vector<Gap> open_gaps_;
    std::deque<Gap> closed_gaps_;
    MissedTime missed_time_;
    std::optional<SelfUsage> self_usage_;
    std::optional<Duration> self_cpu_;
    History self_history_;
};

}  // namespace ringside
