#include "capture/sinks/trigger_catcher.h"

#include "timeline/model.h"

namespace ringside {

void TriggerCatcher::review(const Model& model, RecentRecords& history) {
    while (caught_ < rules_.max_dumps) {
        const std::optional<Alarm> alarm = model.triggers.first_after(deaf_until_);
        if (!alarm) {
            return;
        }
        const Interval wanted{alarm->event.start - rules_.before, alarm->event.end + rules_.after};
        waiting_.push_back({*alarm, wanted, history.pin(wanted.start)});
        deaf_until_ = alarm->event.end + std::max(rules_.cooldown, rules_.after);
        ++caught_;
    }
}

std::optional<TriggerCatcher::Catch> TriggerCatcher::take(const Model& model, bool is_last) {
    constexpr Duration kLongestWaitForVerdict = 3s;
    if (waiting_.empty()) {
        return std::nullopt;
    }
    Catch oldest = waiting_.front();
    const Timestamp now = model.window.now();
    // The picture can explain a frame only once that has been judged.
    const bool can_explain = !oldest.alarm.frame ||
                             (model.frames.has_judged(*oldest.alarm.frame) &&
                              model.steps.has_judged(*oldest.alarm.frame)) ||
                             now >= oldest.alarm.event.end + kLongestWaitForVerdict;
    if (!is_last && (now < oldest.wanted.end || !can_explain)) {
        return std::nullopt;
    }
    waiting_.pop_front();
    oldest.wanted.end = std::min(oldest.wanted.end, now);
    return oldest;
}

}  // namespace ringside
