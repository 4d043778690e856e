// Just enough of ELF to tell where a probe may go. It does without libelf, so that all that runs as
// root can be read in a few minutes. The file may be anything.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ringside {

enum class SymbolScope : std::uint8_t { exported, any };

// The name of a function that starts at that offset, or nothing.
[[nodiscard]] std::string function_at(int file, std::uint64_t offset, SymbolScope scope);

// One place of a USDT probe. A program skips the probe while its semaphore is zero.
struct UsdtSite {
    std::string provider;
    std::string name;
    std::uint64_t offset;     // In the file.
    std::uint64_t semaphore;  // The same, or 0 if it has none.
};

[[nodiscard]] std::vector<UsdtSite> usdt_sites_in(int file);

// The path of its dynamic linker, or nothing.
[[nodiscard]] std::string interpreter_of(int file);

[[nodiscard]] bool has_section(int file, std::string_view name);

}  // namespace ringside
