// Remembers the last half minute of the pump's records, so that it can be saved on request.
#pragma once

#include <deque>

#include "capture/notes.h"
#include "capture/record_sink.h"

namespace ringside {

class Timeline;

class RecentRecords final : public RecordSink {
public:
    // Whichever is reached first.
    static constexpr Duration kSpan = 30s;
    static constexpr std::size_t kByteLimit = 16 << 20;

    void take(Record record) override { append_bytes(chunks_.back().records, record.bytes); }
    void settle(Timestamp horizon) override;

    // Appends the records. If the stream's beginning is gone, a checkpoint takes its place: the
    // `preamble`, and the threads and open gaps that `timeline` knows of.
    void append_to(ByteBuffer& stream, Timestamp since, const Notes& preamble,
                   const Timeline& timeline, const NoteEncoder& encoder) const;

private:
    struct Chunk {
        Timestamp start;
        ByteBuffer records{};
    };

    std::deque<Chunk> chunks_{Chunk{kNever}};
    bool has_beginning_ = true;
    std::size_t closed_bytes_ = 0;  // In all chunks but the last.
    Timestamp end_ = kDawn;
};

}  // namespace ringside
