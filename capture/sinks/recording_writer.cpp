#include "capture/sinks/recording_writer.h"

#include <pthread.h>

#include <cerrno>

#include "base/system/patient_output.h"
#include "capture/recording/compression.h"
#include "capture/recording/recording_format.h"

namespace ringside {

RecordingWriter::RecordingWriter(RecordingTarget target, ByteBuffer header, Doorbell failure_bell)
    : target_(std::move(target)),
      failure_bell_(std::move(failure_bell)),
      thread_([this, header = std::move(header)](const std::stop_token& stop) {
          pthread_setname_np(pthread_self(), "ringside-write");
          outcome_ = write_until_stopped(stop, header);
          if (!outcome_) {
              failed_ = true;
              failure_bell_.ring();
          }
      }) {}

// The pump compresses, because on an overloaded machine the writer's thread gets too little CPU.
void RecordingWriter::settle(Timestamp /*horizon*/) {
    if (!filling_.empty() && !failed_) {
        packed_.clear();
        if (target_.compress && compressor_.append_compressed(packed_, filling_)) {
            filling_.swap(packed_);
        }
        unwritten_ += filling_.size();
        const std::scoped_lock lock{mutex_};
        if (queued_.empty()) {
            queued_.swap(filling_);
        } else {
            append_bytes(queued_, filling_);
        }
        has_work_.notify_one();
    }
    filling_.clear();
}

Result<> RecordingWriter::write(Bytes bytes) {
    const auto result = write_patiently(target_.fd.get(), bytes);
    if (result) {
        written_ += bytes.size();
        return {};
    }
    if (result.error().code == EPIPE) {
        return fail("the reader of {} has gone away, so the recording ends here", target_.name);
    }
    return fail("cannot write {}: {}; it holds what was recorded up to now", target_.name,
                result.error().message);
}

Result<> RecordingWriter::write_until_stopped(const std::stop_token& stop, ByteBuffer header) {
    if (target_.compress) {
        Compressor::append_announcement(header);
    }
    TRY(write(header));
    ByteBuffer records;

    while (true) {
        std::unique_lock lock{mutex_};
        if (!has_work_.wait(lock, stop, [this] { return !queued_.empty(); })) {
            return {};
        }
        records.clear();
        records.swap(queued_);
        lock.unlock();

        const std::size_t size = records.size();
        append_round_end(records);
        TRY(write(records));
        unwritten_ -= size;
    }
}

Result<std::uint64_t> RecordingWriter::finish() {
    thread_.request_stop();
    thread_.join();
    TRY(Result<>{outcome_});
    return written_;
}

}  // namespace ringside
