// Watches for a long frame or a long wait, for those who want to save what was around it.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "timeline/store/domains.h"
#include "timeline/store/threads.h"
#include "timeline/store/time_window.h"

namespace ringside {

struct Trigger {
    std::optional<std::string> domain;  // For one wait of a thread of it. With none, for a frame.
    Duration threshold;
};

struct Alarm {
    Interval event;  // It was raised at the end.
    std::string what;
    std::optional<Interval> frame{};  // That raised it, as far as it had gone.
};

class Triggers {
public:
    Triggers(const TimeWindow& window, std::vector<Trigger> triggers)
        : window_(window), triggers_(std::move(triggers)) {}

    [[nodiscard]] bool empty() const { return triggers_.empty(); }

    // Whether it is long enough for any. It raises none that it raised when it was `told_before`.
    bool note_frame(Interval frame, bool has_ended, Duration told_before) {
        bool is_long = false;
        for (const auto& [domain, threshold] : triggers_) {
            if (domain || frame.length() <= threshold) {
                continue;
            }
            is_long = true;
            if (told_before <= threshold) {
                const std::string length = format_duration(frame.length());
                raise({frame, has_ended ? "a frame of " + length : "a freeze, after " + length,
                       frame});
            }
        }
        return is_long;
    }

    void note_wait(const Domain& waiting, Interval wait) {
        for (const auto& [domain, threshold] : triggers_) {
            if (domain && wait.length() > threshold &&
                (domain->empty() || waiting.is_called(*domain))) {
                raise({wait, fmt::format("a wait of {} in {}", format_duration(wait.length()),
                                         waiting.name)});
            }
        }
    }

    // The first that is later than `time`, among the last few.
    [[nodiscard]] std::optional<Alarm> first_after(Timestamp time) const {
        const auto found = std::ranges::find_if(
            alarms_, [time](const Alarm& alarm) { return alarm.event.end > time; });
        return found == alarms_.end() ? std::nullopt : std::optional{*found};
    }

private:
    void raise(Alarm alarm) {
        constexpr std::size_t kKept = 64;
        if (window_.warm_up() > 0ns && alarm.event.start < window_.bounds().start) {
            return;
        }
        alarms_.push_back(std::move(alarm));
        if (alarms_.size() > kKept) {
            alarms_.pop_front();
        }
    }

    const TimeWindow& window_;
    std::vector<Trigger> triggers_;
    std::deque<Alarm> alarms_;
};

}  // namespace ringside
