// Reads the functions of an ELF file. It never uses the network.
#pragma once

#include "sources/binaries/debug_files.h"
#include "sources/binaries/symbol_table.h"

namespace ringside {

struct ElfSymbols {
    SymbolTable table{};
    bool is_stripped = false;  // And no debug file was found.
};

// What the file itself says of its debug file is added to `clues`.
[[nodiscard]] ElfSymbols read_elf_symbols(int fd, DebugFileClues clues);

}  // namespace ringside
