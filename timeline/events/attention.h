// How closely each domain is looked at, and how threads are put into domains.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/enum_array.h"

namespace ringside {

enum class Grouping : std::uint8_t { automatic, cgroup, process, count };

inline constexpr auto kGroupingNames = names_of<Grouping>({"auto", "cgroup", "process"});

enum class Attention : std::uint8_t {
    active,   // In full, down to threads and functions.
    passive,  // By time and mode alone.
    ignored,  // Summed into `other`.
    count
};

inline constexpr auto kAttentionNames = names_of<Attention>({"active", "passive", "ignored"});

// By a domain's name or id. Once any is active or passive, those that are not named are ignored,
// unless there is an entry for "all".
using AttentionList = std::map<std::string, Attention, std::less<>>;

// These two put the user's choices into a recording, so that it reads as the live run did.
struct GroupingChosen {
    Grouping grouping{};
};

// One entry of an AttentionList.
struct AttentionChosen {
    bool starts_list = true;
    std::string domain{};  // Empty for a list that has none.
    Attention attention{};
};

}  // namespace ringside
