// Just enough of ELF to tell which exported function starts at an offset. The broker does without
// libelf, so that all that runs as root can be read in a few minutes.
#pragma once

#include <cstdint>
#include <string>

namespace ringside {

// Its name, or nothing. The file may be anything.
[[nodiscard]] std::string exported_function_at(int file, std::uint64_t offset);

}  // namespace ringside
