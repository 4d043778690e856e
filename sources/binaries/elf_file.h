// Small questions about an ELF file.
#pragma once

#include <gelf.h>

#include <optional>
#include <string>
#include <string_view>

namespace ringside {

// Build ids are in lower-case hexadecimal, and empty where there is none.
[[nodiscard]] std::string build_id_of(int fd);
// False if either is empty.
[[nodiscard]] bool is_same_build(std::string_view recorded, std::string_view found);

[[nodiscard]] bool is_elf(int fd);
// Whether it has all its symbols, and not only those that it exports.
[[nodiscard]] bool has_symtab(int fd);

[[nodiscard]] std::optional<GElf_Shdr> find_section(Elf* elf, std::string_view name);

}  // namespace ringside
