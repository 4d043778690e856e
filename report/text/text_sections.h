// The sections of the text report, and what they share. A section with nothing to say is empty.
#pragma once

#include <span>

#include "base/text.h"
#include "query/summary/summary.h"
#include "report/text/table.h"

namespace ringside {

inline constexpr std::size_t kRowLimit = 12;
inline constexpr const char* kUnknown = "-";

using Cells = std::vector<std::string>;

template <class Item>
std::span<const Item> top_of(const std::vector<Item>& items) {
    return std::span{items}.first(std::min(items.size(), kRowLimit));
}

inline std::string rest_of(std::size_t count) {
    return count > kRowLimit
               ? fmt::format("and {} more; --format json lists all\n", count - kRowLimit)
               : "";
}

inline std::string percent(std::optional<Duration> part, Duration whole) {
    if (!part || whole <= 0ns) {
        return kUnknown;
    }
    return fmt::format("{:.1f}%", 100 * seconds_of(*part) / seconds_of(whole));
}

// Whether enough is missing to show in a percentage.
inline bool is_partial(Duration known, Duration whole) {
    return whole - known > whole / 1000;
}

inline std::string time_cell(std::optional<Duration> time) {
    return time ? format_duration(*time) : kUnknown;
}

template <class Id>
std::string id_cell(std::optional<Id> id) {
    return id ? std::to_string(number(*id)) : kUnknown;
}

inline std::string count_cell(std::optional<std::int64_t> count) {
    return count ? std::to_string(*count) : kUnknown;
}

[[nodiscard]] std::string findings_section(const Summary& summary);
[[nodiscard]] std::string frame_section(const Summary& summary);
[[nodiscard]] std::string frame_time_section(const Summary& summary);
[[nodiscard]] std::string run_section(const Summary& summary);
[[nodiscard]] std::string step_section(const Summary& summary);
[[nodiscard]] std::string stutter_section(const Summary& summary);
[[nodiscard]] std::string stutter_list_section(const Summary& summary);
[[nodiscard]] std::string slowdown_section(const Summary& summary);
[[nodiscard]] std::string delay_section(const Summary& summary);
[[nodiscard]] std::string off_cpu_section(const Summary& summary);
[[nodiscard]] std::string guest_section(const Summary& summary);
[[nodiscard]] std::string counter_section(const Summary& summary);
[[nodiscard]] std::string function_section(const Summary& summary);
[[nodiscard]] std::string gpu_section(const Summary& summary);
[[nodiscard]] std::string engine_section(const Summary& summary);
[[nodiscard]] std::string display_section(const Summary& summary);

}  // namespace ringside
