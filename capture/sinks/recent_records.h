// Remembers the latest of the pump's records, compressed, so that they can be saved on request.
#pragma once

#include <deque>

#include "capture/recording/compression.h"
#include "capture/recording/dump.h"
#include "capture/sinks/record_sink.h"

namespace ringside {

// An unbroken part of the stream.
struct Stretch {
    Interval interval{};
    bool has_beginning = false;  // It starts where the stream does.
    std::vector<SharedBlock> blocks{};
};

class RecentRecords final : public RecordSink {
public:
    struct Limits {
        Duration span;
        std::size_t bytes;
        Duration least_span{};  // This much is kept even if it takes more memory.
    };

    explicit RecentRecords(Limits limits) : limits_(limits) {}

    void take(Bytes records) override { append_bytes(filling_, records); }
    void settle(Timestamp horizon) override;

    void set_limits(Limits limits) { limits_ = limits; }
    // Forgets what is beyond the limits. Pin what is needed first.
    void trim();

    // From `since`, or a little earlier, until now, as far as that is still kept.
    [[nodiscard]] Stretch since(Timestamp since);
    // The same, but it then grows with the stream, by up to the limit on memory, for as long as it
    // is held. Call flush() before reading it.
    [[nodiscard]] std::shared_ptr<const Stretch> pin(Timestamp since);
    void flush();

private:
    struct Entry {
        Interval interval;
        SharedBlock block;
    };

    struct Pin {
        std::weak_ptr<Stretch> stretch;
        std::size_t growth = 0;
    };

    [[nodiscard]] SharedBlock make_block();

    Limits limits_;
    ByteBuffer filling_;
    Interval filled_{kNever, kTimeZero};
    std::deque<Entry> entries_;
    std::size_t bytes_ = 0;
    bool has_beginning_ = true;
    std::vector<Pin> pins_;
    Compressor compressor_;
    Timestamp packing_paid_until_ = kTimeZero;
};

}  // namespace ringside
