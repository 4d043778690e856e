#include "perf/records/record.h"

#include <bit>

namespace ringside {
namespace {

constexpr std::uint64_t kWord = sizeof(std::uint64_t);
constexpr std::uint64_t kTimes = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

// A count from a damaged record must not overflow when it is multiplied.
std::uint64_t read_count(ByteReader& reader) {
    return std::min<std::uint64_t>(reader.read<std::uint64_t>(), UINT16_MAX);
}

std::uint64_t count_bits(std::uint64_t bits) {
    return static_cast<std::uint64_t>(std::popcount(bits));
}

}  // namespace

RecordLayout::RecordLayout(const perf_event_attr& attributes)
    : sample_type_(attributes.sample_type),
      read_format_(attributes.read_format),
      branch_format_(attributes.branch_sample_type),
      user_registers_(attributes.sample_regs_user) {
    const auto place = [this](Offsets& offsets, std::uint64_t bit, std::size_t* offset = nullptr) {
        if ((sample_type_ & bit) == 0) {
            return;
        }
        if (offset != nullptr) {
            *offset = offsets.size;
        }
        offsets.size += kWord;
    };
    // With an identifier, the id is at a place that is the same for every event of a file.
    const bool has_identifier = (sample_type_ & PERF_SAMPLE_IDENTIFIER) != 0;
    place(sample_, PERF_SAMPLE_IDENTIFIER, &sample_.id);
    place(sample_, PERF_SAMPLE_IP, &sample_.address);
    place(sample_, PERF_SAMPLE_TID, &sample_.task);
    place(sample_, PERF_SAMPLE_TIME, &sample_.time);
    place(sample_, PERF_SAMPLE_ADDR);
    place(sample_, PERF_SAMPLE_ID, has_identifier ? nullptr : &sample_.id);
    place(sample_, PERF_SAMPLE_STREAM_ID);
    place(sample_, PERF_SAMPLE_CPU, &sample_.cpu);
    place(sample_, PERF_SAMPLE_PERIOD, &sample_.period);
    if (attributes.sample_id_all != 0) {
        place(trailer_, PERF_SAMPLE_TID, &trailer_.task);
        place(trailer_, PERF_SAMPLE_TIME, &trailer_.time);
        place(trailer_, PERF_SAMPLE_ID, &trailer_.id);
        place(trailer_, PERF_SAMPLE_STREAM_ID);
        place(trailer_, PERF_SAMPLE_CPU, &trailer_.cpu);
        place(trailer_, PERF_SAMPLE_IDENTIFIER, &trailer_.id);
    }
}

std::optional<RecordLayout::Fixed> RecordLayout::fixed() const {
    constexpr std::uint64_t kNeeded =
        PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
    if ((sample_type_ & (kNeeded | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN)) != kNeeded) {
        return std::nullopt;
    }
    return Fixed{sample_.task, sample_.time, sample_.cpu, sample_.size};
}

void RecordLayout::skip_counts(ByteReader& reader) const {
    const std::uint64_t members = (read_format_ & PERF_FORMAT_GROUP) != 0 ? read_count(reader) : 1;
    const std::uint64_t times = count_bits(read_format_ & kTimes);
    const std::uint64_t per_member = 1 + count_bits(read_format_ & (PERF_FORMAT_ID | kFormatLost));
    reader.take((times + members * per_member) * kWord);
}

Bytes RecordLayout::read_through_chain(ByteReader& reader) const {
    reader.take(sample_.size);
    if ((sample_type_ & PERF_SAMPLE_READ) != 0) {
        skip_counts(reader);
    }
    return (sample_type_ & PERF_SAMPLE_CALLCHAIN) != 0 ? reader.take(read_count(reader) * kWord)
                                                       : Bytes{};
}

Bytes RecordLayout::chain_of(Record sample) const {
    ByteReader reader{sample.body()};
    return read_through_chain(reader);
}

Bytes RecordLayout::raw_of(Record sample) const {
    ByteReader reader{sample.body()};
    read_through_chain(reader);
    return (sample_type_ & PERF_SAMPLE_RAW) != 0 ? reader.take(reader.read<std::uint32_t>())
                                                 : Bytes{};
}

Bytes RecordLayout::rest_of(Record sample) const {
    ByteReader reader{sample.body()};
    read_through_chain(reader);
    reader.take((sample_type_ & PERF_SAMPLE_RAW) != 0 ? reader.read<std::uint32_t>() : 0);
    return reader.rest();
}

void RecordLayout::skip_branches(ByteReader& reader) const {
    constexpr std::uint64_t kWithCounters = 1U << 19U;  // Headers before Linux 6.8 lack it.
    const std::uint64_t count = read_count(reader);
    const std::uint64_t indices = count_bits(branch_format_ & PERF_SAMPLE_BRANCH_HW_INDEX);
    reader.take((indices + count * (3 + count_bits(branch_format_ & kWithCounters))) * kWord);
}

std::optional<StackCopy> RecordLayout::stack_of(Record sample) const {
    constexpr std::uint64_t kNeeded = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    if ((sample_type_ & kNeeded) != kNeeded) {
        return std::nullopt;
    }
    ByteReader reader{rest_of(sample)};
    if ((sample_type_ & PERF_SAMPLE_BRANCH_STACK) != 0) {
        skip_branches(reader);
    }
    StackCopy copy{reader.read<std::uint64_t>(), user_registers_};
    if (copy.abi != PERF_SAMPLE_REGS_ABI_NONE) {
        copy.registers = reader.take(count_bits(user_registers_) * kWord);
    }
    // The kernel leaves room for all that was asked for, and then says how much it has filled.
    const Bytes room = reader.take(reader.read<std::uint64_t>());
    copy.stack = room.first(std::min<std::uint64_t>(room.size(), reader.read<std::uint64_t>()));
    return copy;
}

std::vector<MemberCount> RecordLayout::counts_of(Record sample) const {
    constexpr std::uint64_t kNeeded = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
    std::vector<MemberCount> counts;
    if ((sample_type_ & PERF_SAMPLE_READ) == 0 || (read_format_ & kNeeded) != kNeeded) {
        return counts;
    }
    ByteReader reader{sample.body()};
    reader.take(sample_.size);
    const std::uint64_t members = read_count(reader);
    reader.take(count_bits(read_format_ & kTimes) * kWord);
    while (counts.size() < members && !reader.overran()) {
        const auto value = reader.read<std::uint64_t>();
        counts.push_back({reader.read<std::uint64_t>(), value});
        reader.take(count_bits(read_format_ & kFormatLost) * kWord);
    }
    return counts;
}

}  // namespace ringside
