// Finds, on this machine, the separate file that holds the symbols of a stripped one.
#pragma once

#include <cstdint>
#include <string>

#include "base/unique_fd.h"

namespace ringside {

struct DebugFileClues {
    std::string path{};  // Of the stripped file.
    std::string root{};  // Of the process that mapped it, if that is alive.
    std::string build_id{};
    std::string link{};  // The name and the checksum in .gnu_debuglink.
    std::uint32_t link_crc = 0;
    std::string downloaded{};  // A path that debuginfod gave.
};

// libdw's own search cannot look into a container, and would wait for a server.
[[nodiscard]] UniqueFd open_debug_file(const DebugFileClues& clues);

// What perf's build-id cache keeps for that id. It is a folder, or in old caches the file itself.
[[nodiscard]] std::string path_in_perf_cache(const std::string& build_id);

}  // namespace ringside
