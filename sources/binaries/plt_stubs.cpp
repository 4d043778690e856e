#include "sources/binaries/plt_stubs.h"

#include <map>

#include "sources/binaries/elf_file.h"
#include "sources/binaries/file_window.h"

namespace ringside {
namespace {

constexpr std::uint64_t kLongestPlt = 4 << 20;

// By the address of the slot in the global offset table that holds the callee's address.
using Callees = std::map<std::uint64_t, PltStub>;

bool read_relocation(Elf_Data* data, int index, GElf_Rela& relocation) {
    if (data->d_type == ELF_T_RELA) {
        return gelf_getrela(data, index, &relocation) != nullptr;
    }
    GElf_Rel plain{};
    const bool is_there = gelf_getrel(data, index, &plain) != nullptr;
    relocation = {plain.r_offset, plain.r_info, 0};
    return is_there;
}

Callees read_callees(Elf* elf, const GElf_Shdr& relocations) {
    Elf_Scn* dynsym = elf_getscn(elf, relocations.sh_link);
    GElf_Shdr header{};
    gelf_getshdr(dynsym, &header);
    Elf_Data* symbols = elf_getdata(dynsym, nullptr);
    Elf_Data* data = elf_getdata_rawchunk(elf, static_cast<std::int64_t>(relocations.sh_offset),
                                          relocations.sh_size,
                                          relocations.sh_type == SHT_RELA ? ELF_T_RELA : ELF_T_REL);
    Callees callees;
    GElf_Rela relocation{};
    for (int index = 0; data != nullptr && read_relocation(data, index, relocation); ++index) {
        GElf_Sym symbol{};
        gelf_getsym(symbols, static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol);
        const char* name = elf_strptr(elf, header.sh_link, symbol.st_name);
        callees[relocation.r_offset] = {
            .callee = name == nullptr ? "" : name,
            .resolver = static_cast<std::uint64_t>(relocation.r_addend)};
    }
    return callees;
}

// `jmp *slot(%rip)`; on i386, `jmp *slot` or `jmp *slot(%ebx)`. Prefixes may come first.
std::uint64_t slot_of_x86_stub(Bytes stub, std::uint64_t address, bool is_64_bit,
                               std::uint64_t got) {
    const std::size_t at = std::min(text_of(stub).find("\xFF\x25"), text_of(stub).find("\xFF\xA3"));
    if (at >= stub.size() || at + 6 > stub.size()) {
        return 0;
    }
    const auto operand = static_cast<std::uint64_t>(std::int64_t{load<std::int32_t>(stub, at + 2)});
    if (is_64_bit) {
        return address + at + 6 + operand;
    }
    return (stub[at + 1] == std::byte{0xA3} ? got + operand : operand) & UINT32_MAX;
}

// `adrp x16, page` and `ldr x17, [x16, offset]`.
std::uint64_t slot_of_arm64_stub(Bytes stub, std::uint64_t address) {
    ByteReader reader{stub};
    const auto adrp = reader.read<std::uint32_t>();
    const auto ldr = reader.read<std::uint32_t>();
    if ((adrp & 0x9F00001FU) != 0x90000010U) {
        return 0;
    }
    const std::uint64_t pages = (adrp >> 5U & 0x7FFFFU) << 2U | (adrp >> 29U & 3U);
    return (address & ~std::uint64_t{0xFFF}) + (pages << 12U) + (ldr >> 10U & 0xFFFU) * 8UL;
}

}  // namespace

std::vector<PltStub> find_plt_stubs(Elf* elf, int fd) {
    constexpr std::uint64_t kStubSize = 16;
    GElf_Ehdr header{};
    gelf_getehdr(elf, &header);
    const bool is_64_bit = header.e_machine != EM_386;
    const auto relocations = find_section(elf, is_64_bit ? ".rela.plt" : ".rel.plt");
    if (!relocations || relocations->sh_size > kLongestPlt) {
        return {};
    }
    const Callees callees = read_callees(elf, *relocations);
    const GElf_Shdr got =
        find_section(elf, ".got.plt").value_or(find_section(elf, ".got").value_or(GElf_Shdr{}));
    FileWindow file{fd};
    std::vector<PltStub> stubs;
    for (const char* name : {".plt", ".plt.sec"}) {
        const GElf_Shdr plt = find_section(elf, name).value_or(GElf_Shdr{});
        for (std::uint64_t at = 0; at < std::min(plt.sh_size, kLongestPlt); at += kStubSize) {
            const Bytes code = file.at(plt.sh_offset + at, kStubSize);
            const std::uint64_t address = plt.sh_addr + at;
            const auto callee =
                callees.find(header.e_machine == EM_AARCH64
                                 ? slot_of_arm64_stub(code, address)
                                 : slot_of_x86_stub(code, address, is_64_bit, got.sh_addr));
            if (callee != callees.end()) {
                stubs.push_back(
                    {address, kStubSize, callee->second.callee, callee->second.resolver});
            }
        }
    }
    return stubs;
}

}  // namespace ringside
