// Copies the pump's records into recordings that begin and end in mid-run.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "capture/capture.h"
#include "capture/live/pump.h"
#include "capture/sinks/recording_writer.h"

namespace ringside {

class StretchRecorder final : public RecordSink {
public:
    explicit StretchRecorder(NoteEncoder encoder) : encoder_(encoder) {}

    void take(Bytes records) override;
    void settle(Timestamp horizon) override;
    [[nodiscard]] bool is_congested() const override;

    // Names have been posted for the samples that were known at that time. Any thread may call it.
    void note_named(Timestamp time) { named_ = time; }

    // These are for inside a job of the pump's.

    // Where a recording would begin now.
    [[nodiscard]] Timestamp horizon() const { return horizon_; }
    [[nodiscard]] std::unique_ptr<StretchRecording> begin(Pump& pump,
                                                          std::unique_ptr<RecordingWriter> writer,
                                                          const Notes& opening);
    // The stream has closed its window, so there is nothing more to wait for.
    void note_end_of_stream() {
        has_stream_ended_ = true;
        named_ = kNever;
    }

private:
    class Tap;

    void tell(RecordingWriter& writer, const Notes& notes) const;

    NoteEncoder encoder_;
    std::vector<RecordingWriter*> writers_;
    Timestamp horizon_ = kTimeZero;
    std::atomic<Timestamp> named_ = kTimeZero;
    bool has_stream_ended_ = false;
};

}  // namespace ringside
