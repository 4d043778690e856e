// Turning a live run's channels off and on: when the user asks, and when records are being lost.
#include "base/text.h"
#include "capture/live/live_capture.h"

namespace ringside {

void LiveCapture::tell_of_starvation() {
    const char* fix = has_priority_
                          ? "it has the highest priority already, so give its cgroup more CPU time"
                          : "with sudo or --elevate, it gets the priority that it needs";
    pump_->post({SourceStatus{
        "load:reader", Availability::unavailable,
        fmt::format(
            "records were lost to CPU starvation: ringside's reader was starved, and waited "
            "{} for a CPU to run for {}; {}",
            format_duration(shedder_.starvation().waited),
            format_duration(shedder_.starvation().ran), fix)}});
}

// It runs on the pump's thread, whose waits it reads.
void LiveCapture::review_load() {
    const ScheduleStat own = read_schedule_stat("/proc/thread-self").value_or(ScheduleStat{});
    const Duration starved_before = shedder_.starvation().waited;
    const auto step = shedder_.review(monotonic_now(), {pump_->losses(), own.run, own.wait});
    if (shedder_.starvation().waited > starved_before) {
        tell_of_starvation();
    }
    const bool has_lost = pump_->losses() != EnumArray<ChannelKind, std::int64_t>{};
    if (has_lost && pump_->was_congested() && !std::exchange(has_told_of_congestion_, true)) {
        pump_->post({SourceStatus{
            "load:writer", Availability::unavailable,
            "the recording could not be written as fast as it came, for lack of a CPU or because "
            "its disk or reader is slow; --zstd leaves far less to write"}});
    }
    if (step && change_channel(step->channel, step->sheds, GapReason::shed) && step->sheds) {
        pump_->post({SourceStatus{
            fmt::format("load:{}", kChannelNames[step->channel]), Availability::unavailable,
            fmt::format("it was shed at times, because events came faster than they could be read; "
                        "choose {}",
                        step->channel == ChannelKind::profiles ? "a longer period for --sample"
                                                               : "fewer --channels or --cpus")}});
    }
}

ChannelStates LiveCapture::channel_states() const {
    ChannelStates states;
    pump_->visit([&] { states = sources_.states(); });
    return states;
}

Result<> LiveCapture::set_paused(ChannelKind channel, bool paused) {
    Result<> outcome;
    pump_->visit([&] {
        shedder_.let_go(channel);
        outcome = change_channel(channel, paused, GapReason::paused);
    });
    return outcome;
}

// A gap must cover the whole pause: it is dated before the pause, and ends after the resumption.
Result<> LiveCapture::change_channel(ChannelKind channel, bool paused, GapReason reason) {
    if (!paused && sources_.states()[channel] == ChannelState::paused) {
        pump_->excuse_pause(channel);
    }
    const Timestamp before = monotonic_now();
    const Notes notes = TRY(sources_.set_paused(channel, paused, reason));
    pump_->post_at(notes, paused ? before : monotonic_now());
    return {};
}

}  // namespace ringside
