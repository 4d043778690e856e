#include "capture/live/stretch_recorder.h"

#include <algorithm>
#include <cstdint>
#include <thread>
#include <utility>

namespace ringside {
namespace {

// Presents, stacks and readings are told some time after they happened, and names after that.
constexpr Duration kTimeForLateNotes = 750ms;
constexpr Duration kLongestWaitForNames = 20s;  // A large program's symbols take seconds to read.

}  // namespace

class StretchRecorder::Tap final : public StretchRecording {
public:
    Tap(StretchRecorder& recorder, Pump& pump, std::unique_ptr<RecordingWriter> writer)
        : recorder_(recorder), pump_(pump), writer_(std::move(writer)) {}
    ~Tap() override { detach(); }

    [[nodiscard]] int failure_fd() const override { return writer_->failure_fd(); }

    void end() override {
        pump_.visit_present([this] {
            if (!recorder_.has_stream_ended_) {
                recorder_.tell(*writer_, {WindowEnded{}});
                ended_ = monotonic_now();
            }
        });
    }

    Result<> finish() override {
        std::this_thread::sleep_until(ended_ + kTimeForLateNotes);
        while (recorder_.named_.load() < ended_ + kTimeForLateNotes / 3 &&
               monotonic_now() < ended_ + kLongestWaitForNames) {
            std::this_thread::sleep_for(20ms);
        }
        detach();
        const Result<std::uint64_t> size = writer_->finish();
        return size ? Result<>{} : std::unexpected(size.error());
    }

private:
    void detach() {
        pump_.visit_present([this] {
            if (std::erase(recorder_.writers_, writer_.get()) != 0 &&
                !recorder_.has_stream_ended_) {
                recorder_.tell(*writer_, {WindowClosed{}});
            }
        });
    }

    StretchRecorder& recorder_;
    Pump& pump_;
    std::unique_ptr<RecordingWriter> writer_;
    Timestamp ended_ = kTimeZero;
};

void StretchRecorder::take(Bytes records) {
    for (RecordingWriter* writer : writers_) {
        writer->take(records);
    }
}

void StretchRecorder::settle(Timestamp horizon) {
    horizon_ = horizon;
    for (RecordingWriter* writer : writers_) {
        writer->settle(horizon);
    }
}

bool StretchRecorder::is_congested() const {
    return std::ranges::any_of(writers_, &RecordingWriter::is_congested);
}

void StretchRecorder::tell(RecordingWriter& writer, const Notes& notes) const {
    ByteBuffer records;
    encoder_.append_to(records, notes, horizon_);
    writer.take(records);
    writer.settle(horizon_);
}

std::unique_ptr<StretchRecording> StretchRecorder::begin(Pump& pump,
                                                         std::unique_ptr<RecordingWriter> writer,
                                                         const Notes& opening) {
    tell(*writer, opening);
    writers_.push_back(writer.get());
    return std::make_unique<Tap>(*this, pump, std::move(writer));
}

}  // namespace ringside
