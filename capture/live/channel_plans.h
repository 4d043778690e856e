// Which events make up each channel on this machine.
#pragma once

#include <vector>

#include "capture/live/capture_options.h"
#include "capture/recording/notes.h"
#include "gpu/devices/discovery.h"
#include "perf/rings/channel.h"

namespace ringside {

// What there is to measure.
struct Machine {
    std::vector<CpuId> cpus;
    std::vector<GpuDevice> gpus;
};

// The error lists the real names.
[[nodiscard]] Result<ChannelKind> parse_channel(std::string_view name);

[[nodiscard]] bool is_wanted(ChannelKind kind, const CaptureOptions& options);
[[nodiscard]] bool wants_chains(const CaptureOptions& options);  // By frame pointers.
[[nodiscard]] Duration sampling_period(const CaptureOptions& options);

// A plan has no events if this kernel has none of the channel's tracepoints.
[[nodiscard]] Result<std::vector<ChannelPlan>> plan_system_channels(const CaptureOptions& options,
                                                                    const Machine& machine,
                                                                    Rights& rights);
[[nodiscard]] Result<ChannelPlan> plan_system_channel(ChannelKind kind,
                                                      const CaptureOptions& options,
                                                      const Machine& machine, Rights& rights);

// It is opened apart from the others, because they need not fail with it.
[[nodiscard]] ChannelPlan plan_frames_channel(std::vector<EventDescription> probes);

// So is this one.
[[nodiscard]] ChannelPlan plan_profiles_channel(std::vector<EventDescription> samplers,
                                                bool has_rights);

// What a user without rights may open on their own threads.
[[nodiscard]] std::vector<ChannelPlan> plan_own_channels(const CaptureOptions& options);

}  // namespace ringside
