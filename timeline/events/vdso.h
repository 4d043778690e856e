// The vDSO: the kernel's own library, which every process has and no file holds.
#pragma once

#include <cstdint>
#include <string_view>

namespace ringside {

inline constexpr std::string_view kVdsoPath = "[vdso]";

// 32-bit processes have another under the same name. This stands as its inode.
inline constexpr std::uint64_t kCompatVdso = 32;

[[nodiscard]] constexpr bool is_compat_vdso(std::string_view path, std::uint64_t end) {
    return path == kVdsoPath && end <= UINT32_MAX;
}

}  // namespace ringside
