// Sums that are kept by name: a domain's delays, exits, counters and samples; a CPU's interrupts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/ids.h"
#include "base/time.h"
#include "timeline/store/indices.h"
#include "timeline/store/limits.h"
#include "timeline/store/wait_counts.h"

namespace ringside {

enum class TallyKind : std::uint8_t {
    delay,      // By the DomainIndex of what held the CPU.
    exit,       // By the number of a name.
    interrupt,  // The same.
    counter,    // By its place in the table of counters.
    counting,   // The same. Its time is how long the domain ran, and its count the ns counted.
    stack,      // By a SampleKey. Its time is the samples' weight.
    // These have their keys in wait_tallies.h.
    hold_up,
    making_room,
    disk_traffic,
    pressure,
    none,
};

struct TallyKey {
    TallyKind kind;
    std::uint32_t id;

    auto operator<=>(const TallyKey&) const = default;
};

[[nodiscard]] constexpr TallyKey delay_by(DomainIndex holder) {
    return {TallyKind::delay, number(holder)};
}

struct Tally {
    std::int64_t count = 0;
    Duration time{};

    Tally& operator+=(const Tally& other) {
        count += other.count;
        time += other.time;
        return *this;
    }
    Tally operator-() const { return {-count, -time}; }
};

// A hash table in one block of memory. Adding a key moves the others.
class Tallies {
public:
    using Entry = std::pair<TallyKey, Tally>;

    [[gnu::always_inline]] Tally& operator[](TallyKey key) {
        // Most keys lie in the first place that they could have.
        Entry* slot = size_ == 0 ? nullptr : &slots_[home_of(key)];
        return slot != nullptr && slot->first == key ? slot->second : find_or_add(key);
    }

    void prefetch(TallyKey key) const { __builtin_prefetch(slots_.data() + home_of(key)); }

    // Every wait adds to these, so they need no look-up.
    [[nodiscard]] WaitCounts& waits() { return waits_; }
    [[nodiscard]] const WaitCounts& waits() const { return waits_; }

    // Zero if there is none.
    [[nodiscard]] Tally at(TallyKey key) const {
        return slots_.empty() ? Tally{} : slots_[place_of(key)].second;
    }

    // In the order of their ids.
    [[nodiscard]] std::vector<Entry> of(TallyKind kind) const;
    [[nodiscard]] std::size_t size() const { return size_; }
    void clear();

    // Moves each sum of that kind to the id that `heir_of` gives for its own.
    template <class Index>
    void rekey(TallyKind kind, const auto& heir_of) {
        const auto new_key = [&](TallyKey key) {
            return key.kind == kind ? TallyKey{kind, number(heir_of(static_cast<Index>(key.id)))}
                                    : key;
        };
        const auto moves = [&](const Entry& entry) { return new_key(entry.first) != entry.first; };
        if (std::ranges::none_of(slots_, moves)) {
            return;
        }
        Tallies rekeyed;
        rekeyed.waits_ = waits_;
        for (const auto& [key, tally] : slots_) {
            if (key != kFree) {
                rekeyed[new_key(key)] += tally;
            }
        }
        *this = std::move(rekeyed);
    }

    Tallies& operator+=(const Tallies& other);
    Tallies& operator-=(const Tallies& other);

private:
    static constexpr TallyKey kFree{TallyKind::none, 0};

    [[nodiscard]] std::size_t home_of(TallyKey key) const {
        return ((key.id * 0x9E3779B1U >> 12U) + static_cast<std::uint8_t>(key.kind)) & mask_;
    }

    // Where it is, or would go.
    [[nodiscard]] std::size_t place_of(TallyKey key) const {
        std::size_t place = home_of(key);
        while (slots_[place].first != key && slots_[place].first != kFree) {
            place = (place + 1) & mask_;
        }
        return place;
    }
    Tally& find_or_add(TallyKey key);

    std::vector<Entry> slots_;  // A power of two of them, and never full.
    std::uint32_t mask_ = 0;
    std::uint32_t size_ = 0;
    WaitCounts waits_{};
};

// Numbers for the names of interrupts and of exits.
class NameTable {
public:
    explicit NameTable(LimitsReached& limits) : limits_(limits) {}

    std::uint32_t number_of(std::string_view name) {
        if (const auto found = numbers_.find(name); found != numbers_.end()) {
            return found->second;
        }
        if (name.empty() || !limits_.request_room(Limit::event_names, names_.size())) {
            return 0;
        }
        names_.emplace_back(name);
        return numbers_[names_.back()] = static_cast<std::uint32_t>(names_.size() - 1);
    }

    const std::string& operator[](std::uint32_t number) const { return names_[number]; }
    [[nodiscard]] const std::deque<std::string>& all() const { return names_; }

private:
    LimitsReached& limits_;
    std::deque<std::string> names_{"unknown"};
    std::unordered_map<std::string_view, std::uint32_t> numbers_;
};

}  // namespace ringside
