#include "capture/live/profile_sources.h"

#include "base/cpu_list.h"
#include "base/system/resource_limits.h"
#include "capture/live/channel_plans.h"
#include "capture/live/rights_advice.h"
#include "sources/proc/proc_scanner.h"

namespace ringside {
namespace {

// Four stacks in a stutter of 50 ms, for under 1 % of a busy CPU even where interrupts are dear.
constexpr Duration kAutomaticStackPeriod = Duration{1s} / 83;

SourceStatus status_of_sampling(const SampledCounter& sampled, Availability state,
                                std::string reason) {
    return {"sample:" + sampled.counter.name, state, std::move(reason)};
}

std::string limit_of_sampling(const std::vector<EventDescription>& events,
                              const ProfileReach& reach) {
    if (!reach.is_system_wide()) {
        return "without rights, only the workload is sampled, and only in user mode";
    }
    std::vector<CpuId> lacking = reach.targets.cpus;
    for (const EventDescription& event : events) {
        std::erase_if(lacking, [&event](CpuId cpu) {
            return event.only_on.empty() || std::ranges::count(event.only_on, cpu) != 0;
        });
    }
    return lacking.empty() ? "" : fmt::format("CPUs {} do not have it", format_cpu_list(lacking));
}

Result<std::vector<EventDescription>> describe_within(const ProfileReach& reach,
                                                      const SampledCounter& sampled,
                                                      const CaptureOptions& options,
                                                      Rights& rights) {
    if (reach.targets.threads.empty()) {
        return fail("{}", reach.advice);
    }
    // Any thread may have exited since it was listed. Ours stands for them.
    const Tid own_thread = reach.is_system_wide() ? kNoTid : Tid{gettid()};
    return describe_sampling(
        sampled, {reach.targets.cpus, own_thread, options.frequency, wants_chains(options)},
        rights);
}

bool wants_unwinding(const CaptureOptions& options) {
    const bool is_chosen = options.stacks == StackMethod::unwound ||
                           (options.stacks == StackMethod::automatic && !options.call_chains);
    return is_chosen && options.workload && is_wanted(ChannelKind::samples, options);
}

std::string advise_on_stacks(const Error& error, const ProfileReach& reach) {
    if (error.code == EMFILE) {
        return "the workload has too many threads for the file descriptors; raise `ulimit -n`";
    }
    if (!is_refusal(error)) {
        return error.message;
    }
    return reach.is_system_wide() ? "they are copied only from your own processes; for another "
                                    "user's, run `sudo ringside --as-root`"
                                  : advise_on_own_events(error);
}

}  // namespace

std::optional<Channel> open_counter_samples(const CaptureOptions& options,
                                            const ProfileReach& reach, Rights& rights,
                                            Notes& notes) {
    std::vector<EventDescription> samplers;
    std::vector<SourceStatus> described;
    for (const SampledCounter& sampled : options.sampled) {
        if (const auto events = describe_within(reach, sampled, options, rights)) {
            described.push_back(
                status_of_sampling(sampled, Availability::on, limit_of_sampling(*events, reach)));
            std::ranges::copy(*events, std::back_inserter(samplers));
        } else {
            notes.emplace_back(
                status_of_sampling(sampled, Availability::unavailable, events.error().message));
        }
    }
    if (samplers.empty()) {
        return std::nullopt;
    }
    const std::vector<UniqueFd> reserved = reserve_descriptors();
    auto opened =
        Channel::open_all({plan_profiles_channel(std::move(samplers), reach.is_system_wide())},
                          reach.targets, rights);
    for (const SourceStatus& status : described) {
        notes.emplace_back(
            opened ? status
                   : SourceStatus{status.name, Availability::unavailable, opened.error().message});
    }
    return opened ? std::optional{std::move(opened->front())} : std::nullopt;
}

std::shared_ptr<StackWatch> open_stack_watch(const CaptureOptions& options,
                                             const ProfileReach& reach, Rights& rights,
                                             Notes& notes) {
    // Without the clock's samples there is no profile, and their source says why.
    if (!wants_unwinding(options) || reach.targets.overwrite || reach.targets.threads.empty()) {
        return nullptr;
    }
    const Duration period = options.stacks == StackMethod::unwound
                                ? sampling_period(options)
                                : std::max(sampling_period(options), kAutomaticStackPeriod);
    const std::vector<UniqueFd> reserved = reserve_descriptors();
    auto watch =
        StackWatch::open({tasks_descended_from(options.workload.value_or(WorkloadRoot{}).pid),
                          reach.targets.cpus, period, reach.is_system_wide()},
                         rights);
    const std::string source{kStackSource};
    if (!watch) {
        notes.emplace_back(SourceStatus{source, Availability::unavailable,
                                        advise_on_stacks(watch.error(), reach)});
        return nullptr;
    }
    notes.emplace_back(SourceStatus{source, Availability::on, (*watch)->limit()});
    notes.emplace_back(Coverage{.unwound_stacks = true});
    // Without wake-ups no sleep is explained, and the channels' own sources say why.
    if (reach.is_system_wide() && is_wanted(ChannelKind::waits, options)) {
        const auto added = (*watch)->add_sleeps(reach.targets.cpus, rights);
        notes.emplace_back(SourceStatus{std::string{kSleepSource},
                                        added ? Availability::on : Availability::unavailable,
                                        added ? "" : advise_on_stacks(added.error(), reach)});
    }
    return std::move(*watch);
}

}  // namespace ringside
