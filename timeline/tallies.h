// Sums that are kept by name: a domain's delays, exits, counters and samples; a CPU's interrupts.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/time.h"

namespace ringside {

enum class TallyKind : std::uint8_t {
    delay,      // By the DomainIndex of what held the CPU.
    exit,       // By the number of a name.
    interrupt,  // The same.
    counter,    // By its place in the table of counters.
    stack,      // By its place in the profile.
};

struct TallyKey {
    TallyKind kind;
    std::uint32_t id;

    auto operator<=>(const TallyKey&) const = default;
};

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

struct Tallies : std::map<TallyKey, Tally> {
    [[nodiscard]] auto of(TallyKind kind) const {
        return std::ranges::subrange{lower_bound({kind, 0}), upper_bound({kind, UINT32_MAX})};
    }

    Tallies& operator+=(const Tallies& other) {
        for (const auto& [key, tally] : other) {
            (*this)[key] += tally;
        }
        return *this;
    }
    Tallies& operator-=(const Tallies& other) {
        for (const auto& [key, tally] : other) {
            (*this)[key] += -tally;
        }
        return *this;
    }
};

// Numbers for the names of interrupts and of exits.
class NameTable {
public:
    // Past this many, new names become "unknown".
    static constexpr std::size_t kLimit = 8192;

    std::uint32_t number_of(std::string_view name) {
        if (const auto found = numbers_.find(name); found != numbers_.end()) {
            return found->second;
        }
        if (name.empty() || names_.size() == kLimit) {
            return 0;
        }
        names_.emplace_back(name);
        return numbers_[names_.back()] = static_cast<std::uint32_t>(names_.size() - 1);
    }

    const std::string& operator[](std::uint32_t number) const { return names_[number]; }

private:
    std::deque<std::string> names_{"unknown"};
    std::unordered_map<std::string_view, std::uint32_t> numbers_;
};

}  // namespace ringside
