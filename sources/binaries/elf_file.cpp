#include "sources/binaries/elf_file.h"

#include <elfutils/libdwelf.h>

#include "base/owned.h"
#include "perf/decode/mapping_decoder.h"

namespace ringside {
namespace {

// It reads only what is asked for, and maps nothing.
Owned<Elf, elf_end> begin_elf(int fd) {
    static const bool is_ready = elf_version(EV_CURRENT) != EV_NONE;
    return Owned<Elf, elf_end>{is_ready ? elf_begin(fd, ELF_C_READ, nullptr) : nullptr};
}

}  // namespace

std::string build_id_of(int fd) {
    const auto elf = begin_elf(fd);
    const void* bytes = nullptr;
    const ssize_t size = elf ? dwelf_elf_gnu_build_id(elf.get(), &bytes) : 0;
    if (size <= 0) {
        return "";
    }
    return build_id_text({static_cast<const std::byte*>(bytes), static_cast<std::size_t>(size)});
}

// perf keeps 20 bytes at most. Before 5.11 it filled a shorter id up with zeros.
bool is_same_build(std::string_view recorded, std::string_view found) {
    constexpr std::size_t kMostDigits = 40;
    if (recorded == found || found.empty()) {
        return !found.empty();
    }
    std::string as_in_perf{found};
    as_in_perf.resize(kMostDigits, '0');
    return recorded == as_in_perf;
}

bool is_elf(int fd) {
    return elf_kind(begin_elf(fd).get()) == ELF_K_ELF;
}

bool has_symtab(int fd) {
    const auto elf = begin_elf(fd);
    const auto section = find_section(elf.get(), ".symtab");
    return section && section->sh_type == SHT_SYMTAB;
}

std::optional<GElf_Shdr> find_section(Elf* elf, std::string_view name) {
    std::size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0) {
        return std::nullopt;
    }
    for (Elf_Scn* at = elf_nextscn(elf, nullptr); at != nullptr; at = elf_nextscn(elf, at)) {
        GElf_Shdr section{};
        gelf_getshdr(at, &section);
        if (const char* own = elf_strptr(elf, names, section.sh_name);
            own != nullptr && own == name) {
            return section;
        }
    }
    return std::nullopt;
}

}  // namespace ringside
