// A timeline that hears only stand-ins. No output of its model can hold a name that is hidden,
// because the model has never had it.
#pragma once

#include <memory>

#include "capture/anonymise/stand_ins.h"
#include "timeline/timeline.h"

namespace ringside {

// Puts the stand-ins into the note.
void anonymise(Note& note, StandIns& stand_ins);

[[nodiscard]] AttentionList anonymised(const AttentionList& list, StandIns& stand_ins);
[[nodiscard]] std::vector<Trigger> anonymised(std::vector<Trigger> triggers, StandIns& stand_ins);

class Anonymiser final : public EventSink {
public:
    // The `options` name domains by their true names.
    Anonymiser(const TimelineOptions& options, std::shared_ptr<StandIns> stand_ins);

    [[nodiscard]] Timeline& timeline() { return timeline_; }

    void advance(Timestamp time) override { timeline_.advance(time); }
    void begin_record(Timestamp stamp) override { timeline_.begin_record(stamp); }
    void push(const Switch& event) override;
    void push(const Wakeup& event) override;
    void push(const Interrupt& event) override;
    [[nodiscard]] bool wants_look_ahead() const override { return false; }
    void look_ahead(std::span<const ComingSwitch> /*switches*/) const override {}

private:
    void take(EventPointer event) override;

    std::shared_ptr<StandIns> stand_ins_;
    Timeline timeline_;
};

}  // namespace ringside
