// One perf record, wherever it lies, and where the fields of an event's records are.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "base/bytes.h"
#include "base/ids.h"
#include "base/time.h"

namespace ringside {

// PERF_FORMAT_LOST, which headers before Linux 6.0 lack.
inline constexpr std::uint64_t kFormatLost = 1U << 4U;

// `bytes` is the whole record, and holds at least its header.
struct Record {
    Bytes bytes;

    [[nodiscard]] std::uint32_t type() const { return load<perf_event_header>(bytes).type; }
    [[nodiscard]] std::uint16_t misc() const { return load<perf_event_header>(bytes).misc; }
    [[nodiscard]] Bytes body() const { return bytes.subspan(sizeof(perf_event_header)); }
};

// The first record in `bytes`, if all of it is there and its size makes sense.
[[nodiscard]] inline std::optional<Record> first_record(Bytes bytes) {
    if (bytes.size() < sizeof(perf_event_header)) {
        return std::nullopt;
    }
    const std::size_t size = load<perf_event_header>(bytes).size;
    if (size < sizeof(perf_event_header) || size > bytes.size()) {
        return std::nullopt;
    }
    return Record{bytes.first(size)};
}

// Calls `visit` with each whole record at the start of `bytes`, and returns what is left over.
Bytes for_each_record(Bytes bytes, const auto& visit) {
    while (const auto record = first_record(bytes)) {
        visit(*record);
        bytes = bytes.subspan(record->bytes.size());
    }
    return bytes;
}

// Each record's place depends on the one before, so the CPU would not fetch them early enough.
[[gnu::always_inline]] inline void fetch_ahead_of(const std::byte* record) {
    constexpr std::uintptr_t kLookAhead = 1024;
    const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(record) + kLookAhead;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the records, and is not read.
    __builtin_prefetch(reinterpret_cast<void*>(ahead));
}

// Whole records in time order, few enough to stay in the CPU's nearest cache.
struct Run {
    static constexpr std::size_t kLongest = 16 << 10;

    Bytes records{};
    Timestamp last = kTimeZero;
};

// The run at the start of `bytes` that is no later than `horizon`. A time of kNever ends it too.
[[nodiscard]] Run take_run(Bytes bytes, const auto& time_of, Timestamp horizon) {
    horizon = std::min(horizon, kNever - 1ns);
    std::size_t size = 0;
    Timestamp last = kTimeZero;
    while (const auto record =
               size < Run::kLongest ? first_record(bytes.subspan(size)) : std::nullopt) {
        fetch_ahead_of(record->bytes.data());
        const Timestamp time = time_of(*record);
        if (time > horizon || time < last) {
            break;
        }
        last = time;
        size += record->bytes.size();
    }
    return {bytes.first(size), last};
}

// The count in a PERF_RECORD_LOST.
[[nodiscard]] inline std::uint64_t lost_count(Record record) {
    ByteReader reader{record.body()};
    reader.take(sizeof(std::uint64_t));
    return reader.read<std::uint64_t>();
}

// When and where a record was made. What its event does not record is unknown, or kTimeZero.
struct Origin {
    Timestamp time = kTimeZero;
    CpuId cpu = kNoCpu;
    Task task{};
};

// A thread's registers in user mode, and the top of its stack, as a sample has copied them.
struct StackCopy {
    std::uint64_t abi = PERF_SAMPLE_REGS_ABI_NONE;  // None for a thread of the kernel's.
    std::uint64_t register_mask = 0;
    Bytes registers{};  // 64 bits for each bit of the mask.
    Bytes stack{};      // From the stack pointer upwards.
};

// What one member of a group had counted when its leader was sampled.
struct MemberCount {
    std::uint64_t id;
    std::uint64_t value;
};

// Worked out once from an event's attributes. Samples carry these fields at their start, and other
// records at their end.
class RecordLayout {
public:
    explicit RecordLayout(const perf_event_attr& attributes);

    // Nothing if the record is too short for its layout.
    [[nodiscard]] std::optional<Origin> origin_of(Record record) const {
        const Bytes block = block_of(record);
        const Offsets& at = offsets_for(record);
        if (block.size() < at.size) {
            return std::nullopt;
        }
        Origin origin;
        if (at.time != kAbsent) {
            origin.time = timestamp_from(load<std::uint64_t>(block, at.time));
        }
        if (at.cpu != kAbsent) {
            origin.cpu = load<CpuId>(block, at.cpu);
        }
        if (at.task != kAbsent) {
            origin.task = {load<Pid>(block, at.task), load<Tid>(block, at.task + sizeof(Pid))};
        }
        return origin;
    }

    // Where a sample's fields are in its body, if it has all of these and they never move.
    struct Fixed {
        std::size_t task;
        std::size_t time;
        std::size_t cpu;
        std::size_t raw;
    };
    [[nodiscard]] std::optional<Fixed> fixed() const;

    [[nodiscard]] Timestamp time_of(Record record) const {
        return timestamp_from(field_of(record, offsets_for(record).time).value_or(0));
    }

    [[nodiscard]] std::optional<std::uint64_t> id_of(Record record) const {
        return field_of(record, offsets_for(record).id);
    }

    // A sample's raw data. Empty if it has none or is cut short.
    [[nodiscard]] Bytes raw_of(Record sample) const;
    // The same for its call chain.
    [[nodiscard]] Bytes chain_of(Record sample) const;
    [[nodiscard]] std::uint64_t address_of(Record sample) const {
        return field_of(sample, sample_.address).value_or(0);
    }
    // Nothing if the event has one period for all.
    [[nodiscard]] std::optional<std::uint64_t> period_of(Record sample) const {
        return field_of(sample, sample_.period);
    }
    // What follows the raw data.
    [[nodiscard]] Bytes rest_of(Record sample) const;
    // Nothing unless the event copies both registers and stack.
    [[nodiscard]] std::optional<StackCopy> stack_of(Record sample) const;
    // Empty unless the event reads its group, with ids.
    [[nodiscard]] std::vector<MemberCount> counts_of(Record sample) const;

private:
    static constexpr std::size_t kAbsent = SIZE_MAX;

    struct Offsets {
        std::size_t id = kAbsent;
        std::size_t address = kAbsent;
        std::size_t task = kAbsent;
        std::size_t time = kAbsent;
        std::size_t cpu = kAbsent;
        std::size_t period = kAbsent;
        std::size_t size = 0;
    };

    [[nodiscard]] const Offsets& offsets_for(Record record) const {
        return record.type() == PERF_RECORD_SAMPLE ? sample_ : trailer_;
    }

    [[nodiscard]] Bytes block_of(Record record) const {
        const Bytes body = record.body();
        return record.type() == PERF_RECORD_SAMPLE
                   ? body
                   : body.last(std::min(trailer_.size, body.size()));
    }

    [[nodiscard]] std::optional<std::uint64_t> field_of(Record record, std::size_t offset) const {
        const Bytes block = block_of(record);
        if (offset == kAbsent || offset + sizeof(std::uint64_t) > block.size()) {
            return std::nullopt;
        }
        return load<std::uint64_t>(block, offset);
    }

    // Leaves `reader` after the call chain, which it returns.
    Bytes read_through_chain(ByteReader& reader) const;
    void skip_counts(ByteReader& reader) const;
    void skip_branches(ByteReader& reader) const;

    std::uint64_t sample_type_;
    std::uint64_t read_format_;
    std::uint64_t branch_format_;
    std::uint64_t user_registers_;
    Offsets sample_;
    Offsets trailer_;
};

}  // namespace ringside
