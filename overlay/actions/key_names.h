// Keys, by the numbers and names that X11 and Wayland both give them.
#pragma once

#include <cstdint>
#include <string>

namespace ringside {

using KeySymbol = std::uint32_t;

inline constexpr KeySymbol kNoKey = 0;
inline constexpr KeySymbol kKeyPause = 0xFF13;
inline constexpr KeySymbol kKeyScrollLock = 0xFF14;
inline constexpr KeySymbol kKeyHome = 0xFF50;
inline constexpr KeySymbol kKeyEnd = 0xFF57;
inline constexpr KeySymbol kKeyInsert = 0xFF63;

[[nodiscard]] constexpr KeySymbol function_key(unsigned number) {
    return 0xFFBD + number;
}

// In any letter case.
[[nodiscard]] KeySymbol key_called(const std::string& name);
[[nodiscard]] std::string name_of_key(KeySymbol key);

}  // namespace ringside
