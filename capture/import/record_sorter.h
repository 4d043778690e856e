// Puts records in time order that were written one CPU's ring after another.
//
// perf ends each pass over the rings with a marker. No later record is older than the newest of the
// pass before the last, so only two passes need to be held. They come in runs that are in order
// already, so runs are merged, and looked into only where they overlap.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "perf/records/record.h"

namespace ringside {

class RecordSorter {
public:
    // Old files have no markers. Past this much, the older half is passed on regardless.
    static constexpr std::size_t kByteLimit = 256 << 20;

    RecordSorter(std::function<Timestamp(Record)> time_of, std::function<void(Bytes)> take)
        : time_of_(std::move(time_of)), take_(std::move(take)) {}

    // It is copied, unless an `owner` keeps it where it is. Records of the same time keep their
    // order.
    void add(const Run& run, std::shared_ptr<const void> owner = nullptr);
    void end_round();
    void flush() { pass_on(kNever); }

private:
    struct Held {
        Timestamp next;
        std::uint64_t serial;
        Timestamp last;
        Bytes records;
        std::shared_ptr<const void> owner;
        ByteBuffer copy;  // If there is no owner.
        std::size_t passed = 0;
    };

    [[nodiscard]] ByteBuffer copy_of(Bytes records);
    void pass_on(Timestamp limit, std::size_t down_to = 0);

    std::function<Timestamp(Record)> time_of_;
    std::function<void(Bytes)> take_;
    std::vector<Held> heap_;  // The one whose next record is the oldest is on top.
    std::vector<ByteBuffer> spare_;
    std::size_t held_bytes_ = 0;
    std::uint64_t serial_ = 0;
    Timestamp newest_ = kTimeZero;
    Timestamp newest_of_previous_round_ = kTimeZero;
};

}  // namespace ringside
