// Puts records in time order that were written one CPU's ring after another.
//
// perf ends each pass over the rings with a marker. No later record is older than the newest of the
// pass before the last, so only two passes need to be held.
#pragma once

#include <functional>
#include <vector>

#include "perf/record.h"

namespace ringside {

class RecordSorter {
public:
    // Old files have no markers. Past this much, the older half is passed on regardless.
    static constexpr std::size_t kByteLimit = 256 << 20;

    explicit RecordSorter(std::function<void(Record)> take) : take_(std::move(take)) {}

    // Records of the same time keep their order.
    void add(Record record, Timestamp time);
    void end_round();
    void flush() { pass_on(kNever); }

private:
    struct Entry {
        Timestamp time;
        std::uint32_t offset;
        std::uint32_t size;
    };

    void sort();
    void pass_on(Timestamp limit);

    std::function<void(Record)> take_;
    ByteBuffer held_;
    ByteBuffer spare_;
    std::vector<Entry> entries_;
    Timestamp newest_ = kDawn;
    Timestamp newest_of_previous_round_ = kDawn;
};

}  // namespace ringside
