// One mapped perf ring: a control page, then a power of two of data pages.
//
// The kernel writes records and then publishes `data_head`. In a forward ring it never passes
// `data_tail`, which the reader publishes; it drops records instead. In an overwrite ring it writes
// backwards over the oldest records, and the reader publishes nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/system/mapping.h"
#include "perf/records/record.h"

namespace ringside {

// The size of a ring's data: always a power of two of pages.
class RingSize {
public:
    // The largest that is at most `bytes`, and at least one page.
    static RingSize at_most(std::size_t bytes);

    [[nodiscard]] std::size_t bytes() const { return bytes_; }
    [[nodiscard]] std::size_t mapped_bytes() const;

private:
    explicit RingSize(std::size_t bytes) : bytes_(bytes) {}

    std::size_t bytes_;
};

class Ring {
public:
    static Result<Ring> map(int event_fd, RingSize size, bool overwrite);

    // `mapping` is laid out as the kernel does it.
    Ring(Mapping mapping, RingSize size);

    // ---- Forward rings

    // Makes the records written so far visible to front().
    void refresh();

    // The oldest unread record. It lies in the ring itself unless it wraps around the end, and is
    // valid until the next call of front() or release().
    [[nodiscard]] std::optional<Record> front() {
        if (tail_ == head_) {
            return std::nullopt;
        }
        const Bytes ahead = data_.subspan(tail_ & (data_.size() - 1));
        const auto record = first_record(ahead.first(std::min(ahead.size(), head_ - tail_)));
        return record ? record : front_wrapped();
    }

    // The unread bytes up to the ring's end, or to where it overflowed.
    [[nodiscard]] Bytes unbroken() const {
        const Bytes ahead = data_.subspan(tail_ & (data_.size() - 1));
        const std::uint64_t end = full_at_ > tail_ ? full_at_.value_or(head_) : head_;
        return ahead.first(std::min(ahead.size(), end - tail_));
    }

    void pop(Bytes read) { tail_ += read.size(); }
    // As of now, and not of the last refresh().
    [[nodiscard]] bool is_quarter_full() const { return load_head() - tail_ >= data_.size() / 4; }

    // Lets the kernel write over what has been popped.
    void release();

    // Whether the last record popped is one after which the ring was seen to have no room.
    [[nodiscard]] bool just_passed_overflow() const { return full_at_ == tail_; }

    // ---- Overwrite rings

    struct Snapshot {
        ByteBuffer records;  // Oldest first.
        bool wrapped;        // Older records have been overwritten.
    };

    // Output must be paused.
    [[nodiscard]] Snapshot snapshot() const;

private:
    [[nodiscard]] perf_event_mmap_page& control() const;
    [[nodiscard]] std::uint64_t load_head() const;
    [[nodiscard]] std::size_t size_of_record_at(std::uint64_t position) const;
    void copy_out(std::uint64_t position, std::size_t size, ByteBuffer& to) const;
    std::optional<Record> front_wrapped();

    Mapping mapping_;
    Bytes data_;
    // Positions count bytes since the start, and never wrap.
    std::uint64_t head_ = 0;
    std::uint64_t tail_ = 0;
    std::optional<std::uint64_t> full_at_;
    ByteBuffer wrapped_record_;
};

}  // namespace ringside
