// Parses what a DRM file says of its client in /proc/PID/fdinfo, by the kernel's drm-usage-stats.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace ringside {

// Counters since the client was opened.
struct FdinfoEngine {
    std::optional<std::int64_t> nanoseconds{};
    std::optional<std::int64_t> cycles{};
    std::optional<std::int64_t> total_cycles{};  // A clock, which runs whether or not it is busy.
    std::optional<std::int64_t> highest_hertz{};
    std::int64_t capacity = 1;
};

struct Fdinfo {
    std::string driver{};
    std::string device{};
    std::optional<std::uint64_t> client{};
    std::map<std::string, FdinfoEngine> engines{};

    // What is resident in the GPU's own memory or, if it has none, in any.
    std::optional<std::int64_t> memory_bytes{};
    // What is resident in the system's, for a GPU that has its own too.
    std::optional<std::int64_t> shared_bytes{};
};

// Nothing unless it names a driver. A line that cannot be read is passed over.
[[nodiscard]] std::optional<Fdinfo> parse_fdinfo(std::string_view text);

}  // namespace ringside
