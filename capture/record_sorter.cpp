#include "capture/record_sorter.h"

#include <algorithm>

namespace ringside {

void RecordSorter::add(Record record, Timestamp time) {
    entries_.push_back({time, static_cast<std::uint32_t>(held_.size()),
                        static_cast<std::uint32_t>(record.bytes.size())});
    append_bytes(held_, record.bytes);
    newest_ = std::max(newest_, time);
    if (held_.size() > kByteLimit) {
        sort();
        pass_on(entries_[entries_.size() / 2].time);
    }
}

void RecordSorter::end_round() {
    pass_on(std::exchange(newest_of_previous_round_, newest_));
}

void RecordSorter::sort() {
    if (!std::ranges::is_sorted(entries_, {}, &Entry::time)) {
        std::ranges::stable_sort(entries_, {}, &Entry::time);
    }
}

void RecordSorter::pass_on(Timestamp limit) {
    sort();
    const auto first_kept = std::ranges::upper_bound(entries_, limit, {}, &Entry::time);
    if (first_kept == entries_.begin()) {
        return;
    }
    const auto bytes_of_entry = [this](const Entry& entry) {
        return Bytes{held_}.subspan(entry.offset, entry.size);
    };
    std::for_each(entries_.begin(), first_kept,
                  [&](const Entry& entry) { take_(Record{bytes_of_entry(entry)}); });
    entries_.erase(entries_.begin(), first_kept);
    spare_.clear();
    for (Entry& entry : entries_) {
        const Bytes bytes = bytes_of_entry(entry);
        entry.offset = static_cast<std::uint32_t>(spare_.size());
        append_bytes(spare_, bytes);
    }
    held_.swap(spare_);
}

}  // namespace ringside
