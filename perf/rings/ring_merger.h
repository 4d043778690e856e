// Reads many forward rings as one stream in time order, and says where each one lost records.
//
// The kernel reports a loss only with the next record that fits, when it is over. But other rings
// go on meanwhile, so the merger announces a loss where it begins: after the last record before it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include "perf/rings/relabeller.h"
#include "perf/rings/ring.h"
#include "timeline/events/channel_kind.h"

namespace ringside {

struct RingName {
    ChannelKind channel;
    CpuId cpu;
    bool operator==(const RingName&) const = default;
};

class MergedStream {
public:
    MergedStream() = default;
    MergedStream(const MergedStream&) = delete;
    MergedStream& operator=(const MergedStream&) = delete;
    virtual ~MergedStream() = default;

    // One or more whole records.
    virtual void take(Bytes records) = 0;
    virtual void loss_began(RingName ring, Timestamp time) = 0;
    // `count` is zero if a ring was full but nothing came that had to be dropped.
    virtual void loss_ended(RingName ring, Timestamp time, std::uint64_t count) = 0;
};

class RingMerger {
public:
    explicit RingMerger(MergedStream& stream) : stream_(stream) {}

    // The ring must outlive the merger. All of its events must share `layout`. It takes the place
    // of any ring of that name.
    void add(Ring& ring, RingName name, const RecordLayout& layout, Relabeller relabeller = {});

    // One drain is: refresh(), any number of deliver_until(), release().
    void refresh();
    void deliver_until(Timestamp horizon);
    void release();

    [[nodiscard]] bool has_filling_ring() const {
        return std::ranges::any_of(
            cursors_, [](const Cursor& cursor) { return cursor.ring->is_quarter_full(); });
    }

    // The kernel counts what it drops during a pause as lost. Call this just before resuming.
    void excuse_pause(ChannelKind channel, Timestamp resuming);

    // Ends a loss that no later record has reported, given all that the ring's events dropped.
    void finish(RingName name, Timestamp time, std::uint64_t dropped);

private:
    struct Cursor {
        Ring* ring;
        RingName name;
        RecordLayout layout;
        Relabeller relabeller;
        Timestamp last_time = kTimeZero;
        bool losing = false;
        std::uint64_t reported = 0;  // The sum of its LOST records.
        std::deque<Timestamp> resumptions{};

        [[nodiscard]] bool is_excused(Timestamp time) const {
            return !resumptions.empty() && resumptions.front() <= time;
        }
    };

    struct Pending {
        Timestamp time;
        Cursor* cursor;
        Record record;
    };

    std::optional<Pending> look_ahead(Cursor& cursor);
    void begin_loss(Cursor& cursor);
    void deliver(const Pending& pending);
    void deliver_run(Cursor& cursor, Timestamp horizon);

    MergedStream& stream_;
    std::deque<Cursor> cursors_;
    std::vector<Pending> heap_;  // Each ring's oldest record, with the oldest of all on top.
};

}  // namespace ringside
