#include "capture/import/record_sorter.h"

#include <algorithm>

namespace ringside {
namespace {

constexpr std::size_t kMostSpares = 1024;

constexpr auto kComesLater = [](const auto& left, const auto& right) {
    return std::pair{left.next, left.serial} > std::pair{right.next, right.serial};
};

}  // namespace

ByteBuffer RecordSorter::copy_of(Bytes records) {
    ByteBuffer copy;
    if (!spare_.empty()) {
        copy = std::move(spare_.back());
        spare_.pop_back();
    }
    copy.assign(records.begin(), records.end());
    return copy;
}

void RecordSorter::add(const Run& run, std::shared_ptr<const void> owner) {
    const auto first = first_record(run.records);
    if (!first) {
        return;
    }
    ByteBuffer copy = owner ? ByteBuffer{} : copy_of(run.records);
    const Bytes records = owner ? run.records : Bytes{copy};
    held_bytes_ += records.size() + sizeof(Held);
    heap_.push_back({std::min(time_of_(*first), run.last), ++serial_, run.last, records,
                     std::move(owner), std::move(copy)});
    std::ranges::push_heap(heap_, kComesLater);
    newest_ = std::max(newest_, run.last);
    if (held_bytes_ > kByteLimit) {
        pass_on(kNever, kByteLimit / 2);
    }
}

void RecordSorter::end_round() {
    pass_on(std::exchange(newest_of_previous_round_, newest_));
}

void RecordSorter::pass_on(Timestamp limit, std::size_t down_to) {
    while (held_bytes_ > down_to && heap_.front().next <= limit) {
        std::ranges::pop_heap(heap_, kComesLater);
        Held& run = heap_.back();
        const Held& rival = heap_.front();
        const Timestamp turn_ends =
            heap_.size() == 1
                ? limit
                : std::min(limit, rival.next - (rival.serial < run.serial ? 1ns : 0ns));
        const Bytes rest = run.records.subspan(run.passed);
        std::size_t size = run.last <= turn_ends
                               ? rest.size()
                               : first_record(rest).value_or(Record{rest}).bytes.size();
        while (const auto record = first_record(rest.subspan(size))) {
            if (run.next = time_of_(*record); run.next > turn_ends) {
                break;
            }
            size += record->bytes.size();
        }
        take_(rest.first(size));
        if (run.passed += size; run.passed < run.records.size()) {
            std::ranges::push_heap(heap_, kComesLater);
            continue;
        }
        held_bytes_ -= run.records.size() + sizeof(Held);
        if (!run.owner && spare_.size() < kMostSpares) {
            spare_.push_back(std::move(run.copy));
        }
        heap_.pop_back();
    }
}

}  // namespace ringside
