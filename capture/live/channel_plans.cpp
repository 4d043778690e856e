#include "capture/live/channel_plans.h"

#include <algorithm>
#include <cerrno>

#include "base/system/files.h"
#include "base/text.h"
#include "capture/decoders.h"

namespace ringside {
namespace {

constexpr std::size_t kKibibyte = 1024;

// On machines with more CPUs than this the rings shrink, down to a quarter.
constexpr std::size_t kCpusAtFullSize = 32;

Result<std::vector<EventDescription>> describe_group(const TracepointGroup& group, Rights& rights) {
    std::vector<EventDescription> events;
    for (const TracepointName name : group) {
        events.push_back(TRY(describe_tracepoint(name, rights)));
    }
    return events;
}

// Nothing else shows the cgroup of a process that is born into one and is gone at once.
Result<EventDescription> describe_exits_with_cgroup(const Machine& machine, Rights& rights) {
    if (read_file("/proc/self/cgroup").value_or("").contains("perf_event")) {
        return fail("samples name cgroups of version 1");
    }
    EventDescription exits = TRY(describe_tracepoint({"sched", "sched_process_exit"}, rights));
    EventDescription trial = describe_task_records(false);
    trial.attributes.read_format = 0;
    trial.attributes.sample_type |= PERF_SAMPLE_CGROUP;
    TRY(rights.open_event(trial.attributes, kNoTid, machine.cpus.front()));
    exits.attributes.sample_type |= PERF_SAMPLE_CGROUP;
    return exits;
}

// They name the code in which samples fall, and show that the workload has a graphics library.
bool needs_mappings(const CaptureOptions& options) {
    return is_wanted(ChannelKind::samples, options) || !options.sampled.empty() ||
           (options.workload && is_wanted(ChannelKind::frames, options));
}

Result<std::vector<EventDescription>> describe_channel(ChannelKind kind,
                                                       const CaptureOptions& options,
                                                       const Machine& machine, Rights& rights) {
    if (kind == ChannelKind::samples) {
        return std::vector{describe_clock_samples(sampling_period(options), wants_chains(options))};
    }
    std::vector<EventDescription> events;
    if (kind == ChannelKind::tasks) {
        events = {describe_task_records(needs_mappings(options))};
        if (!is_wanted(ChannelKind::sched, options)) {
            return events;  // With no times to charge, /proc tells of cgroups well enough.
        }
        if (auto exits = describe_exits_with_cgroup(machine, rights)) {
            events.push_back(std::move(*exits));
        }
    }
    for (const TracepointGroup& group : tracepoints_of(kind, machine.gpus)) {
        auto described = describe_group(group, rights);
        if (described || described.error().code != ENOENT || kind == ChannelKind::sched) {
            std::ranges::move(TRY(std::move(described)), std::back_inserter(events));
        }
    }
    return events;
}

}  // namespace

Result<ChannelKind> parse_channel(std::string_view name) {
    const auto name_of = [](ChannelKind kind) { return kChannelNames[kind]; };
    const std::vector<ChannelKind> channels = user_channels();
    const auto found = std::ranges::find(channels, name, name_of);
    if (found == channels.end()) {
        return fail("there is no channel '{}'; the channels are {}", name,
                    list_names(channels, name_of));
    }
    return *found;
}

bool is_wanted(ChannelKind kind, const CaptureOptions& options) {
    if (kind == ChannelKind::frames && options.frames == FrameMethod::off) {
        return false;
    }
    return kind == ChannelKind::tasks || !options.channels ||
           std::ranges::count(*options.channels, kind) != 0;
}

bool wants_chains(const CaptureOptions& options) {
    return options.call_chains || options.stacks == StackMethod::frame_pointers;
}

Duration sampling_period(const CaptureOptions& options) {
    return Duration{1s} / options.frequency;
}

Result<ChannelPlan> plan_system_channel(ChannelKind kind, const CaptureOptions& options,
                                        const Machine& machine, Rights& rights) {
    const std::size_t divisor =
        std::clamp<std::size_t>(machine.cpus.size() / kCpusAtFullSize, 1, 4);
    return ChannelPlan{kind, kChannels[kind].ring_kibibytes * kKibibyte / divisor,
                       TRY(describe_channel(kind, options, machine, rights))};
}

Result<std::vector<ChannelPlan>> plan_system_channels(const CaptureOptions& options,
                                                      const Machine& machine, Rights& rights) {
    std::vector<ChannelPlan> plans;
    for (const ChannelKind kind : kEvery<ChannelKind>) {
        if (is_wanted(kind, options) && kind != ChannelKind::frames &&
            kind != ChannelKind::profiles) {
            plans.push_back(TRY(plan_system_channel(kind, options, machine, rights)));
        }
    }
    return plans;
}

ChannelPlan plan_frames_channel(std::vector<EventDescription> probes) {
    probes.insert(probes.begin(), describe_major_faults());
    return {ChannelKind::frames, kChannels[ChannelKind::frames].ring_kibibytes * kKibibyte,
            std::move(probes)};
}

ChannelPlan plan_profiles_channel(std::vector<EventDescription> samplers, bool has_rights) {
    const ChannelSpec& spec = kChannels[ChannelKind::profiles];
    samplers.insert(samplers.begin(), describe_sample_leader());
    if (!has_rights) {
        restrict_to_own_threads(samplers.front());
    }
    return {ChannelKind::profiles,
            (has_rights ? spec.ring_kibibytes : spec.own_ring_kibibytes) * kKibibyte,
            std::move(samplers)};
}

std::vector<ChannelPlan> plan_own_channels(const CaptureOptions& options) {
    std::vector<ChannelPlan> plans;
    const auto plan = [&](ChannelKind kind, EventDescription event) {
        if (is_wanted(kind, options)) {
            restrict_to_own_threads(event);
            plans.push_back(
                {kind, kChannels[kind].own_ring_kibibytes * kKibibyte, {std::move(event)}});
        }
    };
    plan(ChannelKind::sched, describe_switch_records());
    plan(ChannelKind::samples,
         describe_clock_samples(sampling_period(options), wants_chains(options)));
    plan(ChannelKind::tasks, describe_task_records(needs_mappings(options)));
    return plans;
}

}  // namespace ringside
