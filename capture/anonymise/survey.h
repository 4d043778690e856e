// The first of the two readings of a file that is anonymised. It finds out which texts are the
// workload's, which may become clear only long after they first occur.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "capture/anonymise/stand_ins.h"
#include "timeline/events/event_sink.h"
#include "timeline/model.h"

namespace ringside {

// It must get each event just before the model does.
class Survey final : public EventSink {
public:
    // In a file with no workload, the domains that are active in `attention` stand for it.
    explicit Survey(AttentionList attention) : attention_(std::move(attention)) {}

    // Call it before the first event.
    void watch(const Model& model) { model_ = &model; }
    [[nodiscard]] std::shared_ptr<StandIns> finish();

    void advance(Timestamp /*time*/) override {}
    void begin_record(Timestamp /*stamp*/) override {}
    void push(const Switch& event) override;
    void push(const Wakeup& event) override;
    void push(const Interrupt& /*event*/) override {}
    [[nodiscard]] bool wants_look_ahead() const override { return false; }
    void look_ahead(std::span<const ComingSwitch> /*switches*/) const override {}

private:
    void take(EventPointer event) override;

    [[nodiscard]] const Thread* find_thread(Tid tid) const;
    [[nodiscard]] bool is_chosen(const Domain& domain) const;
    [[nodiscard]] bool is_inside(const Thread& thread) const;
    [[nodiscard]] bool is_inside(Tid tid) const;
    [[nodiscard]] bool is_inside(const CodeId& code) const;

    void before_naming(Tid tid, std::string_view name);
    void review(Tid tid);
    void review(const Thread& thread, bool is_at_exec);
    void keep_names_of(const Domain& domain);
    void keep_if(bool stays, TextKind kind, std::string_view text);

    void note(const auto& /*event*/) {}
    void note(const Fork& event);
    void note(const Rename& event);
    void note(const ThreadSeen& event) { before_naming(event.task.tid, event.name); }
    void note(const ThreadExit& event) { review(event.task.tid); }
    void note(const CodeMapped& event);
    void note(const Symbol& event);
    void note(const Mark& event);
    void note(const ZoneEnded& event);
    void note(const StepsEnded& event);
    void note(const ValuePlotted& event);
    void note(const StackUnwound& event);
    void note(const SleepSampled& event);

    AttentionList attention_;
    const Model* model_ = nullptr;
    std::shared_ptr<StandIns> stand_ins_ = std::make_shared<StandIns>();
    std::unordered_map<Tid, std::string> inherited_;  // Names that threads have from their parents.
    std::unordered_map<Tid, bool> was_inside_;        // For what is told after a thread's end.
    std::unordered_set<std::string> borne_;           // The names that any thread has had.
};

}  // namespace ringside
