#include "capture/anonymise/anonymiser.h"

#include "capture/anonymise/event_texts.h"

namespace ringside {
namespace {

template <class Event>
Event with_stand_ins(Event event, StandIns& stand_ins) {
    for_each_text(event, [&](TextKind kind, auto& text) {
        if (kind != TextKind::hardware) {
            text = stand_ins.of(kind, text);
        }
    });
    return event;
}

TimelineOptions naming_stand_ins(TimelineOptions options, StandIns& stand_ins) {
    options.attention = anonymised(options.attention, stand_ins);
    options.triggers = anonymised(options.triggers, stand_ins);
    return options;
}

}  // namespace

void anonymise(Note& note, StandIns& stand_ins) {
    std::visit([&](auto& event) { event = with_stand_ins(event, stand_ins); }, note);
}

AttentionList anonymised(const AttentionList& list, StandIns& stand_ins) {
    AttentionList result;
    for (const auto& [word, attention] : list) {
        result.emplace(stand_ins.of_typed_domain(word), attention);
    }
    return result;
}

std::vector<Trigger> anonymised(std::vector<Trigger> triggers, StandIns& stand_ins) {
    for (Trigger& trigger : triggers) {
        if (trigger.domain) {
            trigger.domain = stand_ins.of_typed_domain(*trigger.domain);
        }
    }
    return triggers;
}

Anonymiser::Anonymiser(const TimelineOptions& options, std::shared_ptr<StandIns> stand_ins)
    : stand_ins_(std::move(stand_ins)), timeline_(naming_stand_ins(options, *stand_ins_)) {}

void Anonymiser::push(const Switch& event) {
    timeline_.push(with_stand_ins(event, *stand_ins_));
}

void Anonymiser::push(const Wakeup& event) {
    timeline_.push(with_stand_ins(event, *stand_ins_));
}

void Anonymiser::push(const Interrupt& event) {
    timeline_.push(with_stand_ins(event, *stand_ins_));
}

void Anonymiser::take(EventPointer event) {
    std::visit(
        [this](const auto* pointed) { timeline_.push(with_stand_ins(*pointed, *stand_ins_)); },
        event);
}

}  // namespace ringside
