// The probes of all steps, opened on one thread or on all CPUs, and the calls in their rings.
#pragma once

#include <poll.h>

#include <memory>
#include <unordered_map>

#include "perf/rings/channel.h"
#include "perf/rings/ring_merger.h"
#include "sources/steps/call_pairer.h"

namespace ringside {

struct StepProbes {
    std::vector<LocatedStep> steps;
    Duration threshold;
};

// Hits that were lost from a time on.
struct StepLoss {
    Timestamp since = kNever;
    std::uint64_t hits = 0;

    [[nodiscard]] bool has_happened() const { return since != kNever || hits > 0; }
};

class StepRings final : private MergedStream {
public:
    // They are enabled at once.
    static Result<std::unique_ptr<StepRings>> open(const StepProbes& probes,
                                                   const ChannelTargets& targets,
                                                   std::size_t ring_bytes, Rights& rights);

    // Adds the calls that have ended by `horizon`, and any loss.
    void drain(Timestamp horizon, Notes& notes, StepLoss& loss);

    void list_descriptors(std::vector<pollfd>& watched);
    // Whether its one thread has exited.
    [[nodiscard]] bool has_hung_up();
    [[nodiscard]] bool was_shrunk() const { return channel_.was_shrunk(); }
    [[nodiscard]] CallPairer& calls() { return calls_; }

private:
    struct Probe {
        std::size_t step;
        StepEdge edge;
    };

    StepRings(Channel channel, const StepProbes& probes);

    void take(Bytes records) override;
    void take_sample(Record sample);
    void loss_began(RingName ring, Timestamp time) override;
    void loss_ended(RingName ring, Timestamp time, std::uint64_t count) override;
    [[nodiscard]] std::uint64_t count_new_losses();

    Channel channel_;
    RecordLayout layout_ = channel_.layout();
    std::unordered_map<std::uint64_t, Probe> probes_;  // By their events' ids.
    RingMerger merger_{*this};
    CallPairer calls_;
    Timestamp losing_since_ = kNever;  // In this drain.
    Timestamp blind_until_ = kTimeZero;
    std::uint64_t reported_lost_ = 0;  // By the kernel's records.
    std::uint64_t told_lost_ = 0;
    bool has_new_report_ = false;
};

}  // namespace ringside
