// Wine maps the header of a Windows program from its file, but copies most sections into anonymous
// memory after it. These say how places in such a copy are still told as places in the file.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/text.h"

namespace ringside {

// A place in a copied section is this plus its distance from the header.
inline constexpr std::uint64_t kImageOffset = std::uint64_t{1} << 40U;

[[nodiscard]] inline bool is_pe_header(std::string_view path, std::uint64_t start,
                                       std::uint64_t end, std::uint64_t offset) {
    constexpr std::uint64_t kImageAlignment = 64 << 10;
    return offset == 0 && start % kImageAlignment == 0 && end - start <= kImageAlignment &&
           is_listed(lower_case(path.substr(path.rfind('.') + 1)),
                     "exe dll drv sys ocx acm ax cpl scr com asi pyd node bin");
}

}  // namespace ringside
