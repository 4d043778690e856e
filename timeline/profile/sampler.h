// Counts each sample for its event, its mode and its thread and, in an active domain, for its
// stack.
#pragma once

#include "base/observers.h"
#include "timeline/owners/census.h"
#include "timeline/profile/profile.h"
#include "timeline/profile/sampled_event.h"
#include "timeline/sched/journal.h"
#include "timeline/store/sample_key.h"

namespace ringside {

using SampleObservers = Observers<ThreadIndex, const Sample&, SampleKey>;

class Sampler {
public:
    struct Parts {
        const TimeWindow& window;
        const Coverage& coverage;
        const ThreadTable& threads;
        DomainTable& domains;
        Ledger& ledger;
        Census& census;
        Journal& journal;
        Profile& profile;
    };

    explicit Sampler(Parts parts) : parts_(parts) {}

    void apply(const ProfileNamed& event);
    void apply(const Sample& event);
    void apply(const StackUnwound& event);
    void apply(const SleepSampled& event);

    // By ProfileIndex.
    [[nodiscard]] const std::vector<SampledEvent>& events() const { return events_; }
    [[nodiscard]] SampleObservers& observers() { return observers_; }

private:
    SampledEvent& event_of(ProfileIndex profile);
    void count_for_thread(ThreadIndex index, const Sample& sample);
    ThreadIndex profiled_thread(Task task, Timestamp time);
    StackIndex add_stack(ThreadIndex index, const Sample& sample);
    void count_without_thread(const Sample& sample);
    [[nodiscard]] bool is_active(DomainIndex domain) const;

    Parts parts_;
    std::vector<SampledEvent> events_;
    SampleObservers observers_;
};

}  // namespace ringside
