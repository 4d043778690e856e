// What to open for a live capture.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "gpu/poll/gpu_sources.h"
#include "sources/counters/counter_choices.h"
#include "sources/counters/sampled_counter.h"
#include "sources/presents/frame_method.h"
#include "sources/proc/command_tree.h"
#include "sources/stacks/stack_method.h"
#include "sources/steps/step_request.h"
#include "timeline/events/attention.h"
#include "timeline/events/events.h"

namespace ringside {

class FrameFifo;
class FrameHub;

// How much of the past is kept for dumps: whichever is reached first.
struct HistoryLimits {
    static constexpr Duration kDefaultSpan = 30s;

    std::optional<Duration> span{};  // As the user has asked.
    std::size_t bytes = std::size_t{48} << 20;
};

struct CaptureOptions {
    // Not a divisor of any common frame or tick rate, so that samples drift through every phase.
    static constexpr int kDefaultFrequency = 499;

    std::optional<WorkloadRoot> workload{};
    std::optional<std::vector<CpuId>> cpus{};            // By default, all that are online.
    std::optional<std::vector<ChannelKind>> channels{};  // By default, all that have a source.
    int frequency = kDefaultFrequency;
    GpuSources gpu_sources = kAllGpuSources;
    CounterChoices counters{};
    std::vector<SampledCounter> sampled{};
    bool call_chains = false;
    StackMethod stacks = StackMethod::automatic;
    std::map<std::string, std::string> guest_kernels{};  // See SymbolOptions.
    FrameMethod frames = FrameMethod::automatic;
    StepOptions steps{};
    HistoryLimits history{};
    // These go into the stream, so that its replay makes the same choices.
    Grouping grouping = Grouping::automatic;
    AttentionList attention{};

    // These must be made before the command is started.
    std::optional<CommandTree> command_tree{};
    std::shared_ptr<FrameHub> frame_hub{};
    std::shared_ptr<FrameFifo> frame_fifo{};
};

}  // namespace ringside
