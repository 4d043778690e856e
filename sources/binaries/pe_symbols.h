// Reads the functions of a Windows program or library: its COFF symbols, exports and unwind tables.
#pragma once

#include "sources/binaries/symbol_table.h"

namespace ringside {

// It is empty for any other file. Its places are offsets in the file and, for sections that Wine
// has copied, kImageOffset plus the offset in the image.
[[nodiscard]] SymbolTable read_pe_symbols(int fd, std::string_view file_name);

}  // namespace ringside
