// Turns the linker's names for C++ and Rust functions back into the programmer's.
#pragma once

#include <string>
#include <string_view>

namespace ringside {

// What follows the name of a function in that of the stub that calls it.
inline constexpr std::string_view kPltSuffix = "@plt";

// Any other name stays as it is.
[[nodiscard]] std::string demangle(std::string_view name);

}  // namespace ringside
