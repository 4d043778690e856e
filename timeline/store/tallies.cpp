#include "timeline/store/tallies.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace ringside {

Tally& Tallies::find_or_add(TallyKey key) {
    if (Entry* slot = size_ == 0 ? nullptr : &slots_[place_of(key)];
        slot != nullptr && slot->first == key) {
        return slot->second;
    }
    if (4 * (std::size_t{size_} + 1) > 3 * slots_.size()) {
        const std::vector<Entry> earlier = std::exchange(
            slots_, std::vector<Entry>(std::max<std::size_t>(2 * slots_.size(), 4), {kFree, {}}));
        mask_ = static_cast<std::uint32_t>(slots_.size() - 1);
        for (const Entry& entry : earlier) {
            slots_[place_of(entry.first)] = entry;
        }
    }
    ++size_;
    Entry& slot = slots_[place_of(key)];
    slot.first = key;
    return slot.second;
}

void Tallies::clear() {
    *this = {};
}

std::vector<Tallies::Entry> Tallies::of(TallyKind kind) const {
    std::vector<Entry> entries;
    std::ranges::copy_if(slots_, std::back_inserter(entries),
                         [kind](const Entry& entry) { return entry.first.kind == kind; });
    std::ranges::sort(entries, {}, &Entry::first);
    return entries;
}

Tallies& Tallies::operator+=(const Tallies& other) {
    std::ranges::transform(waits_, other.waits_, waits_.begin(), std::plus{});
    for (const auto& [key, tally] : other.slots_) {
        if (key != kFree) {
            (*this)[key] += tally;
        }
    }
    return *this;
}

Tallies& Tallies::operator-=(const Tallies& other) {
    std::ranges::transform(waits_, other.waits_, waits_.begin(), std::minus{});
    for (const auto& [key, tally] : other.slots_) {
        if (key != kFree) {
            (*this)[key] += -tally;
        }
    }
    return *this;
}

}  // namespace ringside
