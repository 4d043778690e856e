// Writes the pump's records to a file or a pipe, on a thread of its own.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/system/doorbell.h"
#include "capture/recording/compression.h"
#include "capture/sinks/record_sink.h"

namespace ringside {

struct RecordingTarget {
    UniqueFd fd;
    std::string name;  // For messages.
    bool compress = false;
};

class RecordingWriter final : public RecordSink {
public:
    // With more than this unwritten, the writer reports congestion.
    static constexpr std::size_t kQueueLimit = 8 << 20;

    RecordingWriter(RecordingTarget target, ByteBuffer header, Doorbell failure_bell);

    void take(Bytes records) override { append_bytes(filling_, records); }

    void settle(Timestamp horizon) override;
    [[nodiscard]] bool is_congested() const override {
        return !failed_ && unwritten_ > kQueueLimit;
    }

    // Readable once a write has failed. Everything after that is discarded.
    [[nodiscard]] int failure_fd() const { return failure_bell_.fd(); }

    // Waits until everything is written, and returns the size of the recording.
    [[nodiscard]] Result<std::uint64_t> finish();

private:
    Result<> write(Bytes bytes);
    Result<> write_until_stopped(const std::stop_token& stop, ByteBuffer header);

    RecordingTarget target_;
    Doorbell failure_bell_;
    // The pump's alone.
    ByteBuffer filling_;
    ByteBuffer packed_;
    Compressor compressor_;

    std::mutex mutex_;  // Guards `queued_`.
    std::condition_variable_any has_work_;
    ByteBuffer queued_;
    std::atomic<std::size_t> unwritten_ = 0;  // Queued or being written.
    std::atomic<bool> failed_ = false;

    // The thread's alone until it has been joined.
    std::uint64_t written_ = 0;
    Result<> outcome_;
    std::jthread thread_;
};

}  // namespace ringside
