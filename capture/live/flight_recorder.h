// A capture that costs ringside nothing until it is asked for: the kernel overwrites its rings, and
// a dump pauses them, copies them and resumes them.
#pragma once

#include <deque>
#include <vector>

#include "capture/live/live_sources.h"
#include "perf/rings/ring_merger.h"

namespace ringside {

class FlightRecorder final : public RunningCapture {
public:
    // The sources have overwrite rings.
    explicit FlightRecorder(LiveSources sources) : sources_(std::move(sources)) {}

    Result<> start() override;
    Result<> stop() override;
    void note_end(const CommandEnded& end) override { remember(monotonic_now(), {end}); }

    Result<> read(const Reader& reader) override;
    [[nodiscard]] ChannelStates channel_states() const override { return sources_.states(); }
    Result<> set_paused(ChannelKind channel, bool paused) override;
    Result<> mark(std::string text) override;
    Result<> set_attention(const AttentionList& list) override;
    Result<Dump> dump() override;

private:
    struct DatedNotes {
        Timestamp time;
        Notes notes;
    };

    struct RingCopy {
        RingName name;
        RecordLayout layout;
        Ring::Snapshot snapshot;
        Timestamp complete_from;  // Before this, its records have been overwritten.
    };

    void remember(Timestamp time, Notes notes);
    Result<std::vector<RingCopy>> copy_rings();
    [[nodiscard]] Notes name_samples(Bytes records) const;
    [[nodiscard]] Timestamp choose_start(const std::vector<RingCopy>& rings) const;
    [[nodiscard]] std::optional<std::string> describe_shortfall(Interval held) const;
    [[nodiscard]] ByteBuffer encode_notes(const std::vector<RingCopy>& rings,
                                          Interval window) const;

    LiveSources sources_;
    Timestamp enabled_ = kTimeZero;  // No record is older.
    SelfUsage started_{};
    Timestamp forgotten_until_ = kTimeZero;
    std::optional<Timestamp> stopped_;
    std::deque<DatedNotes> remembered_;  // Marks and pauses.
};

}  // namespace ringside
