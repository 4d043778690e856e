// Pairs each end of a step with its beginning, on the same thread.
#pragma once

#include <map>
#include <vector>

#include "sources/steps/step_sites.h"
#include "timeline/events/note.h"

namespace ringside {

struct ProbeHit {
    Timestamp time;
    Task task;
    std::size_t step;
    StepEdge edge;
    std::uint64_t stack_pointer;  // 0 where it cannot be read.
};

class CallPairer {
public:
    // The kernel follows the returns of no more calls on one thread.
    static constexpr std::size_t kDeepest = 64;

    // `names` are by ProbeHit::step.
    CallPairer(std::vector<std::string> names, Duration threshold)
        : names_(std::move(names)), threshold_(threshold) {}

    // In time order.
    void add(const ProbeHit& hit);
    // Hits have been lost, so any call may have ended unseen.
    void forget_open_calls();

    // Adds the calls that have ended since the last time.
    void take_ended(Notes& notes);
    // Of those that have not, or kNever.
    [[nodiscard]] Timestamp oldest_start() const;
    // Threads can exit in the middle of a call.
    void forget_exited_threads();

private:
    struct OpenCall {
        Timestamp start;
        std::uint64_t stack_pointer;
    };

    struct Calls {
        Pid pid = kNoPid;
        std::vector<OpenCall> open{};  // The innermost is last.
        std::vector<std::uint64_t> ended{};
    };

    static void begin(std::vector<OpenCall>& open, const ProbeHit& hit);
    [[nodiscard]] static std::optional<Timestamp> end(std::vector<OpenCall>& open,
                                                      const ProbeHit& hit);

    std::vector<std::string> names_;
    Duration threshold_;
    std::map<std::pair<Tid, std::size_t>, Calls> calls_;  // By thread and step.
};

}  // namespace ringside
