// Reads a log of MangoHud's. Its rows are frames, or samples that a timer took.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/time.h"

namespace ringside {

// The source that a log's report lists.
inline constexpr std::string_view kMangoHudSource = "mangohud";

struct MangoHudRow {
    Timestamp time;  // On the log's clock, at the end of its frame.
    Duration frame{};
    bool follows_gap = false;  // Frames are missing between it and the row before.
    // By the place of their names. Rows that come soon after one with readings have none.
    std::vector<std::optional<double>> readings{};
};

struct MangoHudLog {
    std::map<std::string, std::string> machine{};  // By heading: cpu, gpu, kernel and so on.
    std::vector<std::string> reading_names{};
    std::vector<MangoHudRow> rows{};            // At least two, in the order of their times.
    std::optional<Duration> sampling_period{};  // Set if the rows are not frames.
    std::vector<std::string> warnings{};
};

[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);

[[nodiscard]] bool looks_like_mangohud_log(std::string_view start);

[[nodiscard]] Result<MangoHudLog> parse_mangohud_log(std::string_view text);

}  // namespace ringside
