// Traces a GPU's driver or KVM that is loaded after the start. Their tracepoints come with them.
#include "capture/live/live_capture.h"
#include "perf/records/format_bytes.h"

namespace ringside {
namespace {

Result<TracepointOpened> announcement_of(const EventDescription& event) {
    TracepointOpened opened{.ids = event.ids};
    append_format(opened.format, TRY(parse_format(event.format.value_or(FormatText{}))));
    return opened;
}

}  // namespace

std::vector<ChannelPlan> LiveSources::plan_for_new_drivers() {
    if (awaits_drivers_.empty() || !driver_changes_.have_come()) {
        return {};
    }
    const Machine machine{machine_.cpus, find_gpus()};
    const std::vector<EventDescription> open = events();
    std::vector<ChannelPlan> plans;
    for (const ChannelKind kind : awaits_drivers_) {
        ChannelPlan plan =
            plan_system_channel(kind, {}, machine, *rights_).value_or(ChannelPlan{kind, 0, {}});
        std::erase_if(plan.events, [&open](const EventDescription& event) {
            return std::ranges::count(open, event.name, &EventDescription::name) != 0;
        });
        if (!plan.events.empty()) {
            plans.push_back(std::move(plan));
        }
    }
    return plans;
}

Result<Channel*> LiveSources::extend(const ChannelPlan& plan) {
    const std::vector<CpuId> cpus = cpu_watch_.living();
    const auto known = std::ranges::find(channels_, plan.kind, &Channel::kind);
    if (known != channels_.end()) {
        for (const EventDescription& event : plan.events) {
            TRY(known->add_event(event, cpus, *rights_));
        }
        return &*known;
    }
    std::vector<Channel> opened = TRY(Channel::open_all({plan}, {.cpus = cpus}, *rights_));
    states_[plan.kind] = ChannelState::running;
    return &channels_.emplace_back(std::move(opened.front()));
}

// It runs in a job of the pump's. The notes come before any record of the events.
Result<> LiveCapture::take_up(const ChannelPlan& plan, Timestamp since) {
    const bool is_new = sources_.states()[plan.kind] == ChannelState::closed;
    Channel& channel = *TRY(sources_.extend(plan));
    Notes notes{SourceStatus{std::string{kChannelNames[plan.kind]}}};
    for (const EventDescription& event : std::span{channel.events()}.last(plan.events.size())) {
        notes.emplace_back(TRY(announcement_of(event)));
    }
    if (is_new) {
        for (Channel::PerCpu& cpu : channel.cpus()) {
            pump_->add_ring(channel, cpu);
        }
    }
    notes.emplace_back(GapBegan{kTimeZero, kNoCpu, plan.kind, GapReason::not_recorded, since});
    pump_->post(std::move(notes));
    TRY(channel.enable());
    pump_->post({GapEnded{kTimeZero, kNoCpu, plan.kind}});
    return {};
}

std::vector<EventDescription> LiveCapture::trace_new_drivers() {
    const std::scoped_lock lock{opening_mutex_};
    const Timestamp since = std::exchange(drivers_checked_, monotonic_now());
    for (const ChannelPlan& plan : sources_.plan_for_new_drivers()) {
        Result<> outcome;
        pump_->visit([&] { outcome = take_up(plan, since); });
        if (!outcome) {
            pump_->post({SourceStatus{fmt::format("new:{}", kChannelNames[plan.kind]),
                                      Availability::unavailable, outcome.error().message}});
        }
    }
    return sources_.events();
}

}  // namespace ringside
