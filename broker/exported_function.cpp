#include "broker/exported_function.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace ringside {
namespace {

constexpr std::uint64_t kMostSymbols = 1 << 16;

// What lies outside the file reads as zeros.
template <class Record>
Record record_at(int file, std::uint64_t table, std::uint64_t index = 0) {
    Record record{};
    const auto size =
        pread(file, &record, sizeof record, static_cast<off_t>(table + index * sizeof record));
    return size == sizeof record ? record : Record{};
}

template <class Header, class Section, class Symbol>
std::string find_function(int file, std::uint64_t offset) {
    const auto header = record_at<Header>(file, 0);
    const auto section = [&](std::uint64_t index) {
        return record_at<Section>(file, header.e_shoff, index);
    };
    Section table{};
    for (unsigned index = 0; index < header.e_shnum && table.sh_type != SHT_DYNSYM; ++index) {
        table = section(index);
    }
    const std::uint64_t count = table.sh_type == SHT_DYNSYM ? table.sh_size / sizeof(Symbol) : 0;
    for (std::uint64_t index = 0; index < std::min(count, kMostSymbols); ++index) {
        const auto symbol = record_at<Symbol>(file, table.sh_offset, index);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) {
            continue;
        }
        if (const Section code = section(symbol.st_shndx);
            symbol.st_value - code.sh_addr + code.sh_offset == offset) {
            auto name = record_at<std::array<char, 32>>(
                file, section(table.sh_link).sh_offset + symbol.st_name);
            name.back() = '\0';
            return name.data();
        }
    }
    return "";
}

}  // namespace

std::string exported_function_at(int file, std::uint64_t offset) {
    struct stat status{};
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        return "";
    }
    return record_at<Elf32_Ehdr>(file, 0).e_ident[EI_CLASS] == ELFCLASS32
               ? find_function<Elf32_Ehdr, Elf32_Shdr, Elf32_Sym>(file, offset)
               : find_function<Elf64_Ehdr, Elf64_Shdr, Elf64_Sym>(file, offset);
}

}  // namespace ringside
