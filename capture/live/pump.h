// Drains the rings, puts their records and ringside's notes in time order, and hands them on.
//
// The pump's own thread sleeps on the rings' watermarks, so that a slow or stalled display loses
// nothing. Whoever wants fresh data calls visit(), and that work is done on the same thread: it has
// a high priority, and must never wait for a lock whose holder is waiting for a CPU.
#pragma once

#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "base/system/doorbell.h"
#include "capture/recording/notes.h"
#include "capture/sinks/record_sink.h"
#include "perf/rings/channel.h"
#include "perf/rings/ring_merger.h"

namespace ringside {

class Pump final : private MergedStream {
public:
    // The channels and the sinks must outlive the pump.
    Pump(std::vector<Channel>& channels, std::vector<RecordSink*> sinks, NoteEncoder encoder,
         Doorbell bell);
    Pump(const Pump&) = delete;
    Pump& operator=(const Pump&) = delete;
    ~Pump() override;

    // Queues notes from any thread, and returns the time that they were given.
    Timestamp post(Notes notes);

    // The same with a time of the caller's, which no drain may have passed yet.
    void post_at(Notes notes, Timestamp time);

    // Whether notes are piling up because a sink is congested.
    [[nodiscard]] bool has_backlog();

    // The thread calls `on_drained` after each of its drains. Returns its id.
    Tid start_thread(std::function<void()> on_drained);

    // Drains the rings, and runs `job` before anything else can touch them or the sinks. Any thread
    // may call it, but not from inside a job. Before the thread starts and after it ends, nothing
    // is drained.
    void visit(const std::function<void()>& job);
    // A drain leaves the newest records for the next. With this one, none from before the call.
    void visit_present(const std::function<void()>& job);

    // These four are for inside a job, or `on_drained`.
    [[nodiscard]] const EnumArray<ChannelKind, std::int64_t>& losses() const { return losses_; }
    [[nodiscard]] bool was_congested() const { return was_congested_; }
    // Starts to read a ring that has been opened since the start.
    void add_ring(const Channel& channel, Channel::PerCpu& cpu);
    // See RingMerger.
    void excuse_pause(ChannelKind channel) { merger_.excuse_pause(channel, monotonic_now()); }

    // Closes the window now, after `last_notes`, and delivers all that is left inside it.
    [[nodiscard]] Result<> close(Notes last_notes);
    // Ends the stream after close(), with notes that could be made only once all of it was known.
    void finish(const Notes& afterword);

private:
    void take(Bytes records) override;
    void loss_began(RingName ring, Timestamp time) override;
    void loss_ended(RingName ring, Timestamp time, std::uint64_t count) override;

    void settle(Timestamp horizon);
    void take_note(const Note& note, Timestamp time);
    void deliver_until(Timestamp horizon);
    void drain();
    [[nodiscard]] Result<> close_rings(Notes last_notes);
    [[nodiscard]] std::vector<std::packaged_task<void()>> take_jobs(bool is_last);
    [[nodiscard]] std::vector<pollfd> list_rings();
    void watch_rings(const std::stop_token& stop, const std::function<void()>& on_drained);
    void stop_thread();

    std::vector<Channel>& channels_;
    NoteEncoder encoder_;
    RecordLayout note_layout_;

    // Guards only the two below. The pump needs it too, so notes are encoded only after it.
    std::mutex posted_mutex_;
    std::vector<std::pair<Timestamp, Notes>> posted_;
    std::size_t posted_count_ = 0;

    std::mutex jobs_mutex_;  // Guards the two below.
    std::vector<std::packaged_task<void()>> jobs_;
    bool takes_jobs_ = false;  // Before and after its thread, callers do their jobs themselves.

    std::mutex mutex_;  // Guards the rings, the sinks and all below.
    std::vector<RecordSink*> sinks_;
    RingMerger merger_{*this};
    ByteBuffer waiting_notes_;
    EnumArray<ChannelKind, std::int64_t> losses_{};
    bool has_new_rings_ = false;
    bool was_congested_ = false;
    Timestamp previous_drain_ = kTimeZero;
    Timestamp last_self_usage_ = kTimeZero;
    std::optional<Timestamp> closed_;

    Doorbell bell_;
    std::jthread thread_;
};

}  // namespace ringside
