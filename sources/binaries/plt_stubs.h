// Finds the stubs through which an ELF file calls the functions of others. They have no symbols.
#pragma once

#include <libelf.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace ringside {

struct PltStub {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::string_view callee{};   // It lies in the Elf's memory.
    std::uint64_t resolver = 0;  // In place of a name, for an indirect function of the same file.
};

// For x86-64, i386 and arm64.
[[nodiscard]] std::vector<PltStub> find_plt_stubs(Elf* elf, int fd);

}  // namespace ringside
