#include "capture/sinks/recent_records.h"

#include <algorithm>

#include "capture/recording/recording_format.h"

namespace ringside {
namespace {

constexpr Duration kBlockSpan = 1s;
constexpr std::size_t kBlockBytes = 256 << 10;
// Packing must leave the pump time for the rings. What comes faster than this is kept as it is.
constexpr std::int64_t kBytesPackedASecond = 24 << 20;

}  // namespace

void RecentRecords::settle(Timestamp horizon) {
    filled_ = {std::min(filled_.start, horizon), horizon};
    if (filled_.length() >= kBlockSpan || filling_.size() >= kBlockBytes) {
        flush();
    }
}

SharedBlock RecentRecords::make_block() {
    ByteBuffer packed;
    if (packing_paid_until_ > filled_.end + kBlockSpan ||
        !compressor_.append_frames(packed, filling_)) {
        return std::make_shared<RecordBlock>(RecordBlock{filling_});
    }
    packing_paid_until_ = std::max(packing_paid_until_, filled_.start) +
                          Duration{1s} * std::ssize(filling_) / kBytesPackedASecond;
    packed.shrink_to_fit();
    return std::make_shared<RecordBlock>(RecordBlock{std::move(packed), true});
}

void RecentRecords::flush() {
    if (filled_.start == kNever || (filled_.empty() && filling_.empty())) {
        return;
    }
    append_round_end(filling_);
    const SharedBlock block = make_block();
    entries_.push_back({filled_, block});
    bytes_ += block->bytes.size();
    for (Pin& pin : pins_) {
        if (const auto stretch = pin.stretch.lock()) {
            stretch->blocks.push_back(block);
            stretch->interval.end = filled_.end;
            pin.growth += block->bytes.size();
        }
    }
    std::erase_if(pins_, [this](const Pin& pin) {
        return pin.stretch.expired() || pin.growth > limits_.bytes;
    });
    filling_.clear();
    filled_.start = filled_.end;
}

void RecentRecords::trim() {
    while (entries_.size() > 1) {
        const Duration age = filled_.end - entries_.front().interval.end;
        if (age <= limits_.span + kBlockSpan &&
            (bytes_ <= limits_.bytes || age < limits_.least_span)) {
            return;
        }
        bytes_ -= entries_.front().block->bytes.size();
        entries_.pop_front();
        has_beginning_ = false;
    }
}

Stretch RecentRecords::since(Timestamp since) {
    flush();
    if (entries_.empty()) {
        return {{filled_.end, filled_.end}, true};
    }
    const auto later = std::ranges::upper_bound(
        entries_, since, {}, [](const Entry& entry) { return entry.interval.start; });
    const auto first = later == entries_.begin() ? later : std::prev(later);
    Stretch stretch{{first->interval.start, filled_.end},
                    has_beginning_ && first == entries_.begin()};
    std::ranges::transform(first, entries_.end(), std::back_inserter(stretch.blocks),
                           &Entry::block);
    return stretch;
}

std::shared_ptr<const Stretch> RecentRecords::pin(Timestamp since) {
    auto stretch = std::make_shared<Stretch>(this->since(since));
    pins_.push_back({stretch});
    return stretch;
}

}  // namespace ringside
