#include "capture/recent_records.h"

#include <algorithm>

#include "capture/checkpoint.h"
#include "capture/recording_format.h"
#include "timeline/timeline.h"

namespace ringside {
namespace {

constexpr Duration kChunkSpan = 1s;
constexpr std::size_t kChunkBytes = 512 << 10;

}  // namespace

void RecentRecords::settle(Timestamp horizon) {
    end_ = horizon;
    Chunk& last = chunks_.back();
    last.start = std::min(last.start, horizon);
    if (horizon - last.start < kChunkSpan && last.records.size() < kChunkBytes) {
        return;
    }
    closed_bytes_ += last.records.size();
    ByteBuffer spare;
    while (chunks_.size() > 1 &&
           (closed_bytes_ > kByteLimit || horizon - chunks_[1].start > kSpan)) {
        closed_bytes_ -= chunks_.front().records.size();
        spare = std::move(chunks_.front().records);
        chunks_.pop_front();
        has_beginning_ = false;
    }
    // Using the memory again saves page faults, unless it is what a burst left behind.
    spare.clear();
    if (spare.capacity() > 2 * chunks_.back().records.size()) {
        spare.shrink_to_fit();
    }
    chunks_.push_back({horizon, std::move(spare)});
}

void RecentRecords::append_to(ByteBuffer& stream, Timestamp since, const Notes& preamble,
                              const Timeline& timeline, const NoteEncoder& encoder) const {
    const auto later = std::ranges::upper_bound(chunks_, since, {}, &Chunk::start);
    const auto first = later == chunks_.begin() ? later : std::prev(later);
    if (!has_beginning_ || first != chunks_.begin()) {
        const Timestamp start = first->start;
        Notes checkpoint = preamble;
        std::ranges::move(checkpoint_of(timeline, start), std::back_inserter(checkpoint));
        checkpoint.emplace_back(WindowOpened{});
        encoder.append_to(stream, checkpoint, start);
    }
    for (const Chunk& chunk : std::ranges::subrange{first, chunks_.end()}) {
        append_bytes(stream, chunk.records);
        append_round_end(stream);
    }
    encoder.append_to(stream, Notes{WindowClosed{}}, end_);
}

}  // namespace ringside
