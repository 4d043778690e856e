// Pins the past of each event as soon as a trigger has caught it, until it is time to save it.
#pragma once

#include <deque>

#include "capture/capture.h"
#include "capture/sinks/recent_records.h"

namespace ringside {

class TriggerCatcher {
public:
    struct Catch {
        Alarm alarm;
        Interval wanted;
        std::shared_ptr<const Stretch> records;
    };

    void set_rules(const TriggerRules& rules) { rules_ = rules; }
    [[nodiscard]] const TriggerRules& rules() const { return rules_; }

    // After each drain, and before the history is trimmed.
    void review(const Model& model, RecentRecords& history);
    // The oldest, once its time has come.
    [[nodiscard]] std::optional<Catch> take(const Model& model, bool is_last);

private:
    TriggerRules rules_;
    std::deque<Catch> waiting_;
    Timestamp deaf_until_ = kTimeZero;
    int caught_ = 0;
};

}  // namespace ringside
