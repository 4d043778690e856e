// A capture of this machine, now: its sources, the pump, and whatever the records are wanted for.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "capture/decoders.h"
#include "capture/live/live_sources.h"
#include "capture/live/pump.h"
#include "capture/live/shedder.h"
#include "capture/live/stretch_recorder.h"
#include "capture/sinks/recent_records.h"
#include "capture/sinks/recording_writer.h"
#include "capture/sinks/trigger_catcher.h"
#include "sources/proc/missed_exits.h"

namespace ringside {

struct LiveUses {
    TimelineOptions timeline{};
    bool analyses =
        true;  // If not, only what tells who is who, and where samples fell, is decoded.
    RecordingWriter* recording = nullptr;
    Duration warm_up{};
};

class LiveCapture final : public RunningCapture {
public:
    static constexpr Duration kPollPeriod = 250ms;
    static constexpr Duration kNamingPeriod = 250ms;
    static constexpr Duration kFirstNaming = 30ms;  // That reads the workload's mappings.

    static Result<std::unique_ptr<LiveCapture>> create(LiveSources sources, const LiveUses& uses);
    ~LiveCapture() override;

    // For setting it up. From start() on, only read() may reach it.
    [[nodiscard]] Timeline& timeline_before_start() { return decoders_.timeline(); }

    Result<> start() override;
    Result<> stop() override;
    void note_end(const CommandEnded& end) override { pump_->post({end}); }

    Result<> read(const Reader& reader) override;
    [[nodiscard]] ChannelStates channel_states() const override;
    Result<> set_paused(ChannelKind channel, bool paused) override;
    Result<> mark(std::string text) override;
    Result<> set_attention(const AttentionList& list) override;
    Result<> choose_counter(const CounterChosen& choice) override;
    [[nodiscard]] CounterChoices counters() const override {
        return sources_.counters()->choices();
    }
    Result<Dump> dump() override;
    Result<std::unique_ptr<StretchRecording>> record_stretch(RecordingTarget&& target) override;
    void set_trigger_rules(const TriggerRules& rules) override;
    [[nodiscard]] std::vector<CaughtEvent> take_caught(bool is_last) override;

private:
    class DecodingSink;

    LiveCapture(LiveSources sources, const LiveUses& uses);
    Result<Timestamp> open_window(const Notes& first_readings);
    void after_drain();
    void review_load();
    void tell_of_starvation();
    [[nodiscard]] RecentRecords::Limits history_limits() const;
    [[nodiscard]] Notes opening_at(Timestamp start) const;
    [[nodiscard]] Dump make_dump(const Stretch& records, Interval wanted);
    Result<> change_channel(ChannelKind channel, bool paused, GapReason reason);
    void follow_machine();
    // Returns all events that are open.
    std::vector<EventDescription> trace_new_drivers();
    Result<> take_up(const ChannelPlan& plan, Timestamp since);
    Result<> revive(CpuId cpu);
    Result<> take_over(CpuId cpu, std::vector<Channel>& fresh);
    void start_polling();
    void relay(Note line);
    void start_steps(StepWatch& steps);
    Timestamp probe_new_threads(StepWatch& steps);
    void relay_stacks(Notes stacks);
    void stop_relaying();
    Timestamp find_symbols();
    void find_missed_exits();

    Timestamp poll_proc();
    Timestamp poll(const Poller& poller);

    LiveSources sources_;
    ProcScanner scanner_;
    Timestamp last_scan_ = kTimeZero;
    std::uint64_t presents_dropped_ = 0;  // The FIFO's thread's alone.
    bool analyses_;
    Duration warm_up_;
    Decoders decoders_;
    Symboliser symboliser_;
    MissedExits missed_exits_;
    // Whoever opens events after the start holds it. It guards the time below.
    std::mutex opening_mutex_;
    Timestamp drivers_checked_ = kTimeZero;
    std::atomic<bool> has_priority_ = false;
    // These are touched only in the pump's jobs.
    Shedder shedder_;
    bool has_told_of_congestion_ = false;
    TriggerCatcher catcher_;
    std::unique_ptr<RecordSink> decoding_;
    RecentRecords recent_{history_limits()};
    StretchRecorder stretches_{sources_.note_encoder()};
    std::unique_ptr<Pump> pump_;
    std::vector<std::jthread> polling_;
    std::jthread symbolising_;
    std::jthread probing_;
};

}  // namespace ringside
