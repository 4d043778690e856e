#include "capture/live/live_sources.h"

#include <algorithm>

#include "base/cpu_list.h"
#include "base/system/files.h"
#include "base/system/online_cpus.h"
#include "base/system/resource_limits.h"
#include "capture/live/channel_plans.h"
#include "capture/live/rights_advice.h"
#include "capture/live/run_description.h"
#include "capture/live/shedder.h"
#include "gpu/devices/discovery.h"
#include "perf/records/event_catalogue.h"
#include "sources/presents/frame_hub.h"
#include "sources/presents/graphics_watch.h"
#include "sources/presents/uprobes.h"
#include "timeline/store/identity.h"

namespace ringside {
namespace {

constexpr std::string_view kLeftOut = "left out by --channels";
constexpr std::string_view kFewDescriptors =
    "there are too few file descriptors; raise `ulimit -n`, or choose fewer --cpus";

// Frames are opened apart from these, and can come without rights.
std::vector<ChannelKind> traced_channels() {
    std::vector<ChannelKind> channels = user_channels();
    std::erase(channels, ChannelKind::frames);
    return channels;
}

// Why a channel has nothing to tell here, whatever the rights.
std::optional<std::string> absence_of(ChannelKind kind, const Machine& machine) {
    if (kind == ChannelKind::gpu && machine.gpus.empty()) {
        return "no GPU found";
    }
    return known_if<std::string>(kind == ChannelKind::kvm && !exists("/sys/module/kvm"),
                                 "KVM is not loaded");
}

std::string shrink_warning(const Channel& channel) {
    if (!channel.was_shrunk()) {
        return "";
    }
    return fmt::format("its rings were shrunk to {} KiB to fit in locked memory; raise `ulimit -l`",
                       channel.ring_size().bytes() / 1024);
}

EventDescription as_recorded(EventDescription event, ChannelKind channel) {
    event.attributes.sig_data = channel == ChannelKind::profiles ? kProfileEventMark : 0;
    // perf refuses a stream whose events differ in this. It plays no part in any record.
    event.attributes.read_format = 0;
    event.attributes.write_backward = 0;
    if (!event.probed_file.empty()) {
        // The HUD presents too.
        event.attributes = as_recorded_probe(event, Pid{getpid()});
    }
    return event;
}

}  // namespace

Result<LiveSources> LiveSources::open(const CaptureOptions& options, bool overwrite,
                                      Rights& rights) {
    if (const Duration offset = clock_offset_of("/proc/self"); offset != 0ns) {
        return fail(
            "this time namespace shifts the clock by {:g} s, and the kernel's events are not "
            "shifted; start ringside outside it, or through `nsenter --time=/proc/1/ns/time`",
            seconds_of(offset));
    }
    raise_limits();
    LiveSources sources{rights};
    sources.command_tree_ = options.command_tree;
    sources.history_ = options.history;
    if (options.grouping != Grouping::automatic) {
        sources.preamble_.emplace_back(GroupingChosen{options.grouping});
    }
    if (!options.attention.empty()) {
        std::ranges::move(notes_of(options.attention), std::back_inserter(sources.preamble_));
    }
    TRY(sources.choose_cpus(options));
    if (is_in_pid_namespace()) {
        sources.preamble_.emplace_back(InPidNamespace{});
    }
    if (options.workload) {
        sources.preamble_.emplace_back(*options.workload);
    }
    sources.preamble_.emplace_back(describe_this_run(options));
    sources.machine_.gpus = find_gpus();
    if (const auto opened = sources.open_system(options, overwrite, rights); !opened) {
        if (!is_refusal(opened.error()) && opened.error().code != EMFILE) {
            return std::unexpected(opened.error());
        }
        sources.fall_back(options, overwrite, opened.error(), rights);
    }
    sources.cpu_watch_ = {"", sources.cpus(), sources.reach_.is_system_wide() && !options.cpus};
    sources.watch_frames(options, overwrite, rights);
    TRY(sources.watch_steps(options, rights));
    sources.open_profiles(options, rights);
    for (const Channel& channel : sources.channels_) {
        sources.states_[channel.kind()] = ChannelState::running;
    }
    sources.prepare_polling(options, overwrite, rights);
    sources.symbol_options_ = {options.guest_kernels, proc_matches_namespace(), true, &rights};
    return sources;
}

void LiveSources::prepare_polling(CaptureOptions options, bool overwrite, Rights& rights) {
    if (overwrite) {
        options.gpu_sources = GpuSources{};
    }
    polled_ = make_polled_sources(options, machine_, events(), rights);
    // Records tell of the libraries that are loaded from now on, on the CPUs that are watched.
    const bool misses_mappings =
        states_[ChannelKind::tasks] == ChannelState::closed || options.cpus;
    if (options.workload && !overwrite && is_wanted(ChannelKind::frames, options) &&
        (misses_mappings || !options.command_tree)) {
        polled_.pollers.push_back(make_poller(
            "ringside-maps",
            std::make_shared<GraphicsWatch>(options.workload->pid, misses_mappings, rights)));
    }
    for (const GpuDevice& gpu : machine_.gpus) {
        preamble_.emplace_back(gpu.identity);
    }
}

void LiveSources::watch_frames(const CaptureOptions& options, bool overwrite, Rights& rights) {
    const std::string_view name = kChannelNames[ChannelKind::frames];
    if (!is_wanted(ChannelKind::frames, options)) {
        note_source(
            name, Availability::off,
            options.frames == FrameMethod::off ? "left out by --frames" : std::string{kLeftOut});
        return;
    }
    frame_fifo_ = options.frame_fifo;
    preamble_.emplace_back(Coverage{.relayed_presents = frame_fifo_ != nullptr,
                                    .polled_presents = options.frame_hub != nullptr});
    if (options.frame_hub || frame_fifo_) {
        states_[ChannelKind::frames] = ChannelState::running;
    }
    if (options.frame_hub && channels_.empty()) {
        options.frame_hub->introduce_processes();
    }

    const bool probes =
        options.frames == FrameMethod::uprobe || options.frames == FrameMethod::automatic;
    const auto running =
        options.workload ? tasks_descended_from(options.workload->pid) : std::vector<Task>{};
    const std::vector<UniqueFd> reserved = reserve_descriptors();
    // A program presents on whichever CPU it is, whatever --cpus says.
    auto opened = Channel::open_all(
        {plan_frames_channel(probes ? describe_present_probes(running)
                                    : std::vector<EventDescription>{})},
        {.cpus = online_cpus().value_or(machine_.cpus), .overwrite = overwrite}, rights);
    if (opened) {
        channels_.push_back(std::move(opened->front()));
    }
    if (opened || options.frame_hub || frame_fifo_) {
        note_source(name, Availability::on);
    } else {
        note_source(name, Availability::unavailable,
                    is_refusal(opened.error())
                        ? "uprobes need root; or start the program through ringside"
                        : opened.error().message);
    }
}

// Without them the run would be pointless, so a step that cannot be timed is an error.
Result<> LiveSources::watch_steps(const CaptureOptions& options, Rights& rights) {
    if (options.workload && !options.steps.requests.empty()) {
        steps_ = TRY(StepWatch::open(options.steps, options.workload->pid, rights));
        states_[ChannelKind::frames] = ChannelState::running;
    }
    return {};
}

void LiveSources::open_profiles(const CaptureOptions& options, Rights& rights) {
    if (auto channel = open_counter_samples(options, reach_, rights, preamble_)) {
        channels_.push_back(std::move(*channel));
    }
    stacks_ = open_stack_watch(options, reach_, rights, preamble_);
}

Result<> LiveSources::choose_cpus(const CaptureOptions& options) {
    const std::vector<CpuId> online = TRY(online_cpus());
    machine_.cpus = options.cpus.value_or(online);
    for (const CpuId cpu : machine_.cpus) {
        if (!std::ranges::binary_search(online, cpu)) {
            return fail("CPU {} is not online; choose --cpus from {}", number(cpu),
                        format_cpu_list(online));
        }
        preamble_.emplace_back(CpuListed{cpu});
    }
    if (machine_.cpus != online) {
        proc_duty_ = ProcDuty::all_names;
        preamble_.emplace_back(Coverage{.only_some_cpus = true});
        note_source("cpus", Availability::on,
                    fmt::format("only {}; for threads that also run elsewhere, waits are estimates",
                                format_cpu_list(machine_.cpus)));
    }
    return {};
}

void LiveSources::note_source(std::string_view name, Availability state, std::string reason) {
    preamble_.emplace_back(SourceStatus{std::string{name}, state, std::move(reason)});
}

Result<> LiveSources::open_system(const CaptureOptions& options, bool overwrite, Rights& rights) {
    auto plans = TRY(plan_system_channels(options, machine_, rights));
    std::erase_if(plans, [](const ChannelPlan& plan) { return plan.events.empty(); });
    const auto open = [&] {
        const std::vector<UniqueFd> reserved = reserve_descriptors();
        return Channel::open_all(plans, {.cpus = machine_.cpus, .overwrite = overwrite}, rights);
    };
    auto opened = open();
    EnumArray<ChannelKind, bool> is_given_up{};
    for (const ChannelKind kind : channels_in_shedding_order()) {
        if (!opened && opened.error().code == EMFILE && kind != ChannelKind::sched) {
            is_given_up[kind] = std::erase_if(plans, [kind](const ChannelPlan& plan) {
                                    return plan.kind == kind;
                                }) != 0;
            opened = open();
        }
    }
    channels_ = TRY(std::move(opened));
    reach_.targets = {.cpus = machine_.cpus, .overwrite = overwrite};
    preamble_.emplace_back(Coverage{.idle_exits = true});
    for (const ChannelKind kind : {ChannelKind::gpu, ChannelKind::kvm}) {
        if (is_wanted(kind, options) && !is_given_up[kind]) {
            awaits_drivers_.push_back(kind);
        }
    }

    for (const ChannelKind kind : traced_channels()) {
        const auto channel = std::ranges::find(channels_, kind, &Channel::kind);
        if (channel != channels_.end()) {
            note_source(kChannelNames[kind], Availability::on, shrink_warning(*channel));
        } else if (is_given_up[kind]) {
            note_source(kChannelNames[kind], Availability::unavailable,
                        std::string{kFewDescriptors});
        } else if (!is_wanted(kind, options)) {
            note_source(kChannelNames[kind], Availability::off, std::string{kLeftOut});
        } else {
            note_source(
                kChannelNames[kind], Availability::unavailable,
                absence_of(kind, machine_).value_or("no driver here has these tracepoints"));
        }
    }
    return {};
}

void LiveSources::fall_back(const CaptureOptions& options, bool overwrite, const Error& refusal,
                            Rights& rights) {
    const std::string advice = refusal.code == EMFILE
                                   ? std::string{kFewDescriptors}
                                   : advise_on_system_events(refusal, rights.is_root());
    for (const ChannelKind kind : traced_channels()) {
        if (is_wanted(kind, options)) {
            note_source(kChannelNames[kind], Availability::unavailable,
                        absence_of(kind, machine_).value_or(advice));
        } else {
            note_source(kChannelNames[kind], Availability::off, std::string{kLeftOut});
        }
    }
    reach_.advice = advice;
    if (options.workload) {
        open_own(options, overwrite, rights);
    }
    if (!overwrite && is_wanted(ChannelKind::sched, options)) {
        proc_duty_ = ProcDuty::usage;
        const bool has_waits = read_schedule_stat("/proc/self").has_value();
        preamble_.emplace_back(Coverage{.waits = has_waits, .polled = true});
        note_source("proc", Availability::on,
                    "polled: CPU modes are estimated from clock ticks, and what a thread uses "
                    "between the last poll and its exit is missed");
    }
}

void LiveSources::open_own(const CaptureOptions& options, bool overwrite, Rights& rights) {
    const Pid root = options.workload.value_or(WorkloadRoot{}).pid;
    std::vector<Tid> threads;
    std::ranges::transform(tasks_descended_from(root), std::back_inserter(threads), &Task::tid);
    const std::vector<UniqueFd> reserved = reserve_descriptors();
    auto opened =
        Channel::open_all(plan_own_channels(options), {machine_.cpus, threads, overwrite}, rights);
    if (!opened) {
        const Error& error = opened.error();
        reach_.advice = is_refusal(error) ? advise_on_own_events(error) : error.message;
        note_source("workload", Availability::unavailable, reach_.advice);
        return;
    }
    channels_ = std::move(*opened);
    reach_.targets = {machine_.cpus, threads, overwrite};
    note_source("workload", Availability::on, shrink_warning(channels_.front()));
    const bool sampled = is_wanted(ChannelKind::samples, options);
    preamble_.emplace_back(Coverage{.own_switches = is_wanted(ChannelKind::sched, options),
                                    .user_only_period = sampled ? sampling_period(options) : 0ns});
}

Result<> LiveSources::enable(std::optional<ChannelKind> only) const {
    for (const Channel& channel : channels_) {
        if (!only || channel.kind() == only) {
            TRY(channel.enable());
        }
    }
    return {};
}

Result<Notes> LiveSources::set_paused(ChannelKind kind, bool paused, GapReason reason) {
    const auto channel = std::ranges::find(channels_, kind, &Channel::kind);
    if (states_[kind] == ChannelState::closed) {
        return fail("the channel {} is not open; `ringside ctl status` shows those that are",
                    kChannelNames[kind]);
    }
    Notes notes;
    const ChannelState state = paused ? ChannelState::paused : ChannelState::running;
    if (states_[kind] != state) {
        if (channel != channels_.end()) {  // Frames can come without one.
            TRY(channel->set_paused(paused));
        }
        if (kind == ChannelKind::samples && stacks_) {
            stacks_->set_paused(paused);
        }
        states_[kind] = state;
        for (const CpuId cpu : machine_.cpus) {
            notes.push_back(paused ? Note{GapBegan{kTimeZero, cpu, kind, reason}}
                                   : Note{GapEnded{kTimeZero, cpu, kind}});
        }
    }
    return notes;
}

NoteEncoder LiveSources::note_encoder() const {
    return {Pid{getpid()}, machine_.cpus.front()};
}

Result<std::vector<Channel>> LiveSources::open_again(CpuId cpu) const {
    std::vector<ChannelPlan> plans;
    if (reach_.is_system_wide()) {
        std::ranges::transform(channels_, std::back_inserter(plans), &Channel::plan);
    }
    return Channel::open_all(plans, {.cpus = {cpu}}, *rights_);
}

Notes LiveSources::admit(CpuId cpu) {
    Notes notes{GapEnded{kTimeZero, cpu}};
    if (std::ranges::count(machine_.cpus, cpu) == 0) {
        machine_.cpus.push_back(cpu);
        notes.push_back(preamble_.emplace_back(CpuListed{cpu}));
        for (const Channel& channel : channels_) {
            if (states_[channel.kind()] == ChannelState::paused) {
                notes.emplace_back(GapBegan{kTimeZero, cpu, channel.kind(), GapReason::paused});
            }
        }
    }
    return notes;
}

Notes LiveSources::review_rights() {
    if (rights_->is_root() || !std::exchange(had_root_, false)) {
        return {};
    }
    return {SourceStatus{"broker", Availability::unavailable,
                         "it has gone, so nothing more is learnt of other users' functions, "
                         "containers and GPU clients; start ringside again"}};
}

std::vector<EventDescription> LiveSources::events() const {
    std::vector<EventDescription> events{describe_note_event()};
    for (const Channel& channel : channels_) {
        for (const EventDescription& event : channel.events()) {
            events.push_back(as_recorded(event, channel.kind()));
        }
    }
    return events;
}

}  // namespace ringside
