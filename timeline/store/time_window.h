// The stretch of time that is measured. Events outside it change state but are charged to no one.
#pragma once

#include <optional>

#include "base/time.h"
#include "timeline/events/events.h"

namespace ringside {

class TimeWindow {
public:
    // `limits` is what the user asked for; the window is the part of it that has data, and lasts
    // no longer than `longest`. With no `warm_up`, the stream's own holds.
    explicit TimeWindow(Interval limits, std::optional<Duration> longest = {},
                        std::optional<Duration> warm_up = {})
        : limits_(limits), longest_(longest), warm_up_(warm_up), bounds_{kNever, limits.end} {}

    // Only the first call counts.
    void apply(const WindowOpened& event) {
        if (!is_open()) {
            warm_up_ = warm_up_.value_or(event.warm_up);
            if (warm_up() > 0ns) {
                limits_.start =
                    std::max(limits_.start, event.time + std::min(warm_up(), kNever - event.time));
            }
            bounds_.start = std::max(event.time, limits_.start);
            bounds_.end = longest_ ? std::min(bounds_.end, bounds_.start + *longest_) : bounds_.end;
            first_event_ = event.time;
            advance(event.time);
        }
    }

    void apply(const WindowEnded& event) {
        apply(WindowClosed{event.time});
        limits_.end = std::min(limits_.end, event.time);
    }

    void apply(const WindowClosed& event) {
        advance(event.time);
        bounds_.end = std::min(bounds_.end, event.time);
    }

    // Everything up to `time` has been seen.
    void advance(Timestamp time) { now_ = std::max(now_, time); }

    [[nodiscard]] bool is_open() const { return first_event_.has_value(); }
    // Where the window would start with no limits.
    [[nodiscard]] std::optional<Timestamp> first_event() const { return first_event_; }
    // How much after that is left out.
    [[nodiscard]] Duration warm_up() const { return warm_up_.value_or(0ns); }
    [[nodiscard]] Timestamp now() const { return now_; }

    // Both ends count, so that the first and the last event of a file are inside its window.
    [[nodiscard]] bool contains(Timestamp time) const {
        return time >= bounds_.start && time <= bounds_.end;
    }

    [[nodiscard]] bool encloses(Interval interval) const {
        return interval.start >= bounds_.start && interval.end < bounds_.end;
    }

    [[nodiscard]] bool is_within_limits(Timestamp time) const {
        return time >= limits_.start && time <= limits_.end;
    }

    // What charges are cut to. Its end can lie in the future.
    [[nodiscard]] Interval bounds() const { return bounds_; }

    // The part that has passed.
    [[nodiscard]] Interval elapsed() const {
        const Timestamp end = std::min(now_, bounds_.end);
        return {std::min(bounds_.start, end), end};
    }

private:
    Interval limits_;
    std::optional<Duration> longest_;
    std::optional<Duration> warm_up_;
    Interval bounds_;
    std::optional<Timestamp> first_event_;
    Timestamp now_ = kTimeZero;
};

}  // namespace ringside
